"""Measures of predictions (thesis sections 2.3.1 and 4.2).

`truth` and `predicted` are class positions, or any numbers whose differences mean distance. A
measure that is undefined on its input, such as AUC on one class, is NaN.
"""

import numpy as np
from numpy.typing import ArrayLike

from weka_compact.errors import InputError


def _pair(truth: ArrayLike, predicted: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    a, b = np.asarray(truth, float), np.asarray(predicted, float)
    if a.ndim != 1 or a.shape != b.shape or not len(a):
        raise InputError(f"Give two lists of one length, not shapes {a.shape} and {b.shape}.")
    return a, b


def accuracy(truth: ArrayLike, predicted: ArrayLike) -> float:
    """The share of predictions that are right."""
    return accuracy_within(truth, predicted, 0)


def accuracy_within(truth: ArrayLike, predicted: ArrayLike, n: float) -> float:
    """The share of predictions at most `n` classes from the truth."""
    return float(np.mean(np.abs(np.subtract(*_pair(truth, predicted))) <= n))


def mae(truth: ArrayLike, predicted: ArrayLike) -> float:
    """Mean absolute error."""
    return float(np.mean(np.abs(np.subtract(*_pair(truth, predicted)))))


def mse(truth: ArrayLike, predicted: ArrayLike) -> float:
    """Mean squared error."""
    return float(np.mean(np.subtract(*_pair(truth, predicted)) ** 2))


def correlation(truth: ArrayLike, predicted: ArrayLike) -> float:
    """Pearson's linear correlation."""
    a, b = _pair(truth, predicted)
    return float(np.corrcoef(a, b)[0, 1]) if np.ptp(a) and np.ptp(b) else float("nan")


def accuracy_plus_correlation(truth: ArrayLike, predicted: ArrayLike) -> float:
    """A+C: the mean of accuracy and correlation, and 0 where that is negative."""
    return float(np.maximum((accuracy(truth, predicted) + correlation(truth, predicted)) / 2, 0))


def _shares(truth: ArrayLike, scores: ArrayLike) -> np.ndarray:
    """Documents by true class (rows) and by distinct score (columns), both ascending."""
    row, column = (np.unique(a, return_inverse=True)[1] for a in _pair(truth, scores))
    return confusion(row, column, row.max() + 1, column.max() + 1).astype(float)


def ndpm(truth: ArrayLike, predicted: ArrayLike) -> float:
    """Yao's normalised distance, (2·C⁻ + Cᵘ) / 2C (equation 4.2.2); 0 is ideal.

    Of the C pairs that the truth orders, the predictions reverse C⁻ and tie Cᵘ.
    """
    table = _shares(truth, predicted)
    lower = table.cumsum(axis=0) - table
    lower_but_above = lower.sum(axis=1, keepdims=True) - lower.cumsum(axis=1)
    pairs = table.sum(axis=1) @ lower.sum(axis=1)
    distance = (table * (2 * lower_but_above + lower)).sum()
    return float(distance / (2 * pairs)) if pairs else float("nan")


def auc(truth: ArrayLike, scores: ArrayLike) -> float:
    """The chance that a positive document outscores a negative one, with a tie as half."""
    if len(np.unique(np.asarray(truth))) > 2:
        raise InputError("AUC is for two classes. Use `vus` for ordered ones.")
    return 1 - ndpm(truth, scores)


def vus(truth: ArrayLike, scores: ArrayLike) -> float:
    """Volume under the ROC surface: the chance that one document drawn from each class has
    strictly ascending scores.

    It multiplies shares where Waegeman's algorithm multiplies counts, so it cannot overflow.
    """
    table = _shares(truth, scores)
    if len(table) < 2:
        return float("nan")
    table /= table.sum(axis=1, keepdims=True)
    chains = table[0]
    for shares in table[1:]:
        chains = shares * np.append(0, chains.cumsum()[:-1])
    return float(chains.sum())


def confusion(truth: np.ndarray, predicted: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """How many documents of each true class (rows) got each prediction (columns)."""
    cells = truth.astype(np.int64) * columns + predicted
    return np.bincount(cells, minlength=rows * columns).reshape(rows, columns)
