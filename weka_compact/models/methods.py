"""A method takes one fold from counts to predictions."""

import time
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from weka_compact.bridge.learners import Learner
from weka_compact.bridge.releases import BUNDLED
from weka_compact.bridge.training import train
from weka_compact.features.bag import BagOfWords, NoWords, Vocabulary
from weka_compact.features.base import Encoder, Features, Matrix, RareWords
from weka_compact.measures.splits import Fold
from weka_compact.text.documents import Documents


@dataclass(frozen=True)
class Outcome:
    """Predictions for a fold's test documents, and `facts` about the fit, such as its times."""

    predicted: np.ndarray
    probabilities: np.ndarray
    margins: np.ndarray | None = None
    facts: dict[str, float] = field(default_factory=dict)


class Method(Protocol):
    """A frozen dataclass whose fields are all that its predictions depend on."""

    def run(self, data: Documents, fold: Fold) -> Outcome:
        """Learn from the fold's training part and predict its test part."""


@dataclass(frozen=True)
class Supervised:
    """Features under a WEKA learner. `least_squares` predicts ratings as `decide` describes."""

    features: Features
    learner: Learner
    least_squares: bool = False

    def encode(self, data: Documents, fold: Fold) -> tuple[Encoder, Matrix, Matrix]:
        """The fitted features, the training rows and the test rows."""
        scoring = fold.train if fold.scoring is None else fold.scoring
        encoder = self.features.fit(data, scoring)
        training = data.rows(fold.train)
        if fold.scoring is None or np.isin(fold.train, scoring).all():
            rows = encoder.transform_tallied(training)
        else:
            rows = encoder.transform(training.counts)
        return encoder, rows, encoder.transform(data.counts.rows(fold.test))

    def run(self, data: Documents, fold: Fold) -> Outcome:
        started = time.perf_counter()
        encoder, rows, test_rows = self.encode(data, fold)
        encoded = time.perf_counter()
        trained = train(self.learner, rows, data.labels[fold.train], data.classes)
        probabilities = trained.probabilities(test_rows)
        presence = isinstance(encoder, Vocabulary) and encoder.presence
        plane = trained.hyperplane() if presence else None
        facts = {
            "features": rows.shape[1],
            "setup_seconds": encoded - started,
            "learner_seconds": time.perf_counter() - encoded,
        }
        margins = None if plane is None else test_rows @ plane[0] - plane[1]
        among = np.unique(data.labels[fold.train]) if self.least_squares else None
        return Outcome(decide(probabilities, among), probabilities, margins, facts)


def decide(probabilities: np.ndarray, least_squares_among: np.ndarray | None = None) -> np.ndarray:
    """The likeliest class, as WEKA picks it, or of those given the one of least expected squared
    error, which is the nearest to the expected position."""
    if least_squares_among is None:
        return probabilities.argmax(axis=1)
    expected = (probabilities * np.arange(probabilities.shape[1])).sum(axis=1, keepdims=True)
    return least_squares_among[np.abs(expected - least_squares_among).argmin(axis=1)]


def thesis_learner(classes: int) -> str:
    """SMO for two classes and BayesNet for ratings (section 5.4)."""
    return "smo-poly" if classes == 2 else "bayesnet"


def bag_of_words(rare: RareWords, weka: str = BUNDLED) -> Supervised:
    """The thesis's baseline: word presence under SMO with no logistic fit."""
    return Supervised(BagOfWords(rare), Learner.named("smo-plain", weka))


def majority(weka: str = BUNDLED) -> Supervised:
    """Always the commonest training class."""
    return Supervised(NoWords(), Learner.named("majority", weka))
