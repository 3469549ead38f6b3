"""Counted documents with their labels."""

import hashlib
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from weka_compact.text.arrays import text_bytes
from weka_compact.text.counts import Counts, stack


@dataclass(frozen=True, eq=False)
class Documents:
    """`labels` are positions in `classes`; `positive` is the side each takes in word scores.

    The two are apart because scoring needs only a split in two, on any scale (section 3.1).
    """

    counts: Counts
    labels: np.ndarray
    classes: tuple[str, ...]
    positive: np.ndarray
    ordered: bool = True
    totals: dict[Hashable, np.ndarray] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.labels)

    def rows(self, rows: np.ndarray) -> "Documents":
        """Those documents, over the same terms and classes."""
        counts = self.counts.rows(rows)
        return Documents(counts, self.labels[rows], self.classes, self.positive[rows], self.ordered)

    @cached_property
    def digest(self) -> str:
        """Changes with any count, term or label."""
        matrix = self.counts.matrix
        digest = hashlib.sha256(repr((self.classes, self.ordered)).encode())
        for part in (matrix.data, matrix.indices, matrix.indptr, self.labels, self.positive):
            digest.update(np.ascontiguousarray(part, "<i4").data)
        for piece in text_bytes(self.counts.terms):
            digest.update(piece.data if isinstance(piece, np.ndarray) else piece)
        return digest.hexdigest()[:16]


def join(parts: Sequence[Documents]) -> Documents:
    """The documents of all parts, in order. The parts share their classes."""
    return Documents(
        stack([part.counts for part in parts]),
        np.concatenate([part.labels for part in parts]),
        parts[0].classes,
        np.concatenate([part.positive for part in parts]),
        parts[0].ordered,
    )
