"""A trained model: from text to label."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from weka_compact.features.base import Encoder, Matrix
from weka_compact.models.predictor import Predictor
from weka_compact.text.counts import Analyser, Counts


@dataclass(frozen=True, eq=False)
class Model:
    """`about` holds JSON types that describe it: its settings, task and text columns."""

    analyser: Analyser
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


def decide(probabilities: np.ndarray, least_squares_among: np.ndarray | None = None) -> np.ndarray:
    """The likeliest class, as WEKA picks it, or of those given the one of least expected squared
    error, which is the nearest to the expected position."""
    if least_squares_among is None:
        return probabilities.argmax(axis=1)
    expected = (probabilities * np.arange(probabilities.shape[1])).sum(axis=1, keepdims=True)
    return least_squares_among[np.abs(expected - least_squares_among).argmin(axis=1)]
