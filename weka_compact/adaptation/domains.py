"""What a method of adaptation is given, and what it gives back."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import ClassVar, Literal, Protocol

import numpy as np
import pyarrow.compute as pc

from weka_compact.bridge.learners import Learner
from weka_compact.bridge.training import train
from weka_compact.errors import InputError
from weka_compact.evaluation.splits import shuffled
from weka_compact.features.base import Encoder, Matrix
from weka_compact.models.methods import Supervised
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
        return Documents(used_terms(self.target.rows(rows)), labels, self.classes, labels == 1)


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


class Classifier(Protocol):
    def probabilities(self, matrix: Matrix) -> np.ndarray:
        """One row of class probabilities per row of `matrix`."""


@dataclass(frozen=True)
class Fitted:
    """Features and the classifier over them, with `facts` about the fit."""

    encoder: Encoder
    classifier: Classifier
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
    """Train on documents that `encoder` tallied. They are shuffled, as files come sorted."""
    order = shuffled(len(data), seed=0)
    rows = encoder.transform_tallied(data)[order]
    trained = train(learner, rows, data.labels[order], data.classes)
    return Fitted(encoder, trained, {"features": rows.shape[1]})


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


def used_terms(counts: Counts) -> Counts:
    """The same documents without the terms that none of them holds."""
    used = np.bincount(counts.matrix.indices, minlength=len(counts.terms))
    return columns(counts, np.flatnonzero(used))


def term_orders(counts: Counts) -> np.ndarray:
    """The number of words in each term."""
    return to_numpy(pc.count_substring(counts.terms, _BETWEEN_WORDS)) + 1


def of_orders(counts: Counts, orders: tuple[int, ...]) -> Counts:
    """The same documents over their n-grams of those orders."""
    return columns(counts, np.flatnonzero(np.isin(term_orders(counts), orders)))


def recounted(data: Documents, counts: Counts) -> Documents:
    """The same labels on other counts of the same documents."""
    return Documents(counts, data.labels, data.classes, data.positive, data.ordered)
