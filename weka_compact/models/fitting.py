"""What a fit gives, be it of a fold, a streamed file, an estimator or a new domain."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from weka_compact.bridge.learners import Learner
from weka_compact.bridge.training import Trained, train
from weka_compact.features.bag import Vocabulary
from weka_compact.features.base import Encoder, Matrix
from weka_compact.models.hyperplane import Hyperplane
from weka_compact.models.model import Model
from weka_compact.models.predictor import Predictor, WekaPredictor
from weka_compact.text.counts import Analyser, Counts


@dataclass(frozen=True, eq=False)
class Learnt:
    """A live WEKA classifier, and what it was trained on."""

    learner: Learner
    trained: Trained
    rows: Matrix
    labels: np.ndarray

    def probabilities(self, rows: Matrix) -> np.ndarray:
        return self.trained.probabilities(rows)

    def hyperplane(self) -> Hyperplane | None:
        """A linear SMO on unscaled rows. Its own weights are for columns scaled to [0, 1]."""
        plane = self.trained.hyperplane()
        if plane is None:
            return None
        ends = [self.rows.min(axis=0), self.rows.max(axis=0)]
        lowest, highest = (e if isinstance(e, np.ndarray) else e.toarray().ravel() for e in ends)
        width = highest - lowest
        weights = np.divide(plane[0], width, out=np.zeros(len(width)), where=width > 0)
        return Hyperplane(weights, float(plane[1] + lowest @ weights))

    def stored(self, classes: tuple[str, ...], names: list[str]) -> WekaPredictor:
        return WekaPredictor.of(self.learner, self.trained, self.rows, self.labels, classes, names)


def learn(
    learner: Learner,
    rows: Matrix,
    labels: np.ndarray,
    classes: tuple[str, ...],
    names: list[str] | None = None,
) -> Learnt:
    return Learnt(learner, train(learner, rows, labels, classes, names), rows, labels)


@dataclass(frozen=True, eq=False)
class Fitted:
    """Features and the classifier over them, with `facts` about the fit."""

    encoder: Encoder
    predictor: Predictor
    classes: tuple[str, ...]
    ordered: bool = True
    least_squares_among: np.ndarray | None = None
    facts: dict[str, float] = field(default_factory=dict)

    def probabilities(self, counts: Counts) -> np.ndarray:
        return self.predictor.probabilities(self.encoder.transform(counts))

    def hyperplane(self) -> Hyperplane | None:
        return self.predictor.hyperplane() if isinstance(self.predictor, Learnt) else None

    def model(self, analyser: Analyser, about: dict[str, Any]) -> Model:
        """The same in a form that can be saved. An SMO on words is stored as its weights, a small
        part of the size of its rows."""
        predictor = self.predictor
        if isinstance(predictor, Learnt):
            plane = self.hyperplane() if isinstance(self.encoder, Vocabulary) else None
            predictor = plane or predictor.stored(self.classes, self.encoder.names())
        task = self.classes, self.ordered, self.least_squares_among
        return Model(analyser, self.encoder, predictor, *task, about)
