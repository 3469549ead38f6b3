"""Counted documents with their labels."""

import hashlib
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from weka_compact.text.counts import Counts, row_blocks, stack


@dataclass(frozen=True, eq=False)
class Documents:
    """`labels` are positions in `classes`; `positive` is the side each takes in word scores.

    The two are apart because scoring needs only a split in two, on any scale (section 3.1).
    `groups` numbers each document's domain, where several are joined.
    """

    counts: Counts
    labels: np.ndarray
    classes: tuple[str, ...]
    positive: np.ndarray
    ordered: bool = True
    groups: np.ndarray | None = None
    totals: dict[Hashable, np.ndarray] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.labels)

    def rows(self, rows: np.ndarray) -> "Documents":
        """Those documents, over the same terms and classes."""
        counts = self.counts.rows(rows)
        return Documents(counts, self.labels[rows], self.classes, self.positive[rows], self.ordered)

    def members(self, group: int) -> np.ndarray:
        """The rows of one group. Documents without groups are all one."""
        return np.arange(len(self)) if self.groups is None else np.flatnonzero(self.groups == group)

    @cached_property
    def digest(self) -> str:
        """Changes with any count, term, label or group."""
        matrix = self.counts.matrix
        digest = hashlib.sha256(repr((self.classes, self.ordered)).encode())
        labels = self.labels, self.positive, () if self.groups is None else self.groups
        for part in (matrix.indptr, *labels):
            digest.update(np.ascontiguousarray(part, "<i4").data)
        # The order of a row's cells can differ between runs, so each row is summed.
        for _, cells, starts in row_blocks(matrix, 1 << 17):
            keys = self.counts.terms.keys.take(matrix.indices[cells])
            keys *= matrix.data[cells].astype(np.uint64)
            sums = np.add.reduceat(keys, starts[:-1][starts[:-1] < starts[1:]])
            digest.update(sums.astype("<u8").data)
        digest.update(self.counts.distinct().astype("<i4").data)
        return digest.hexdigest()[:16]


def join(parts: Sequence[Documents]) -> Documents:
    """The documents of all parts, in order, each part a group. They share their classes."""
    return Documents(
        stack(part.counts for part in parts),
        np.concatenate([part.labels for part in parts]),
        parts[0].classes,
        np.concatenate([part.positive for part in parts]),
        parts[0].ordered,
        np.repeat(np.arange(len(parts)), [len(part) for part in parts]),
    )
