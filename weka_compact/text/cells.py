"""From a chunk's words to the cells of its document-by-term matrix."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from weka_compact.text.keys import distinct
from weka_compact.text.terms import Terms
from weka_compact.text.tokens import Words


@dataclass(frozen=True, eq=False)
class Runs:
    """For each order in turn, the key of the run that starts at each word.

    `documents` has each word's, and the `crossing` runs reach past the end of theirs.
    """

    words: Words
    keys: np.ndarray
    documents: np.ndarray
    crossing: np.ndarray

    @classmethod
    def of(cls, words: Words, orders: tuple[int, ...]) -> "Runs":
        size, lengths = len(words.hashes), words.offsets[1:] - words.offsets[:-1]
        keys, crossing = np.zeros((len(orders), size), np.uint64), []
        for row, order in enumerate(sorted(orders)):
            words.keys(order, keys[row])
            crossing.append(words.crossing(order) + row * size)
        documents = np.arange(len(lengths), dtype=np.uint32).repeat(lengths)
        return cls(words, keys.ravel(), documents, np.concatenate(crossing))

    def __len__(self) -> int:
        return len(self.words.offsets) - 1

    def spell(self, places: np.ndarray, keys: np.ndarray) -> pa.StringArray:
        return self.words.spell(places % max(len(self.documents), 1), keys)

    def unnumbered(self, numbers: np.ndarray) -> np.ndarray:
        """The places of the runs, within documents, whose number is −1."""
        wanting = numbers < 0
        wanting[self.crossing] = False
        return wanting.nonzero()[0]

    def number(self, places: np.ndarray, numbers: np.ndarray) -> Terms:
        """The terms at those places, whose positions are put in `numbers`."""
        keys, firsts, numbers[places] = distinct(self.keys.take(places))
        return Terms(keys, places.take(firsts), self)

    def how_many(self, places: np.ndarray) -> np.ndarray:
        """For each document, its terms at those places, and their occurrences."""
        bits = np.uint64(len(self).bit_length())
        cells = self.keys.take(places) >> bits
        cells |= self.documents.take(places, mode="wrap").astype(np.uint64) << (64 - bits)
        cells.sort()
        ends = cells.searchsorted(np.arange(len(self) + 1, dtype=np.uint64) << (64 - bits))
        repeats = (cells[1:] == cells[:-1]).nonzero()[0].searchsorted(ends)
        totals = np.array([ends - repeats, ends]).T
        return totals[1:] - totals[:-1]

    def matrix(self, numbers: np.ndarray, terms: int) -> sp.csr_array:
        """The counts of the runs' numbers, which are used up. −1 is left out."""
        bits = terms.bit_length()
        kind: Any = np.uint32 if bits + len(self).bit_length() <= 32 else np.uint64
        signed = np.int32 if kind is np.uint32 else np.int64
        numbers[self.crossing] = -1
        cells = numbers.astype(signed, copy=False).view(kind)
        if len(cells):  # −1 is all ones, and so sorts last
            by_order = cells.reshape(-1, len(self.documents))
            by_order |= self.documents.astype(kind, copy=False) << kind(bits)
        cells.sort()
        cells = cells[: cells.searchsorted(~kind(0))]
        new = np.ones(len(cells) + 1, bool)
        np.not_equal(cells[1:], cells[:-1], out=new[1:-1])
        firsts = new.nonzero()[0]
        data = np.subtract(firsts[1:], firsts[:-1], dtype=np.int32, casting="unsafe")
        cells = cells.take(firsts[:-1])
        starts = cells.searchsorted(np.arange(len(self) + 1, dtype=kind) << kind(bits))
        cells &= kind((1 << bits) - 1)
        parts = data, cells.view(signed).astype(np.int32, copy=False), starts.astype(np.int32)
        return sp.csr_array(parts, shape=(len(self), terms))
