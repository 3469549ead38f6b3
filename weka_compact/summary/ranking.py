"""The order of groups from worst to best, which a small group cannot top by chance."""

import numpy as np

from weka_compact.summary.changes import LEVEL, allowing_for_all, two_sided
from weka_compact.summary.likelihood import ANGLES, POINTS, contrast, peaks

SMALL = 20  # documents
_SPREADS = np.geomspace(0.01, 0.6, 16)  # of the groups' true values, as angles
_SURE = 0.05  # a group is ranked by the value that it is worse than, but for this chance


def at_least_as_bad(curves: np.ndarray) -> np.ndarray:
    """How bad each group surely is, as a place on the grid, by empirical Bayes.

    The groups' true values are taken to be bell-shaped on the grid, with the centre and the spread
    that make all their documents likeliest. Few documents leave a group near that centre.
    """
    likelihoods = np.exp(curves - curves.max(axis=1, keepdims=True))

    def priors(spread: float) -> np.ndarray:
        bells = np.exp(-(((ANGLES - ANGLES[::2, None]) / spread) ** 2) / 2) + 1e-30
        return bells / bells.sum(axis=1, keepdims=True)

    fits = np.array([np.log(likelihoods @ priors(spread).T).sum(axis=0) for spread in _SPREADS])
    spread, centre = np.unravel_index(fits.argmax(), fits.shape)
    below = (likelihoods * priors(_SPREADS[spread])[centre]).cumsum(axis=1)
    bounds = [np.interp(_SURE * row[-1], row, np.arange(POINTS)) for row in below]
    # A huge group's curve falls between two points of the grid, so its top breaks the tie.
    return np.array(bounds) + peaks(curves)[0] / 100


def worst_first(curves: np.ndarray, sizes: np.ndarray, standings: np.ndarray) -> np.ndarray:
    """Where the groups hardly differ, their bounds do too, and a few harsh reviews would lead. So a
    small group that is not clearly worse than the rest comes after the worse half of the others."""
    bounds, small = at_least_as_bad(curves), sizes < SMALL
    middle = np.inf if small.all() else np.median(bounds[~small])
    capped = np.where(small & (standings <= 0), np.minimum(bounds, middle), bounds)
    return np.lexsort((-bounds, small, -capped, -standings))


def against_the_rest(curves: np.ndarray) -> np.ndarray:
    """1 for a group that is worse than all the others together, −1 for better, and 0 if unsure."""
    if len(curves) < 2:
        return np.zeros(len(curves), int)
    z = contrast(curves.sum(axis=0) - curves, curves)
    return np.sign(z).astype(int) * (allowing_for_all(np.array([*map(two_sided, z)])) <= LEVEL)
