"""What a method of adaptation is given."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from weka_compact.errors import InputError
from weka_compact.measures.splits import shuffled
from weka_compact.models.model import Fitted
from weka_compact.text.counts import Counts
from weka_compact.text.documents import Documents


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


class Adapter(ABC):
    """A method of adaptation, with its data needs (the paper's Table 7). A frozen dataclass."""

    target_labels: ClassVar[Literal["unused", "optional", "needed"]]
    reads_unlabelled: ClassVar[bool] = False
    reads_sources: ClassVar[bool] = True

    @abstractmethod
    def fit(self, domains: Domains, known: Known) -> Fitted:
        """A classifier for the target."""


def mixed(data: Documents) -> Documents:
    """The documents shuffled for a learner, as files come sorted."""
    return data.rows(shuffled(len(data), seed=0))


def require_both_classes(known: Known, classes: tuple[str, ...]) -> None:
    found = np.unique(known.labels)
    if len(found) == 0:
        raise InputError("This method needs labelled target documents, and there are none.")
    if len(found) == 1:
        raise InputError(
            f"All {len(known):,} labelled target documents are {classes[found[0]]!r}. Label some "
            f"that are {classes[1 - found[0]]!r} too."
        )
