"""A user's files as a study's dataset."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from weka_compact.measures.splits import Fold, shuffled
from weka_compact.models.recipes import Recipe
from weka_compact.studies.datasets import Data
from weka_compact.studies.runner import Runner
from weka_compact.text.arrays import text_bytes
from weka_compact.text.counts import Analyser
from weka_compact.text.documents import Documents, join
from weka_compact.workflows.training_set import TrainingSet


@dataclass(frozen=True, eq=False)
class FileDataset:
    """The training documents, then those of any test file, then those that only score words."""

    training: TrainingSet
    runner: Runner
    _counted: dict[Analyser, Documents] = field(default_factory=dict, init=False)

    @cached_property
    def digest(self) -> str:
        """Of the texts and labels that are used, however the files hold them."""
        parts = [*self.training.parts, *self.training.extra]
        texts, lengths = hashlib.sha256(), hashlib.sha256()
        for chunk, _ in (chunk for part in parts for chunk in part.file.chunks(part.rows)):
            offsets, data = text_bytes(chunk)
            texts.update(data)
            lengths.update(np.diff(offsets).astype("<i4").data)
        sizes = len(self.training.labels), len(self.training.test or ())
        texts.update(repr((self.training.task.classes, sizes)).encode() + lengths.digest())
        for labels in ([p.labels for p in parts], [p.positive for p in parts]):
            texts.update(np.concatenate(labels).astype("<i4").data)
        return texts.hexdigest()[:16]

    def origin(self) -> str:
        return ", ".join(part.file.path.name for part in self.training.parts)

    def documents(self, analyser: Analyser) -> Documents:
        if analyser not in self._counted:
            self.runner.progress("Counting words", 0, 0)
            parts = [*self.training.parts, *self.training.extra]
            each = [part.documents(analyser, self.runner.threads) for part in parts]
            self._counted[analyser] = each[0] if len(each) == 1 else join(each)
        return self._counted[analyser]

    def load(self, recipe: Recipe) -> Data:
        documents = self.documents(recipe.analyser())
        rows, test, extra = self.training.numbers()
        return Data(
            documents, self.digest, rows, extra, lambda s: Fold(shuffled(len(rows), s), test)
        )
