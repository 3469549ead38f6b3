"""Adding up the tallies of chunks, each over its own terms."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from weka_compact.text.counts import Counts, Stack


@dataclass(frozen=True)
class Tallied:
    """The tally of some documents, and over the same terms the counts of a sample of them."""

    sample: Counts
    tally: np.ndarray


def add_up(parts: Iterable[Tallied]) -> Tallied:
    """Its memory follows the vocabulary and the sample, however many parts there are."""
    samples = Stack()
    rows: list[np.ndarray] = []
    for part in parts:
        numbers = samples.add(part.sample).astype(np.intp)
        rows = rows or [np.zeros(0, np.int64) for _ in part.tally]
        size = numbers.max(initial=-1) + 1
        for row, addend in zip(rows, part.tally, strict=True):
            row.resize(max(size, len(row)), refcheck=False)
            np.add.at(row, numbers, addend)
    sample, positions = samples.finish()
    total = np.empty((len(rows), len(positions)), np.int64)
    for ordered in total:
        ordered[positions] = rows.pop(0)
    return Tallied(sample, total)
