"""Corpora as counted documents, each read and tokenised once per run."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import numpy as np

import data_prep
from weka_compact.errors import InputError, WekaCompactError
from weka_compact.replication.settings import Settings
from weka_compact.text.counts import Analyser, Counts
from weka_compact.text.documents import Documents

STAND_IN = "hotel-reviews"


class NoData(WekaCompactError):
    """An experiment's corpus is not at hand. The message says how to supply it."""


@dataclass(frozen=True)
class Dataset:
    """A corpus as one task. `other_data` says why it is not the paper's data, if it is not."""

    documents: Documents
    test: np.ndarray | None
    digest: str
    other_data: str | None
    tokenising_seconds: float


@dataclass(eq=False)
class Library:
    """`warn` is told of a corpus that is missing or fails its check."""

    settings: Settings
    warn: Callable[[str], None] = lambda message: None
    _corpora: dict[str, data_prep.Corpus | NoData] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        self._counted = lru_cache(maxsize=8)(self._count)
        self._datasets = lru_cache(maxsize=8)(self._dataset)

    def corpus(self, name: str) -> data_prep.Corpus:
        if name not in self._corpora:
            self._corpora[name] = self._load(name)
        corpus = self._corpora[name]
        if isinstance(corpus, NoData):
            raise corpus
        return corpus

    def dataset(
        self, name: str, task: str, tokeniser: str | None = None, orders: tuple[int, ...] = (1,)
    ) -> Dataset:
        """The corpus as a "binary" or "ordinal" task, under its own tokeniser by default."""
        tokeniser = tokeniser or self.settings.tokeniser or self.corpus(name).tokeniser
        return self._datasets(name, task, Analyser(tokeniser, orders))

    def _load(self, name: str) -> data_prep.Corpus | NoData:
        if name == STAND_IN and self.settings.stand_in:
            from weka_compact.replication.stand_in import own_stand_in

            return own_stand_in(self.settings.stand_in)
        try:
            corpus = data_prep.load(name, progress=True)
        except data_prep.CorpusUnavailable as error:
            mirror = os.environ.get("WEKA_COMPACT_MIRROR")
            wrong = mirror and not Path(mirror).is_dir()
            self.warn(
                f"{name} is not at hand, so nothing new is run on it."
                + (f" WEKA_COMPACT_MIRROR is {mirror}, which is not a folder." if wrong else "")
            )
            return NoData(str(error))
        if not corpus.intact:
            self.warn(_failed_check(name))
        return corpus

    def _count(self, name: str, analyser: Analyser) -> tuple[Counts, float]:
        texts, started = self.corpus(name).texts, time.perf_counter()
        return analyser.count(texts), time.perf_counter() - started

    def _dataset(self, name: str, task: str, analyser: Analyser) -> Dataset:
        corpus = self.corpus(name)
        counts, seconds = self._counted(name, analyser)
        labels, classes, positive = corpus.labels, corpus.classes, corpus.positive
        if task == "binary":
            labels = positive.astype(int)
            classes = classes if len(classes) == 2 else ("negative", "positive")
        else:
            if self.settings.positive_from is not None:
                positive = labels >= self.settings.positive_from
                if positive.all() or not positive.any():
                    raise InputError(f"--positive-from must be 1 to {len(classes) - 1} for {name}.")
            if self.settings.close_gaps:
                used, labels = np.unique(labels, return_inverse=True)
                classes = tuple(classes[position] for position in used)
        other_data = corpus.stand_in if corpus.intact else _failed_check(name)
        documents = Documents(counts, labels, classes, positive)
        return Dataset(documents, corpus.test, corpus.digest, other_data, seconds)


def _failed_check(name: str) -> str:
    return f"This copy of {name} fails its digest, so no agreement is claimed. Get a fresh copy."
