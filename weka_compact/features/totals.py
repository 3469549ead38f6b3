"""Adding up the tallies of chunks, each over its own terms."""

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
    samples, total = Stack(register), None
    for part in parts:
        numbers, own = samples.add(part.sample), part.tally.T
        if total is None:
            total = np.zeros((0, own.shape[1]), np.int64)
        total.resize((max(numbers.max(initial=-1) + 1, len(total)), own.shape[1]), refcheck=False)
        total[slice(len(own)) if part.sample.terms.speller is register else numbers] += own
    assert total is not None
    sample, positions = samples.finish()
    return Tallied(sample, total.T[:, positions.argsort()])
