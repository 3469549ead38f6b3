"""Adding up the tallies of chunks, each over its own terms."""

import numpy as np
import pyarrow as pa

from weka_compact.text.counts import merge_terms

_MERGE_AT_TERMS = 200_000


class Totals:
    """Its memory follows the vocabulary, however many chunks are added."""

    def __init__(self) -> None:
        self._parts: list[tuple[pa.StringArray, np.ndarray]] = []

    def add(self, terms: pa.StringArray, tally: np.ndarray) -> None:
        self._parts.append((terms, tally))
        merged, *pending = (len(terms) for terms, _ in self._parts)
        # Merging only when the new parts outweigh the old keeps the total work linear.
        if sum(pending) > max(2 * merged, _MERGE_AT_TERMS):
            self.result()

    def result(self) -> tuple[pa.StringArray, np.ndarray]:
        """All terms, and the sum of the tallies."""
        if len(self._parts) > 1:
            terms, positions = merge_terms([terms for terms, _ in self._parts])
            total = np.zeros((len(self._parts[0][1]), len(terms)), np.int64)
            for (_, tally), position in zip(self._parts, positions, strict=True):
                for row, addend in zip(total, tally, strict=True):
                    row[position] += addend
            self._parts = [(terms, total)]
        return self._parts[0]
