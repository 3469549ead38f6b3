"""How an experiment splits its documents, and how often."""

from dataclasses import dataclass

from weka_compact.measures.splits import Fold, cross_validation, fixed_split, holdout, shuffled
from weka_compact.replication.library import Dataset, NoData
from weka_compact.replication.settings import Settings

TEST_SIZE = 10_000


@dataclass(frozen=True)
class CrossValidation:
    """`repeats` rounds of `folds` folds."""

    folds: int = 10
    repeats: int = 10

    def split(self, dataset: Dataset, settings: Settings, repeats: int) -> list[Fold]:
        data = dataset.documents
        strata = data.labels if settings.stratified else None
        return cross_validation(len(data), self.folds, repeats, settings.seed, strata)


@dataclass(frozen=True)
class GivenSplit:
    """The corpus's own training and test sets."""

    folds = 1
    repeats = 1

    def split(self, dataset: Dataset, settings: Settings, repeats: int) -> list[Fold]:
        assert dataset.test is not None
        return [fixed_split(dataset.test, settings.seed)]


@dataclass(frozen=True)
class Holdout:
    """`train` random documents against 10,000 others (section 6.1.2)."""

    train: int
    repeats: int = 1
    folds = 1

    def split(self, dataset: Dataset, settings: Settings, repeats: int) -> list[Fold]:
        size = len(dataset.documents)
        _require(size, self.train + TEST_SIZE)
        return [holdout(size, self.train, TEST_SIZE, settings.seed, r) for r in range(repeats)]


@dataclass(frozen=True)
class TwoSamples:
    """Words are scored on one sample, and another is cross-validated (section 4.4)."""

    size = 2500
    folds = 10
    repeats = 1

    def split(self, dataset: Dataset, settings: Settings, repeats: int) -> list[Fold]:
        _require(len(dataset.documents), 2 * self.size)
        order = shuffled(len(dataset.documents), settings.seed)
        scoring, sample = order[: self.size], order[self.size : 2 * self.size]
        folds = cross_validation(self.size, self.folds, repeats, settings.seed)
        return [Fold(sample[fold.train], sample[fold.test], scoring) for fold in folds]


Design = CrossValidation | GivenSplit | Holdout | TwoSamples


def score_apart(fold: Fold, share: float) -> Fold:
    """Give that share of the training documents to word scores, and the rest to the learner."""
    cut = max(1, int(share * len(fold.train)))
    return Fold(fold.train[cut:], fold.test, fold.train[:cut])


def _require(size: int, needed: int) -> None:
    if size < needed:
        raise NoData(
            f"This needs {needed:,} documents, and the data at hand has {size:,}. Supply the large "
            "Amazon files (see `weka-compact corpora`), or a larger rated file as --stand-in FILE."
        )
