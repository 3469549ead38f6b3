"""A user's files as a study's dataset."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from weka_compact.features.base import Features
from weka_compact.measures.splits import Fold, shuffled
from weka_compact.models.recipes import Recipe
from weka_compact.studies.datasets import Data
from weka_compact.studies.runner import Runner
from weka_compact.text.arrays import text_bytes
from weka_compact.text.counts import Analyser
from weka_compact.text.documents import Documents
from weka_compact.text.passes import Passes
from weka_compact.workflows.training_set import TrainingSet


@dataclass(frozen=True, eq=False)
class FileDataset:
    """The training documents, then those of any test file, then those that only score words.

    `trained_share` is a share of the text that every fold is sure to score words on.
    """

    training: TrainingSet
    runner: Runner
    trained_share: float = 0.0
    _counted: dict[tuple, Documents] = field(default_factory=dict, init=False)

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

    def documents(self, analyser: Analyser, features: Features | None = None) -> Documents:
        """Without the terms that are too rare for those `features` in any fold."""
        sifting = features if features and features.least_documents(2**60) > 1 else None

        def least(pairs: int) -> int:
            return sifting.least_documents(int(self.trained_share * pairs)) if sifting else 1

        if (analyser, sifting) not in self._counted:
            parts, training = [*self.training.parts, *self.training.extra], self.training
            passes = Passes(analyser, self.runner.threads, self.runner.progress)
            counts = passes.counts(parts, least)
            labels = np.concatenate([part.labels for part in parts])
            positive = np.concatenate([part.positive for part in parts])
            groups = np.repeat(np.arange(len(parts)), [*map(len, parts)]) if parts[1:] else None
            self._counted[analyser, sifting] = Documents(
                counts, labels, training.task.classes, positive, training.ordered, groups
            )
        return self._counted[analyser, sifting]

    def load(self, recipe: Recipe) -> Data:
        method = recipe.method() if self.trained_share else None
        documents = self.documents(recipe.analyser(), getattr(method, "features", None))
        rows, test, extra = self.training.numbers()
        return Data(
            documents, self.digest, rows, extra, lambda s: Fold(shuffled(len(rows), s), test)
        )
