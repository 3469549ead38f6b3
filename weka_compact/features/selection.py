"""How strongly a term's presence goes with the class (thesis section 6.4; Aue and Gamon 3).

Each function takes `present`, the documents of each class (rows) that hold each term (columns),
and `sizes`, the documents of each class.
"""

from collections.abc import Callable

import numpy as np


def _tables(present: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Observed and expected counts, indexed by presence, class and term."""
    observed = np.stack([present, sizes[:, None] - present]).astype(float)
    expected = observed.sum(axis=1, keepdims=True) * sizes[:, None] / sizes.sum()
    return observed, expected


def chi_squared(present: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Σ (O − E)² / E, without Yates's correction."""
    observed, expected = _tables(present, sizes)
    cells = (observed - expected) ** 2 / np.where(expected > 0, expected, 1)
    return cells.sum(axis=(0, 1))


def log_likelihood_ratio(present: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Dunning's G² = 2 Σ O ln(O / E)."""
    observed, expected = _tables(present, sizes)
    ratio = np.divide(observed, expected, out=np.ones_like(observed), where=observed > 0)
    return 2 * (observed * np.log(ratio)).sum(axis=(0, 1))


def information_gain(present: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """H(class) − H(class | presence) in bits, which is G² / (2 n ln 2)."""
    return log_likelihood_ratio(present, sizes) / (2 * sizes.sum() * np.log(2))


RANKINGS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "chi2": chi_squared,
    "infogain": information_gain,
    "llr": log_likelihood_ratio,
}


def best(merits: np.ndarray, top: int) -> np.ndarray:
    """The positions of the `top` merits, in ascending order. Ties go to the earlier position."""
    return np.sort(np.argsort(-merits.round(10), kind="stable")[:top])
