"""What a study asks of a dataset."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from weka_compact.errors import WekaCompactError
from weka_compact.measures.splits import Fold
from weka_compact.models.recipes import Recipe
from weka_compact.text.documents import Documents


class NoData(WekaCompactError):
    """An experiment's documents are not at hand. The message says how to supply them."""


@dataclass(frozen=True, eq=False)
class Data:
    """A dataset, counted for one method.

    A design splits its `rows`, by default all, and those in `extra` only score words. `given` makes
    the dataset's own split from a seed. `other_data` says why it is a stand-in, if it is one.
    """

    documents: Documents
    digest: str = ""
    rows: np.ndarray | None = None
    extra: np.ndarray = field(default_factory=lambda: np.zeros(0, int))
    given: Callable[[int], Fold] | None = None
    other_data: str | None = None
    tokenising_seconds: float = 0.0

    @property
    def usable(self) -> np.ndarray:
        return np.arange(len(self.documents)) if self.rows is None else self.rows


class Dataset(Protocol):
    def load(self, recipe: Recipe) -> Data:
        """The documents, counted as the recipe needs. Raises NoData."""
