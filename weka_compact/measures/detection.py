"""Measures for a class that is rare, and of how far probabilities can be trusted.

`wanted` says whether each document is of that class, and a higher score is surer that it is.
"""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Curve:
    """At each distinct score, highest first: how many documents have at least that, and how many
    of those are wanted."""

    thresholds: np.ndarray
    flagged: np.ndarray
    found: np.ndarray

    @classmethod
    def of(cls, wanted: np.ndarray, scores: np.ndarray) -> "Curve":
        order = np.argsort(scores)[::-1]
        ranked = scores[order]
        last = np.flatnonzero(np.append(ranked[1:] != ranked[:-1], True))
        return cls(ranked[last], last + 1, wanted[order].cumsum()[last])

    @property
    def precision(self) -> np.ndarray:
        return self.found / self.flagged

    @property
    def recall(self) -> np.ndarray:
        return self.found / self.found[-1]


def average_precision(wanted: np.ndarray, scores: np.ndarray) -> float:
    """The mean of the precisions at which the wanted documents are found. Guessing gets their
    share."""
    curve = Curve.of(wanted, scores)
    if not curve.found[-1]:
        return float("nan")
    return float(np.diff(curve.recall, prepend=0) @ curve.precision)


def calibration(
    wanted: np.ndarray, probabilities: np.ndarray, edges: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each band of probability between the inner `edges` that holds any documents: their mean
    probability, how many are wanted, and how many there are."""
    band = np.searchsorted(edges, probabilities, side="right")
    sizes = np.bincount(band)
    held = sizes > 0
    said, found = (np.bincount(band, values)[held] for values in (probabilities, wanted))
    return said / sizes[held], found, sizes[held]


def share_interval(hits: np.ndarray | int, total: np.ndarray | int) -> tuple[np.ndarray, ...]:
    """Jeffreys's 95% interval for a share."""
    from scipy.special import betaincinv  # a slow import, which most commands can do without

    low, high = (betaincinv(hits + 0.5, total - hits + 0.5, tail) for tail in (0.025, 0.975))
    return np.where(hits == 0, 0, low), np.where(hits == total, 1, high)


def balanced_accuracy(truth: np.ndarray, predicted: np.ndarray) -> float:
    """The mean of the classes' recalls, over the classes that occur."""
    sizes = np.bincount(truth)
    return float(np.mean(np.bincount(truth, truth == predicted)[sizes > 0] / sizes[sizes > 0]))
