"""Word scores (thesis section 3.1.1) and the bins that they fall in.

Each score rescales a share for/(for + against) of two whole numbers. Bins are found from those
numbers, so a score on an edge goes to the upper bin exactly, whatever floating point would say.
"""

from dataclasses import dataclass

import numpy as np

from weka_compact.errors import unknown_name


@dataclass(frozen=True)
class Score:
    """A score on [`lowest`, 1]. If `normalised`, each side's count is over its total tokens."""

    normalised: bool
    lowest: int

    def values(self, positive: np.ndarray, negative: np.ndarray, totals: np.ndarray) -> np.ndarray:
        """The scores of words with those counts, given the (negative, positive) token totals."""
        share, whole = self._share(positive, negative, totals, 1)
        return self.lowest + (1 - self.lowest) * (share / whole).astype(float)

    def bins(
        self, positive: np.ndarray, negative: np.ndarray, totals: np.ndarray, bins: int
    ) -> np.ndarray:
        """The bin of each score, of `bins` equal ones. Only the last includes its upper edge."""
        share, whole = self._share(positive, negative, totals, bins)
        return np.minimum(share * bins // whole, bins - 1).astype(np.int32)

    def _share(
        self, positive: np.ndarray, negative: np.ndarray, totals: np.ndarray, factor: int
    ) -> tuple[np.ndarray, np.ndarray]:
        n, p = (max(int(total), 1) for total in totals) if self.normalised else (1, 1)
        largest = int((positive + negative).max(initial=0)) * max(n, p) * factor
        kind = np.int64 if largest < 2**63 else object
        share = positive.astype(kind) * n
        return share, share + negative.astype(kind) * p


SCORES = {
    "precision": Score(normalised=False, lowest=0),  # 3.1.3: wP / (wP + wN)
    "npp": Score(normalised=True, lowest=0),  # 3.1.1: (wP/P) / (wP/P + wN/N)
    "nd": Score(normalised=True, lowest=-1),  # 3.1.2, which equals 2·NPP − 1
}


def score(name: str) -> Score:
    """The score of that name."""
    if name not in SCORES:
        raise unknown_name("score", name, SCORES)
    return SCORES[name]
