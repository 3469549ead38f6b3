"""The thesis's compact features (section 3.1): the share of a document's words in each bin."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from weka_compact import defaults
from weka_compact.errors import InputError
from weka_compact.features.base import Features, RareWords, Scored, sum_by_group
from weka_compact.features.scores import score
from weka_compact.text.counts import Counts
from weka_compact.text.documents import Documents
from weka_compact.text.terms import Terms

MAX_BINS = 10_000


@dataclass(frozen=True)
class Lexicon(Scored):
    """Scored words, each with its bin and the counts behind its score."""

    terms: pa.StringArray
    scores: np.ndarray
    bins: np.ndarray
    edges: np.ndarray
    positive: np.ndarray
    negative: np.ndarray
    documents: np.ndarray

    def names(self) -> list[str]:
        digits = max(2, len(str(len(self.edges))))
        edges = [f"{edge:z.{digits}f}" for edge in self.edges]
        return [f"{edges[i]} to {edges[i + 1]}" for i in range(len(edges) - 1)]

    def columns(self, classes: Sequence[str]) -> dict[str, np.ndarray]:
        return {
            "score": self.scores,
            "bin": self.bins + 1,
            "positive": self.positive,
            "negative": self.negative,
            "documents": self.documents,
        }

    def leanings(self, predicted: int) -> tuple[np.ndarray, np.ndarray]:
        # A word is neutral where the average word stands, which imbalance moves from the middle.
        neutral = np.average(self.scores, weights=self.positive + self.negative)
        room = np.where(self.scores > neutral, 1 - neutral, neutral - self.edges[0])
        return self.scores, (self.scores - neutral) / np.maximum(room, 1e-9)

    def histogram(self, counts: Counts) -> np.ndarray:
        """How many of each document's words fall in each bin."""
        size = len(self.edges) - 1
        bin_of = self.bins
        if counts.terms is not self.index:  # unscored words get one more bin
            bin_of = np.append(bin_of, np.int32(size)).take(self.index.find(counts.terms))
        m = counts.matrix
        binned = sp.csr_array(
            (m.data, bin_of.take(m.indices), m.indptr), shape=(len(counts), size + 1)
        )
        return binned.toarray()[:, :size]

    def transform(self, counts: Counts) -> np.ndarray:
        """Each bin's share of the scored words; all zeros for a document that has none."""
        histogram = self.histogram(counts)
        return histogram / np.maximum(histogram.sum(axis=1, keepdims=True), 1)


@dataclass(frozen=True)
class Compact(Features):
    """Score words by the named `score`, and count them in `bins` bins of equal width."""

    score: str = defaults.SCORE
    bins: int = defaults.BINS
    rare: RareWords = field(default_factory=RareWords)

    def __post_init__(self) -> None:
        score(self.score)
        if not 1 <= self.bins <= MAX_BINS:
            raise InputError(f"--bins must be from 1 to {MAX_BINS:,}, not {self.bins}.")

    def width(self, classes: int, ordered: bool) -> int:
        return self.bins

    def tally(self, data: Documents) -> np.ndarray:
        """Rows: occurrences in negative documents, in positive ones, and documents."""
        matrix = data.counts.matrix
        sides = sum_by_group(matrix, data.positive.astype(int), 2)
        return np.vstack([sides, np.bincount(matrix.indices, minlength=matrix.shape[1])])

    def encoder(self, terms: Terms, tally: np.ndarray) -> Lexicon:
        kept = self.rare.keep(terms, tally[0] + tally[1], tally[2])
        return self.lexicon(terms.take(kept).spelt(), tally[:, kept], tally[:2].sum(axis=1))

    def lexicon(self, terms: pa.StringArray, tally: np.ndarray, totals: np.ndarray) -> Lexicon:
        """Score all these terms, given the (negative, positive) totals of tokens."""
        negative, positive, documents = tally
        scorer = score(self.score)
        return Lexicon(
            terms,
            scorer.values(positive, negative, totals),
            scorer.bins(positive, negative, totals, self.bins),
            np.linspace(scorer.lowest, 1, self.bins + 1),
            positive,
            negative,
            documents,
        )


@dataclass(frozen=True)
class Unrepeated(Compact):
    """Compact features without the words that repeat within their documents (section 7.2.2)."""

    most_per_document: float = 2.0

    def encoder(self, terms: Terms, tally: np.ndarray) -> Lexicon:
        once = tally[0] + tally[1] < self.most_per_document * tally[2]
        kept = self.rare.keep(terms, tally[0] + tally[1], tally[2] * once)
        return self.lexicon(terms.take(kept).spelt(), tally[:, kept], tally[:2].sum(axis=1))
