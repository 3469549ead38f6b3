"""Bag-of-words features: the presence of each word of a vocabulary."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from weka_compact.features.base import Encoder, Features, RareWords, sum_by_group
from weka_compact.features.compact import Compact
from weka_compact.features.selection import RANKINGS, best
from weka_compact.text.arrays import strings, take
from weka_compact.text.counts import Counts
from weka_compact.text.documents import Documents
from weka_compact.text.terms import Terms


@dataclass(frozen=True)
class Vocabulary(Encoder):
    """One column per term: 1 where it occurs, or else how often it does."""

    terms: pa.StringArray
    presence: bool = True

    def names(self) -> list[str]:
        return self.terms.to_pylist()

    def transform(self, counts: Counts) -> sp.csr_array:
        counts = counts.over(self.index)
        return counts.presence() if self.presence else counts.matrix


@dataclass(frozen=True)
class BagOfWords(Features):
    """Every word that passes the rare-word rule, or the `top` of them by a ranking."""

    rare: RareWords = field(default_factory=RareWords)
    ranking: str | None = None
    top: int | None = None
    presence: bool = True

    def tally(self, data: Documents) -> np.ndarray:
        """Rows: occurrences, then for each class the documents with the term, then without it."""
        classes = len(data.classes)
        present = sum_by_group(data.counts.presence(), data.labels, classes)
        absent = np.bincount(data.labels, minlength=classes)[:, None] - present
        return np.vstack([data.counts.matrix.sum(axis=0), present, absent])

    def encoder(self, terms: Terms, tally: np.ndarray) -> Vocabulary:
        present, absent = np.split(tally[1:], 2)
        kept = self.rare.keep(terms, tally[0], present.sum(axis=0))
        if self.ranking and self.top:
            sizes = present[:, 0] + absent[:, 0]
            kept = kept[best(RANKINGS[self.ranking](present[:, kept], sizes), self.top)]
        return Vocabulary(terms.take(kept).spelt(), self.presence)


@dataclass(frozen=True)
class PolarWords(Features):
    """The most negative and the most positive quarter of the scored words (section 4.4)."""

    scoring: Compact = field(default_factory=Compact)

    def tally(self, data: Documents) -> np.ndarray:
        return self.scoring.tally(data)

    def encoder(self, terms: Terms, tally: np.ndarray) -> Vocabulary:
        lexicon = self.scoring.encoder(terms, tally)
        quarter = max(len(lexicon.terms) // 4, 1)
        kept = np.union1d(best(lexicon.scores, quarter), best(-lexicon.scores, quarter))
        return Vocabulary(take(lexicon.terms, kept))


@dataclass(frozen=True)
class NoWords(Features):
    """No features at all, for the majority baseline."""

    def tally(self, data: Documents) -> np.ndarray:
        return np.zeros((0, len(data.counts.terms)), np.int64)

    def encoder(self, terms: Terms, tally: np.ndarray) -> Vocabulary:
        return Vocabulary(strings([]))
