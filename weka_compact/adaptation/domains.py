"""What a method of adaptation is given, and what it gives back."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import ClassVar, Literal

import numpy as np
import pyarrow.compute as pc

from weka_compact.bridge.learners import Learner
from weka_compact.bridge.training import Trained, train
from weka_compact.errors import InputError
from weka_compact.features.base import Encoder, Matrix
from weka_compact.measures.splits import shuffled
from weka_compact.models.hyperplane import Hyperplane
from weka_compact.models.methods import Supervised
from weka_compact.models.predictor import Predictor
from weka_compact.text.arrays import take, to_numpy
from weka_compact.text.counts import Counts
from weka_compact.text.documents import Documents

# Counted terms are words joined by a space, so no term's order has to be stored.
_BETWEEN_WORDS = " "


@dataclass(frozen=True, eq=False)
class Domains:
    """Labelled sources, and all of the target's text without any label. Class 1 is positive."""

    sources: tuple[Documents, ...]
    target: Counts
    classes: tuple[str, ...]

    def labelled(self, rows: np.ndarray, labels: np.ndarray) -> Documents:
        """Those target documents under those labels."""
        return Documents(self.target.rows(rows).trimmed(), labels, self.classes, labels == 1)


@dataclass(frozen=True, eq=False)
class Known:
    """The only target labels that a method sees: rows of `Domains.target`, and their classes."""

    rows: np.ndarray
    labels: np.ndarray

    def __len__(self) -> int:
        return len(self.rows)

    def others(self, size: int) -> np.ndarray:
        """The rows that have no label, of `size` in all."""
        return np.delete(np.arange(size), self.rows)


@dataclass(frozen=True, eq=False)
class Learnt:
    """A live WEKA classifier, and what it was trained on."""

    trained: Trained
    rows: Matrix
    labels: np.ndarray

    def probabilities(self, rows: Matrix) -> np.ndarray:
        return self.trained.probabilities(rows)

    def hyperplane(self) -> Hyperplane:
        """A linear SMO on unscaled rows. Its own weights are for columns scaled to [0, 1]."""
        plane = self.trained.hyperplane()
        if plane is None:
            raise InputError(f"This needs a linear SMO, not {self.trained.learner.command}.")
        ends = [self.rows.min(axis=0), self.rows.max(axis=0)]
        lowest, highest = (e if isinstance(e, np.ndarray) else e.toarray().ravel() for e in ends)
        width = highest - lowest
        weights = np.divide(plane[0], width, out=np.zeros(len(width)), where=width > 0)
        return Hyperplane(weights, float(plane[1] + lowest @ weights))


@dataclass(frozen=True)
class Fitted:
    """Features and the classifier over them, with `facts` about the fit."""

    encoder: Encoder
    classifier: Predictor
    facts: dict[str, float] = field(default_factory=dict)

    def probabilities(self, counts: Counts) -> np.ndarray:
        return self.classifier.probabilities(self.encoder.transform(counts))


class Adapter(ABC):
    """A method of adaptation, with its data needs (the paper's Table 7). A frozen dataclass."""

    target_labels: ClassVar[Literal["unused", "optional", "needed"]]
    reads_unlabelled: ClassVar[bool] = False
    reads_sources: ClassVar[bool] = True

    @abstractmethod
    def fit(self, domains: Domains, known: Known) -> Fitted:
        """A classifier for the target."""


def fit_supervised(base: Supervised, data: Documents) -> Fitted:
    """Fit features and a WEKA learner to all of `data`."""
    encoder = base.features.encoder(data.counts.terms, base.features.tally(data))
    return fit_learner(base.learner, encoder, data)


def fit_learner(learner: Learner, encoder: Encoder, data: Documents) -> Fitted:
    learnt = learn(learner, encoder, data)
    return Fitted(encoder, learnt, {"features": learnt.rows.shape[1]})


def learn(learner: Learner, encoder: Encoder, data: Documents) -> Learnt:
    """Train on documents that `encoder` tallied. They are shuffled, as files come sorted."""
    order = shuffled(len(data), seed=0)
    rows, labels = encoder.transform_tallied(data)[order], data.labels[order]
    return Learnt(train(learner, rows, labels, data.classes), rows, labels)


def require_both_classes(known: Known, classes: tuple[str, ...]) -> None:
    found = np.unique(known.labels)
    if len(found) == 0:
        raise InputError("This method needs labelled target documents, and there are none.")
    if len(found) == 1:
        raise InputError(
            f"All {len(known):,} labelled target documents are {classes[found[0]]!r}. Label some "
            f"that are {classes[1 - found[0]]!r} too."
        )


def columns(counts: Counts, kept: np.ndarray) -> Counts:
    """The same documents over those of their terms."""
    return Counts(counts.matrix[:, kept], take(counts.terms, kept))


def term_orders(counts: Counts) -> np.ndarray:
    """The number of words in each term."""
    return to_numpy(pc.count_substring(counts.terms, _BETWEEN_WORDS)) + 1


def of_orders(counts: Counts, orders: tuple[int, ...]) -> Counts:
    """The same documents over their n-grams of those orders."""
    return columns(counts, np.flatnonzero(np.isin(term_orders(counts), orders)))


def recounted(data: Documents, counts: Counts) -> Documents:
    """The same labels on other counts of the same documents."""
    return Documents(counts, data.labels, data.classes, data.positive, data.ordered)
