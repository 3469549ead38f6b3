"""95% intervals and paired tests."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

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


@dataclass(frozen=True)
class PairedTest:
    """The mean difference over shared folds, and its two-sided p-values."""

    difference: float
    folds: int
    p: float
    p_corrected: float


def paired_t_test(a: Sequence[float], b: Sequence[float], test_to_train: float) -> PairedTest:
    """Test a − b on the folds that both ran.

    Training sets overlap, so the plain test is too eager. Nadeau and Bengio (2003) correct it by
    scaling the variance by 1/n + test/train in place of 1/n.
    """
    shared = min(len(a), len(b))
    differences = _defined(np.subtract(a[:shared], b[:shared]))
    n, difference = len(differences), mean(differences.tolist())

    def p_value(extra: float) -> float:
        if n < 2:
            return float("nan")
        error = np.sqrt(differences.var(ddof=1) * (1 / n + extra))
        if error == 0:
            return float(difference == 0)
        return float(2 * stdtr(n - 1, -abs(difference) / error))

    return PairedTest(difference, n, p_value(0), p_value(test_to_train))


def mcnemar(a_right: np.ndarray, b_right: np.ndarray) -> float:
    """The exact two-sided p-value that two classifiers err equally often on one test set."""
    from scipy.special import bdtr

    only_a, only_b = int((a_right & ~b_right).sum()), int((b_right & ~a_right).sum())
    return min(1.0, 2 * float(bdtr(min(only_a, only_b), only_a + only_b, 0.5)))
