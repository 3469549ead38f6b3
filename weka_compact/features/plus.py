"""The plus preset's features: leave-one-out scores of words and phrases, summed and binned.

A document counts once for each distinct term, with weight w = 1/√(its distinct terms), towards a
target t in [0, 1]: its position on the scale, or for unordered classes one indicator per class.
With W = Σw and A = Σwt over the documents that hold a term, and π the mean of t over all terms,

    score = ln((A/π + m) / ((W − A)/(1 − π) + m)),

which is 0 for a term that says nothing. m is the smoothing. `docs/plus.md` has the ablation.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from weka_compact.errors import InputError
from weka_compact.features.base import Features, Scored
from weka_compact.text.arrays import take
from weka_compact.text.counts import Counts, term_orders
from weka_compact.text.documents import Documents

ORDERS = ("words", "pairs", "triples")
MAX_TERMS = 1_000_000
REACH = 2.5  # the outermost bins' centres
# Weights and features are whole multiples of 1/_UNIT, so that sums are exact in any order: a fold
# by subtraction is then untouched by its test labels, and no result depends on chunk boundaries.
_UNIT = 2**20
_CELLS_AT_ONCE = 250_000


def _targets(data: Documents) -> np.ndarray:
    classes = len(data.classes)
    if data.ordered or classes == 2:
        return data.labels[:, None] / (classes - 1)
    return np.eye(classes)[data.labels]


def _orders(terms: pa.StringArray) -> np.ndarray:
    return term_orders(terms).clip(max=len(ORDERS)) - 1


def _bins(targets: int) -> int:
    """Unordered classes get a histogram each, so those are smaller."""
    return 11 if targets == 1 else 5


@dataclass(frozen=True)
class Plus(Features):
    """`smoothing` is in documents of average weight, and w is (distinct terms) ** -length_power."""

    smoothing: float = 4.0
    length_power: float = 0.5

    def width(self, classes: int, ordered: bool) -> int:
        targets = 1 if ordered or classes == 2 else classes
        return targets * (2 * len(ORDERS) + _bins(targets))

    def weights(self, counts: Counts) -> np.ndarray:
        return np.maximum(np.diff(counts.matrix.indptr), 1) ** -float(self.length_power)

    def shares(self, data: Documents) -> np.ndarray:
        """What each document adds to each of its terms: 1, w, and wt for each target."""
        w = np.rint(_UNIT * self.weights(data.counts))[:, None]
        return np.hstack([np.ones_like(w), w, np.rint(w * _targets(data))]).astype(np.int64)

    def tally(self, data: Documents) -> np.ndarray:
        """Rows: documents, W, and A for each target."""
        return (data.counts.presence().T @ self.shares(data)).T

    def encoder(self, terms: pa.StringArray, tally: np.ndarray) -> "PlusLexicon":
        documents, weight, *towards = tally.sum(axis=1)
        if not documents:
            raise InputError("The training documents hold no words. Check --text.")
        # A triple seen once earns nothing. Past MAX_TERMS, the rarest terms of any order go.
        evidence = tally[0] - (_orders(terms) == 2) * (tally[0] == 1)
        with_at_least = np.append(np.bincount(evidence)[::-1].cumsum()[::-1], 0)
        least = 1 + int(np.argmax(with_at_least[1:] <= MAX_TERMS))
        kept = np.flatnonzero(evidence >= least)
        return PlusLexicon(
            self,
            take(terms, kept),
            np.ascontiguousarray(tally[:, kept]),
            (np.array(towards) / weight).clip(1e-6, 1 - 1e-6),
            float(self.smoothing * weight / documents),
            (least, least, max(least, 2)),
        )


@dataclass(frozen=True, eq=False)
class PlusLexicon(Scored):
    """A term of each order is scored if it is in at least `least_documents` other documents."""

    settings: Plus
    terms: pa.StringArray
    tally: np.ndarray
    priors: np.ndarray
    smoothing: float
    least_documents: tuple[int, ...]

    @cached_property
    def _order_of(self) -> np.ndarray:
        return _orders(self.terms)

    @cached_property
    def _scores(self) -> np.ndarray:
        return self._score(self.tally)

    def _score(self, tally: np.ndarray) -> np.ndarray:
        weight, towards, priors, m = tally[1], tally[2:], self.priors[:, None], self.smoothing
        return np.log((towards / priors + m) / ((weight - towards) / (1 - priors) + m))

    def names(self) -> list[str]:
        centres = np.linspace(-REACH, REACH, _bins(len(self.priors)))
        block = [f"{kind} of {order}" for kind in ("lean", "strong lean") for order in ORDERS]
        block += [f"scores near {centre:+.2f}" for centre in centres]
        if len(self.priors) == 1:
            return block
        return [f"class {k + 1}: {name}" for k in range(len(self.priors)) for name in block]

    def columns(self, classes: Sequence[str]) -> dict[str, np.ndarray]:
        names = ["score"] if len(self.priors) == 1 else [f"score_{name}" for name in classes]
        return {**dict(zip(names, self._scores, strict=True)), "documents": self.tally[0]}

    def leanings(self, predicted: int) -> tuple[np.ndarray, np.ndarray]:
        scores = self._scores[predicted if len(self.priors) > 1 else 0]
        return scores, (scores / REACH).clip(-1, 1)

    def transform(self, counts: Counts) -> np.ndarray:
        return self._rows(counts, None)

    def transform_tallied(self, data: Documents) -> np.ndarray:
        """Each document's own counts come out first, so that it looks as a new one would."""
        return self._rows(data.counts, self.settings.shares(data))

    def _rows(self, counts: Counts, own: np.ndarray | None) -> np.ndarray:
        matrix = counts.over(self.terms).matrix
        step = max(1, _CELLS_AT_ONCE * len(counts) // max(matrix.nnz * len(self.priors), 1))
        blocks = []
        for start in range(0, max(len(counts), 1), step):
            ends = matrix.indptr[start : start + step + 1]
            size, terms = len(ends) - 1, matrix.indices[ends[0] : ends[-1]]
            rows, orders = np.repeat(np.arange(size), np.diff(ends)), self._order_of[terms]
            if own is None:
                scores = self._scores[:, terms]
            else:
                others = self.tally[0, terms] - 1
                kept = np.flatnonzero(others >= np.array(self.least_documents)[orders])
                rows, orders = rows[kept], orders[kept]
                scores = self._score(self.tally.take(terms[kept], 1) - own.T.take(start + rows, 1))
            bins = _bins(len(scores))
            blocks.append(np.hstack([_sums(rows, size, orders, s, bins) for s in scores]))
        return np.vstack(blocks) * self.settings.weights(counts)[:, None]


def _sums(
    rows: np.ndarray, size: int, orders: np.ndarray, scores: np.ndarray, bins: int
) -> np.ndarray:
    """Per row: Σs and Σs·|s| for each order, then bins that share each score between the two
    centres on either side of it."""

    def add(columns: np.ndarray, width: int, values: np.ndarray) -> np.ndarray:
        sums = np.bincount(rows * width + columns, np.rint(values * _UNIT), size * width)
        return sums.reshape(size, width) / _UNIT

    place = ((scores + REACH) * ((bins - 1) / (2 * REACH))).clip(0, bins - 1)
    lower = np.minimum(place.astype(np.int32), bins - 2)
    upper_share = place - lower
    return np.hstack(
        [
            add(orders, len(ORDERS), scores),
            add(orders, len(ORDERS), scores * np.abs(scores)),
            add(lower, bins, 1 - upper_share) + add(lower + 1, bins, upper_share),
        ]
    )
