"""Finding, in fixed memory, the terms of a large corpus that may be common.

A first pass adds up occurrences in buckets, each shared by many terms (a count-min sketch). A term
in a bucket with fewer than n cannot be in n documents, so the second pass need not remember it.
The sums do not depend on the order of the text, and no term that is common enough is ever lost.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from weka_compact.parallel import in_order
from weka_compact.text.arrays import strings, take
from weka_compact.text.counts import Analyser, Counts
from weka_compact.text.terms import Terms

# Stands for all the terms that were left out. A document's count of it is how many it had.
OTHERS = Terms.of(strings([""]))
SMALL_BYTES = 16_000_000  # of text, all of whose terms fit in memory

_BITS = 23
_LAYERS = np.array([4, 0xD6E8FEB86659FD93, 0xA0761D6478BD642F, 0xE7037ED1A0B428DB], np.uint64)
_PASSING = 30  # a layer lets about one rare term in so many through
_DISTINCT = 0.7  # of the occurrences in reviews, at least so many are their document's first


def _buckets(keys: np.ndarray, layer: int) -> np.ndarray:
    buckets = keys * _LAYERS[layer]
    buckets >>= np.uint64(64 - _BITS)
    return buckets.view(np.int64)


@dataclass(frozen=True, eq=False)
class Sketch:
    """Occurrences by layer and bucket. Those of several files add up."""

    sums: np.ndarray

    @classmethod
    def of(
        cls,
        chunks: Iterable[pa.StringArray],
        analyser: Analyser,
        text_bytes: int,
        threads: int | None = None,
    ) -> "Sketch":
        """`text_bytes` is the size of the whole corpus; a larger one gets more layers."""
        layers = math.ceil(math.log(max(3 * text_bytes / SMALL_BYTES, 2), _PASSING))
        kind = np.uint32 if text_bytes < 2**31 else np.uint64
        sums = np.zeros((min(layers, len(_LAYERS)), 1 << _BITS), kind)

        def buckets(texts: pa.StringArray) -> list[tuple[int, np.ndarray]]:
            words = analyser.words(texts)
            runs = [words.keys(order) for order in analyser.orders]
            for keys, order in zip(runs, analyser.orders, strict=True):
                keys[words.crossing(order)] = 0
            return [(layer, _buckets(keys, layer)) for keys in runs for layer in range(len(sums))]

        for found in in_order(buckets, chunks, threads):
            for layer, places in found:
                np.add.at(sums[layer], places, kind(1))
        sums[:, 0] = 0  # it has the runs that cross documents, whose number depends on the chunks
        return cls(sums)

    def __add__(self, other: "Sketch") -> "Sketch":
        return Sketch(self.sums + other.sums)

    @property
    def likely_pairs(self) -> int:
        """A number of (document, term) pairs that ordinary text reaches. Check it afterwards."""
        return int(_DISTINCT * self.sums[0].sum(dtype=np.uint64))

    def at_least(self, documents: int) -> "Sieve":
        open_buckets = self.sums >= documents
        open_buckets[:, 0] = True
        return Sieve(open_buckets)


@dataclass(frozen=True, eq=False)
class Sieve:
    """Passes every term that is in enough documents, and few others."""

    open_buckets: np.ndarray

    def passes(self, terms: Terms) -> np.ndarray:
        """The positions of the terms that pass."""
        kept = self.open_buckets[0].take(_buckets(terms.keys, 0)).nonzero()[0]
        for layer in range(1, len(self.open_buckets)):
            kept = kept[self.open_buckets[layer].take(_buckets(terms.keys[kept], layer))]
        return kept


def sifted(counts: Counts, kept: np.ndarray) -> Counts:
    """The counts of those terms, after a first column for `OTHERS`."""
    column = np.full(len(counts.terms), -1, np.int32)
    column[kept] = np.arange(1, len(kept) + 1)
    terms = counts.terms.take(kept)
    places = np.arange(-1, len(kept), dtype=np.int32)
    terms = Terms(np.append(OTHERS.keys, terms.keys), places, _AfterOthers(terms))
    left = counts.moved(column, terms).matrix
    others = np.diff(counts.matrix.indptr) - np.diff(left.indptr)
    rows = others.nonzero()[0]
    at, added = left.indptr[rows], np.append(0, others > 0).cumsum(dtype=left.indptr.dtype)
    parts = np.insert(left.data, at, others[rows]), np.insert(left.indices, at, 0)
    return Counts(sp.csr_array((*parts, left.indptr + added), shape=left.shape), terms)


def is_sifted(counts: Counts) -> bool:
    """Whether the first column, and so a row's first cell, stands for the terms left out."""
    return len(counts.terms) > 0 and counts.terms.keys[0] == OTHERS.keys[0]


def distinct_terms(counts: Counts) -> np.ndarray:
    """How many each document has, with those that were left out."""
    m = counts.matrix
    distinct = m.indptr[1:] - m.indptr[:-1]
    if is_sifted(counts):
        rows = distinct.nonzero()[0]
        rows = rows[m.indices[m.indptr[rows]] == 0]
        distinct[rows] += m.data[m.indptr[rows]] - 1
    return distinct


def sifted_tally(tally: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """The same for a tally, in which `OTHERS` has the sums of the terms that it stands for."""
    left = np.zeros((len(tally), 1 + len(kept)), tally.dtype)
    for row, whole in zip(left, tally, strict=True):
        row[1:] = whole[kept]
        row[0] = whole.sum() - row.sum()
    return left


@dataclass(frozen=True, eq=False)
class _AfterOthers:
    terms: Terms

    def spell(self, places: np.ndarray, keys: np.ndarray) -> pa.StringArray:
        real = places >= 0
        spelt = pa.concat_arrays([OTHERS.spelt(), self.terms.take(places[real]).spelt()])
        return take(spelt, real.cumsum() * real)
