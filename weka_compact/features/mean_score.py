"""One feature, a document's mean word score, for the simple threshold of section 7.2.1."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from weka_compact.features.base import Encoder, Features
from weka_compact.features.compact import Compact
from weka_compact.text.counts import Counts
from weka_compact.text.documents import Documents
from weka_compact.text.terms import Terms


@dataclass(frozen=True)
class Averaged(Encoder):
    """A document with no scored word gets the `neutral` score."""

    terms: pa.StringArray
    scores: np.ndarray
    neutral: float

    def names(self) -> list[str]:
        return ["mean score"]

    def transform(self, counts: Counts) -> np.ndarray:
        matrix = counts.over(self.index).matrix
        leanings = matrix @ (self.scores - self.neutral)
        return (self.neutral + leanings / np.maximum(matrix.sum(axis=1), 1))[:, None]


@dataclass(frozen=True)
class MeanScore(Features):
    scoring: Compact

    def tally(self, data: Documents) -> np.ndarray:
        return self.scoring.tally(data)

    def encoder(self, terms: Terms, tally: np.ndarray) -> Averaged:
        lexicon = self.scoring.encoder(terms, tally)
        neutral = np.average(lexicon.scores, weights=lexicon.positive + lexicon.negative)
        return Averaged(lexicon.terms, lexicon.scores, float(neutral))
