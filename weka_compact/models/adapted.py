"""The parts of adapted models that are neither plain features nor a WEKA learner."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pyarrow as pa

from weka_compact.features.base import Encoder, Matrix
from weka_compact.models.hyperplane import Hyperplane
from weka_compact.text.counts import Counts
from weka_compact.text.terms import merge_terms


@dataclass(frozen=True)
class Member:
    """A source's linear SMO. Its score is its margin."""

    encoder: Encoder
    plane: Hyperplane

    def scores(self, counts: Counts) -> np.ndarray:
        return self.plane.margins(self.encoder.transform(counts))


@dataclass(frozen=True)
class MemberScores(Encoder):
    """One column per member of an ensemble."""

    members: tuple[Member, ...]
    labels: tuple[str, ...]

    @property
    def terms(self) -> pa.StringArray:
        return merge_terms([member.encoder.index for member in self.members])[0].spelt()

    def names(self) -> list[str]:
        return list(self.labels)

    def transform(self, counts: Counts) -> np.ndarray:
        return np.column_stack([member.scores(counts) for member in self.members])


@dataclass(frozen=True)
class NaiveBayes:
    """A multinomial model: log P(class), and log P(term | class) with a column per class."""

    log_priors: np.ndarray
    log_terms: np.ndarray
    needs_java: ClassVar[bool] = False

    def log_joint(self, matrix: Matrix) -> np.ndarray:
        """log P(document, class)."""
        return matrix @ self.log_terms + self.log_priors

    def probabilities(self, matrix: Matrix) -> np.ndarray:
        joint = self.log_joint(matrix)
        return np.exp(joint - np.logaddexp.reduce(joint, axis=1, keepdims=True))
