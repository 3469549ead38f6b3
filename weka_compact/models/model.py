"""What a fit gives, be it of a fold, a streamed file, an estimator or a new domain."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from weka_compact.features.bag import Vocabulary
from weka_compact.features.base import Encoder, Matrix
from weka_compact.models.hyperplane import Hyperplane
from weka_compact.models.predictor import Learnt, Predictor
from weka_compact.text.counts import Analyser, Counts


@dataclass(frozen=True, eq=False)
class Fitted:
    """Features and the classifier over them. `about` describes the fit, in JSON types."""

    encoder: Encoder
    predictor: Predictor
    classes: tuple[str, ...]
    ordered: bool = True
    least_squares_among: np.ndarray | None = None
    about: dict[str, Any] = field(default_factory=dict)

    def predict(self, counts: Counts) -> tuple[np.ndarray, np.ndarray]:
        """Each document's class position, and its class probabilities."""
        return self.classify(self.encoder.transform(counts))

    def classify(self, rows: Matrix) -> tuple[np.ndarray, np.ndarray]:
        """The same, from the documents' features."""
        probabilities = self.predictor.probabilities(rows)
        return decide(probabilities, self.least_squares_among), probabilities

    def hyperplane(self) -> Hyperplane | None:
        return self.predictor.hyperplane() if isinstance(self.predictor, Learnt) else None

    def model(self, analyser: Analyser, about: dict[str, Any]) -> "Model":
        """The same in a form that can be saved. An SMO on words is stored as its weights, a small
        part of the size of its rows."""
        predictor = self.predictor
        if isinstance(predictor, Learnt):
            plane = self.hyperplane() if isinstance(self.encoder, Vocabulary) else None
            predictor = plane or predictor.stored(self.classes, self.encoder.names())
        task = self.classes, self.ordered, self.least_squares_among
        return Model(self.encoder, predictor, *task, about, analyser=analyser)


@dataclass(frozen=True, eq=False, kw_only=True)
class Model(Fitted):
    """From text to label. `about` holds its settings, task and text columns."""

    analyser: Analyser


def decide(probabilities: np.ndarray, least_squares_among: np.ndarray | None = None) -> np.ndarray:
    """The likeliest class, as WEKA picks it, or of those given the one of least expected squared
    error, which is the nearest to the expected position."""
    if least_squares_among is None:
        return probabilities.argmax(axis=1)
    expected = (probabilities * np.arange(probabilities.shape[1])).sum(axis=1, keepdims=True)
    return least_squares_among[np.abs(expected - least_squares_among).argmin(axis=1)]
