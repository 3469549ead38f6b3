"""Adding up the tallies of chunks, each over its own terms."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from weka_compact.text.counts import Counts, Stack
from weka_compact.text.terms import Register


@dataclass(frozen=True)
class Tallied:
    """The tally of some documents, and over the same terms the counts of a sample of them."""

    sample: Counts
    tally: np.ndarray


def add_up(parts: Iterable[Tallied], register: Register | None = None) -> Tallied:
    """Its memory follows the vocabulary and the sample, however many parts there are."""
    samples = Stack(register)
    rows: list[np.ndarray] = []

    def add(part: Tallied) -> None:
        numbers = samples.add(part.sample)
        size = numbers.max(initial=-1) + 1
        places = slice(size) if part.sample.terms.speller is register else numbers
        rows.extend(np.zeros(0, np.int64) for _ in part.tally[len(rows) :])
        for row, addend in zip(rows, part.tally, strict=True):
            row.resize(max(size, len(row)), refcheck=False)
            row[places] += addend

    deque(map(add, parts), 0)  # a loop would hold each tally while the next is made
    sample, positions = samples.finish()
    total = np.empty((len(rows), len(positions)), np.int64)
    for ordered in total:
        ordered[positions] = rows.pop(0)
    return Tallied(sample, total)
