"""95% intervals and paired tests."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import stdtr, stdtrit

_RESAMPLES = 1000


def _defined(values: Sequence[float] | np.ndarray) -> np.ndarray:
    array = np.asarray(values, float)
    return array[~np.isnan(array)]


def mean(values: Sequence[float]) -> float:
    """The mean over the folds on which a measure is defined."""
    defined = _defined(values)
    return float(defined.mean()) if len(defined) else float("nan")


def half_width(values: Sequence[float], folds: int | None = None) -> float:
    """Student's half-width over folds taken as independent, as in the thesis.

    With `folds`, it is the half-width that so many folds of the same spread would give.
    """
    defined = _defined(values)
    if len(defined) < 2:
        return float("nan")
    n = folds or len(defined)
    return float(stdtrit(n - 1, 0.975) * defined.std(ddof=1) / np.sqrt(n))


def bootstrap_half_width(statistic: Callable[[np.ndarray], float], size: int) -> float:
    """Half the central 95% range of `statistic`, over resamples of `size` row numbers."""
    random = np.random.RandomState(0)
    values = _defined([statistic(random.randint(size, size=size)) for _ in range(_RESAMPLES)])
    return float(np.ptp(np.percentile(values, [2.5, 97.5])) / 2) if len(values) else float("nan")


def paired_t_test(differences: np.ndarray, test_to_train: float = 0) -> float:
    """The two-sided p-value that the mean of the folds' differences is 0.

    Training sets overlap, so the plain test is too eager. Nadeau and Bengio (2003) correct it by
    scaling the variance by 1/n + test/train in place of 1/n.
    """
    differences = _defined(differences)
    if (n := len(differences)) < 2:
        return float("nan")
    gap, error = abs(differences.mean()), np.sqrt(differences.var(ddof=1) * (1 / n + test_to_train))
    return float(2 * stdtr(n - 1, -gap / error) if error else gap == 0)


def mcnemar(a_right: np.ndarray, b_right: np.ndarray) -> float:
    """The exact two-sided p-value that two classifiers err equally often on one test set."""
    from scipy.special import bdtr

    only_a, only_b = int((a_right & ~b_right).sum()), int((b_right & ~a_right).sum())
    return min(1.0, 2 * float(bdtr(min(only_a, only_b), only_a + only_b, 0.5)))
