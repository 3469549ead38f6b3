"""A user's files as a study's dataset."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from weka_compact.files.labelled import Examples, unseen_labels
from weka_compact.measures.splits import Fold, shuffled
from weka_compact.models.coverage import fingerprints
from weka_compact.models.recipes import Recipe
from weka_compact.studies.datasets import Data
from weka_compact.studies.runner import Runner
from weka_compact.text.counts import Analyser
from weka_compact.text.documents import Documents, join
from weka_compact.workflows.training_set import TrainingSet


@dataclass(frozen=True, eq=False)
class FileDataset:
    """The training documents, then those of any `test` file, then those that only score words.

    Documents are the same if they have the same `words`.
    """

    training: TrainingSet
    test: Examples | None
    runner: Runner
    words: Analyser = field(default_factory=Analyser)
    _counted: dict[Analyser, Documents] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        labels, classes = self.training.labels, self.training.task.classes
        if self.test and len(unseen := np.setdiff1d(self.test.labels, labels)):
            names = ([classes[c] for c in some] for some in (unseen, np.unique(labels)))
            raise unseen_labels(self.test.file.name, *names)

    @property
    def parts(self) -> list[Examples]:
        """The files that are trained or tested on."""
        return [*self.training.examples, *filter(None, [self.test])]

    def documents(self, analyser: Analyser) -> Documents:
        if analyser not in self._counted:
            self.runner.progress("Counting words", 0, 0)
            parts = [*self.parts, *self.training.extra]
            each = [part.documents(analyser, self.runner.threads) for part in parts]
            self._counted[analyser] = each[0] if len(each) == 1 else join(each)
        return self._counted[analyser]

    @cached_property
    def prints(self) -> np.ndarray:
        return fingerprints(self.documents(self.words).counts)

    @cached_property
    def extra(self) -> np.ndarray:
        """The rows that only score words, less any that is also being evaluated."""
        own = sum(map(len, self.parts))
        return own + np.flatnonzero(~np.isin(self.prints[own:], self.prints[:own]))

    def load(self, recipe: Recipe) -> Data:
        documents, rows = self.documents(recipe.analyser()), np.arange(len(self.training.labels))
        tested = len(rows) + np.arange(len(self.test or ()))
        return Data(documents, "", rows, self.extra, lambda s: Fold(shuffled(len(rows), s), tested))
