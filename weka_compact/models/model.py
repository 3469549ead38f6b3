"""A trained model: from text to label."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from weka_compact.features.base import Encoder, Matrix
from weka_compact.models.methods import Supervised, decide
from weka_compact.models.predictor import Predictor, WekaPredictor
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


def learn(
    analyser: Analyser,
    method: Supervised,
    encoder: Encoder,
    rows: Matrix,
    labels: np.ndarray,
    classes: tuple[str, ...],
    ordered: bool,
    about: dict[str, Any],
) -> Model:
    """Train the method's learner on the rows of fitted features."""
    predictor = WekaPredictor.fit(method.learner, rows, labels, classes, encoder.names())
    among = np.unique(labels) if method.least_squares else None
    return Model(analyser, encoder, predictor, classes, ordered, among, about)
