"""The weights that a two-class linear SMO learnt, which apply without Java."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from weka_compact.features.base import Matrix


@dataclass(frozen=True, eq=False)
class Hyperplane:
    weights: np.ndarray
    bias: float
    needs_java: ClassVar[bool] = False

    def margins(self, rows: Matrix) -> np.ndarray:
        return rows @ self.weights - self.bias

    def probabilities(self, rows: Matrix) -> np.ndarray:
        """0 and 1, as SMO gives them without a logistic fit."""
        return np.eye(2)[(self.margins(rows) > 0).astype(int)]
