"""Finding, in fixed memory, the terms of a large corpus that may be common.

A first pass adds up occurrences in buckets, each shared by many terms (a count-min sketch). A term
in a bucket with fewer than n cannot be in n documents, so the second pass need not remember it.
The sums do not depend on the order of the text, and no term that is common enough is ever lost.
"""

import math
from dataclasses import dataclass

import numpy as np

from weka_compact.parallel import ForkSafeLock
from weka_compact.text.arrays import strings
from weka_compact.text.terms import Terms
from weka_compact.text.tokens import Words

# Stands for all the terms that were left out. A tally has their sums under it.
OTHERS = Terms.of(strings([""]))

_BITS = 23
_FIRST_PAIR = np.uint64(1 << 62)
_LAYERS = np.array([4, 0xD6E8FEB86659FD93, 0xA0761D6478BD642F, 0xE7037ED1A0B428DB], np.uint64)
_ONE_LAYER_BYTES = 160_000_000  # of text
_PASSING = 30  # a layer lets about one rare term in so many through
_DISTINCT = 0.7  # of the occurrences in reviews, at least so many are their document's first
_adding = ForkSafeLock()


def _buckets(keys: np.ndarray, layer: int) -> np.ndarray:
    buckets = keys * _LAYERS[layer]
    buckets >>= np.uint64(64 - _BITS)
    return buckets.view(np.int64)


class Sketch:
    """Occurrences by layer and bucket. A corpus of more `text_bytes` gets more layers."""

    def __init__(self, orders: tuple[int, ...], text_bytes: int) -> None:
        layers = math.ceil(math.log(max(_PASSING * text_bytes / _ONE_LAYER_BYTES, 2), _PASSING))
        kind = np.uint32 if text_bytes < 2**31 else np.uint64
        self.sums = np.zeros((min(layers, len(_LAYERS)), 1 << _BITS), kind)
        self.orders, self.occurrences = orders, 0

    def add(self, words: Words) -> None:
        """Any thread may call this."""
        for order in self.orders:
            if order == 1 == len(self.sums):
                continue  # so little text has few enough words to keep them all
            keys, crossing = words.keys(order), words.crossing(order)
            for layer, totals in enumerate(self.sums):
                buckets = _buckets(keys, layer)
                buckets[crossing] = 0
                with _adding:
                    np.add.at(totals, buckets, totals.dtype.type(1))
        with _adding:
            self.occurrences += len(words.hashes) * len(self.orders)

    def __iadd__(self, other: "Sketch") -> "Sketch":
        self.sums += other.sums
        self.occurrences += other.occurrences
        return self

    @property
    def likely_pairs(self) -> int:
        """A number of (document, term) pairs that ordinary text reaches. Check it afterwards."""
        return int(_DISTINCT * self.occurrences)

    def at_least(self, documents: int) -> "Sieve":
        open_buckets = self.sums >= documents
        open_buckets[:, 0] = True  # it has the runs that cross documents too
        return Sieve(np.packbits(open_buckets, axis=1, bitorder="little"))


@dataclass(frozen=True, eq=False)
class Sieve:
    """Passes every term that is in enough documents, and few others."""

    open_bits: np.ndarray

    def passes(self, keys: np.ndarray) -> np.ndarray:
        """Whether each term does."""
        passed = self._open(keys, 0)
        for layer in range(1, len(self.open_bits)):
            so_far = passed.nonzero()[0]
            passed[so_far] = self._open(keys.take(so_far), layer)
        return passed | (keys < _FIRST_PAIR) if len(self.open_bits) == 1 else passed

    def _open(self, keys: np.ndarray, layer: int) -> np.ndarray:
        buckets = _buckets(keys, layer)
        bits = self.open_bits[layer].take(buckets >> 3)
        bits >>= buckets.astype(np.uint8) & 7
        return (bits & 1).view(bool)
