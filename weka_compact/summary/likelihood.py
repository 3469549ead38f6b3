"""How likely each negative share, or mean rating, makes a set of documents.

A model's probabilities p assume the mix of classes t that it was trained on. Under another mix m, a
document's likelihood is Σ m·p/t over the classes. The mix that maximises the product over documents
is the one that the EM of Saerens, Latinne and Decaestecker (2002) converges to.

The log likelihood is taken at a grid of mixes, as a curve. Curves add, so those of groups, periods
and spans of time are sums of the same parts. Estimates, intervals and tests are read off them.
"""

from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

POINTS = 161
# Even steps of the angle, on which a share's standard error is the same everywhere.
ANGLES = np.linspace(0, np.pi / 2, POINTS)
Z95 = NormalDist().inv_cdf(0.975)
_SUREST = 1e-6  # no one document may rule a mix out
_AT_ONCE = 4096  # documents
_EM_STEPS = 200


class Spans(NamedTuple):
    """Estimates with the ends of their 95% intervals."""

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray


def likelihood_ratios(probabilities: np.ndarray, trained_mix: np.ndarray) -> np.ndarray:
    """p/t, which is 0 for a gap in the scale."""
    seen = trained_mix > 0
    return (probabilities.clip(_SUREST) * seen / np.where(seen, trained_mix, 1)).astype(np.float32)


def overall_mix(ratios: np.ndarray, trained_mix: np.ndarray) -> np.ndarray:
    """By EM, with one imagined document of the training mix so that no class dies out."""
    mix = trained_mix
    for _ in range(_EM_STEPS if len(mix) > 2 else 0):  # two classes have only one way to vary
        expected = mix * ((1 / (ratios @ mix.astype(np.float32))) @ ratios)
        mix = (expected + trained_mix) / (len(ratios) + 1)
    return mix


@dataclass(frozen=True, eq=False)
class Gauge:
    """The mean of the classes' `worth`, under mixes that tilt the file's own: m ∝ mix·exp(θ·worth).

    The grid runs from the best mix to the worst: upwards for a share, and downwards for a rating.
    """

    ratios: np.ndarray
    mix: np.ndarray
    worth: np.ndarray
    is_share: bool

    @cached_property
    def ends(self) -> tuple[float, float]:
        """The best value and the worst."""
        low, high = (float(end(self.worth[self.mix > 0])) for end in (np.min, np.max))
        return (low, high) if self.is_share else (high, low)

    def value_at(self, angles: np.ndarray) -> np.ndarray:
        best, worst = self.ends
        return best + (worst - best) * np.sin(angles) ** 2

    @cached_property
    def _badness(self) -> np.ndarray:
        best, worst = self.ends
        return ((self.worth - best) / ((worst - best) or 1)).clip(0, 1)

    @cached_property
    def _mixes(self) -> np.ndarray:
        """A row for each point of the grid."""
        low, high = np.full(POINTS, -300.0), np.full(POINTS, 300.0)
        for _ in range(50):
            tilts = (low + high) / 2
            mixes = self.mix * np.exp(np.outer(tilts, self._badness))
            mixes /= mixes.sum(axis=1, keepdims=True)
            under = mixes @ self._badness < np.sin(ANGLES) ** 2
            low, high = np.where(under, tilts, low), np.where(under, high, tilts)
        return mixes

    def curves(self, documents: np.ndarray, cells: np.ndarray, count: int) -> np.ndarray:
        """The curve of each of `count` cells, given the cell of each of those documents."""
        total, mixes = np.zeros((count, POINTS)), self._mixes.T.copy()
        for start in range(0, len(documents), _AT_ONCE):
            ratios = self.ratios[documents[start : start + _AT_ONCE]].astype(float)
            own = np.log(np.einsum("dc,cp->dp", ratios, mixes))  # BLAS would spin up its threads
            met, which = np.unique(cells[start : start + _AT_ONCE], return_inverse=True)
            parts = np.ones(len(which)), which, np.arange(len(which) + 1)
            total[met] += sp.csc_array(parts, shape=(len(met), len(which))) @ own
        return total

    def dispersion(self, documents: np.ndarray, curve: np.ndarray) -> float:
        """How many times more these documents vary than the likeliest mix expects; at least 1.

        Ratings that are all 1 or 5 say less of their mean than their curve supposes. A share has no
        such freedom.
        """
        if self.is_share:
            return 1.0
        mix, badness = self._mixes[curve.argmax()], self._badness
        chances = self.ratios[documents] * mix
        chances /= chances.sum(axis=1, keepdims=True)
        means, mean = chances @ badness, mix @ badness
        information = (mix @ badness**2 - mean**2 - (chances @ badness**2 - means**2)).sum()
        return (
            max(1.0, float(((means - mean) ** 2).sum() / information)) if information > 0 else 1.0
        )

    def spans(self, curves: np.ndarray) -> Spans:
        """The maximum, and the values that a likelihood-ratio test at 5% would not reject."""
        place, height = peaks(curves)
        points = np.arange(POINTS)
        # This root is nearly straight along the grid, so it can be interpolated.
        root = np.sqrt(2 * (height[:, None] - curves).clip(0)) * np.sign(points - place[:, None])
        rows, ends = np.arange(len(curves)), []
        for limit in (-Z95, Z95):
            left = ((root < limit).sum(axis=1) - 1).clip(0, POINTS - 2)
            a, b = root[rows, left], root[rows, left + 1]
            ends.append(left + ((limit - a) / np.maximum(b - a, 1e-12)).clip(0, 1))
        ends = [np.minimum(ends[0], place), np.maximum(ends[1], place)]
        value, *limits = (self.value_at(at * ANGLES[1]) for at in (place, *ends))
        return Spans(value, np.minimum(*limits), np.maximum(*limits))


def peaks(curves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The place and height of each curve's top, from a parabola through its best three points."""
    best = curves.argmax(axis=-1)[..., None]
    middle = best.clip(1, POINTS - 2)
    a, b, c = (np.take_along_axis(curves, middle + step, -1) for step in (-1, 0, 1))
    shift = np.where(best == middle, (c - a) / np.maximum(2 * (2 * b - a - c), 1e-12), 0)
    height = np.take_along_axis(curves, best, -1) + shift * (c - a) / 4
    return (best + shift)[..., 0], height[..., 0]


def contrast(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The likelihood-ratio test that two curves share one value, as a z that is positive where the
    second is worse."""
    (at_first, a), (at_second, b), (_, both) = map(peaks, (first, second, first + second))
    return np.sign(at_second - at_first) * np.sqrt(2 * (a + b - both).clip(0))
