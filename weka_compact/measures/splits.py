"""Folds: which documents train and which test. They depend on the seed, never on the method."""

import hashlib
from dataclasses import dataclass

import numpy as np

from weka_compact.errors import InputError


@dataclass(frozen=True, eq=False)
class Fold:
    """Row numbers. Features are fitted on `scoring` where it is given, and else on `train`."""

    train: np.ndarray
    test: np.ndarray
    scoring: np.ndarray | None = None

    def among(self, rows: np.ndarray) -> "Fold":
        """A fold of positions in `rows`, as one of those rows."""
        return Fold(rows[self.train], rows[self.test])

    @property
    def digest(self) -> str:
        parts = [self.train, self.test] + ([] if self.scoring is None else [self.scoring])
        joined = b"|".join(part.astype("<i8").tobytes() for part in parts)
        return hashlib.sha256(joined).hexdigest()[:16]


def shuffled(size: int, seed: int, repeat: int = 0) -> np.ndarray:
    """A permutation from RandomState, whose stream NumPy promises never to change."""
    return np.random.RandomState([seed, repeat]).permutation(size)


def cross_validation(
    size: int, folds: int, repeats: int, seed: int, strata: np.ndarray | None = None
) -> list[Fold]:
    """`repeats` rounds of shuffled folds. More repeats extend the list and leave its start."""
    if size < folds:
        raise InputError(
            f"There are fewer documents ({size}) than folds ({folds}). Add documents or lower "
            "--folds."
        )
    result = []
    for repeat in range(repeats):
        order = shuffled(size, seed, repeat)
        dealt = order if strata is None else order[np.argsort(strata[order], kind="stable")]
        fold_of = np.empty(size, int)
        fold_of[dealt] = np.arange(size) % folds
        result += [
            Fold(order[fold_of[order] != k], np.flatnonzero(fold_of == k)) for k in range(folds)
        ]
    return result


def grouped_folds(groups: np.ndarray, folds: int, repeats: int, seed: int) -> list[Fold]:
    """Folds that keep each group whole. Groups go in random order to the smallest fold so far."""
    group, result = np.unique(groups, return_inverse=True)[1], []
    sizes = np.bincount(group)
    for repeat in range(repeats):
        held, fold_of = np.zeros(folds, int), np.empty(len(sizes), int)
        for chosen in shuffled(len(sizes), seed, repeat):
            fold_of[chosen] = held.argmin()
            held[fold_of[chosen]] += sizes[chosen]
        result += [fixed_split(fold_of[group] == k, seed) for k in range(folds)]
    return result


def fixed_split(test: np.ndarray, seed: int) -> Fold:
    """A given split. Training rows are shuffled, as corpora come sorted by label."""
    order = shuffled(len(test), seed)
    return Fold(order[~test[order]], np.flatnonzero(test))


def learner_sample(rows: np.ndarray, labels: np.ndarray, size: int) -> np.ndarray:
    """The first `size` of shuffled `rows`, but with a few of every class. 0 keeps them all."""
    if not 0 < size < len(rows):
        return rows
    dealt, kept = labels[rows], np.zeros(len(rows), bool)
    classes = np.unique(dealt)
    for label in classes:
        kept[np.flatnonzero(dealt == label)[: max(1, min(10, size // len(classes)))]] = True
    kept[np.flatnonzero(~kept)[: max(size - kept.sum(), 0)]] = True
    return rows[kept]


def holdout(size: int, train: int, test: int, seed: int, repeat: int = 0) -> Fold:
    """A random test set, and a training set that contains every smaller one."""
    order = shuffled(size, seed, repeat)
    return Fold(order[test : test + train], np.sort(order[:test]))
