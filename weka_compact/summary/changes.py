"""Whether a series changed at some time, allowing for every time and series tried."""

import math
from dataclasses import dataclass

import numpy as np

from weka_compact.summary.likelihood import ANGLES, contrast

LEVEL = 0.05  # the chance of any false report
FEWEST = 10  # documents on each side of a change


@dataclass(frozen=True)
class Step:
    """A series' likeliest change, which is just before its period `at`. `z` is positive for a
    change to the worse. `p` allows for the other times, but not for other series."""

    at: int
    z: float
    p: float


def likeliest_step(curves: np.ndarray, sizes: np.ndarray) -> Step | None:
    """From each period's curve and number of documents. None if there are too few to test."""
    earlier = sizes.cumsum()[:-1]
    cuts = np.flatnonzero((earlier >= FEWEST) & (sizes.sum() - earlier >= FEWEST))
    if not len(cuts):
        return None
    before = curves.cumsum(axis=0)[cuts]
    whole, odds = curves.sum(axis=0), earlier[cuts] / (sizes.sum() - earlier[cuts])
    share = np.sin(ANGLES[whole.argmax().clip(1, len(ANGLES) - 2)]) ** 2
    # Williams' correction, without which small counts pass for changes a little too often.
    excess = (odds + 1 / odds + 1) * (1 / (share * (1 - share)) - 1) / (6 * sizes.sum())
    z = contrast(before, whole - before) / np.sqrt(1 + excess)
    best = int(np.abs(z).argmax())
    p = _chance_of_largest(abs(z[best]), np.sqrt(odds[:-1] / odds[1:]))
    return Step(int(cuts[best]) + 1, float(z[best]), p)


def _chance_of_largest(z: float, correlations: np.ndarray) -> float:
    """An upper bound on the chance that any of a chain of normal variables passes ±z.

    It is the chance that the first does, plus that of each other passing where its neighbour had
    not. The latter is 4·T(z, √((1 − ρ)/(1 + ρ))) at most, with Owen's T, integrated here by angle.
    """
    reach = np.arccos(correlations) / 2
    angles = np.outer(reach, (np.arange(16) + 0.5) / 16)
    owen = reach * np.exp(-(z**2) / (2 * np.cos(angles) ** 2)).mean(axis=1) / (2 * np.pi)
    return min(1.0, two_sided(z) + 4 * float(owen.sum()))


def two_sided(z: float) -> float:
    return math.erfc(abs(z) / math.sqrt(2))


def allowing_for_all(p: np.ndarray) -> np.ndarray:
    """Holm's adjusted p-values."""
    order, adjusted = np.argsort(p, kind="stable"), np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)
    return adjusted
