"""Sparse document-by-term counts, made in chunks on all cores."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from weka_compact.parallel import in_order
from weka_compact.text.arrays import strings, text_bytes
from weka_compact.text.keys import sorted_with_places
from weka_compact.text.terms import Register, Terms
from weka_compact.text.tokens import Tokens, Words

CHUNK_CHARACTERS = 1_000_000  # whose arrays stay in the processor's cache
_BLOCK_CHARACTERS = 2_000_000


@dataclass(frozen=True)
class Counts:
    """How often each of `terms` (columns) occurs in each document (rows)."""

    matrix: sp.csr_array
    terms: Terms

    def __len__(self) -> int:
        return self.matrix.shape[0]

    def rows(self, rows: np.ndarray) -> "Counts":
        """Those documents, over the same terms."""
        return Counts(self.matrix[rows], self.terms)

    def trimmed(self) -> "Counts":
        """The same counts without the terms that none of these documents holds."""
        m = self.matrix
        held = np.zeros(len(self.terms), bool)
        held[m.indices] = True
        column = np.cumsum(held, dtype=np.int32) - 1
        terms = self.terms.take(np.flatnonzero(held))
        parts = m.data, column.take(m.indices), m.indptr
        return Counts(sp.csr_array(parts, shape=(len(self), len(terms))), terms)

    def columns(self, kept: np.ndarray) -> "Counts":
        """The same documents over those of their terms."""
        return Counts(self.matrix[:, kept], self.terms.take(kept))

    def of_orders(self, orders: tuple[int, ...]) -> "Counts":
        return self.columns(np.flatnonzero(np.isin(self.terms.orders, orders)))

    def presence(self) -> sp.csr_array:
        """1 where a term occurs at all."""
        m = self.matrix
        return sp.csr_array((np.ones_like(m.data), m.indices, m.indptr), shape=m.shape)

    def over(self, terms: Terms) -> "Counts":
        """The same documents with `terms` as columns; other terms are left out."""
        return self.moved(terms.find(self.terms), terms)

    def moved(self, column: np.ndarray, terms: Terms) -> "Counts":
        """The same, given the new column of each of the present terms, or −1."""
        columns = column.take(self.matrix.indices)
        kept = (columns >= 0).nonzero()[0]
        starts = kept.searchsorted(self.matrix.indptr).astype(self.matrix.indptr.dtype)
        parts = self.matrix.data.take(kept), columns.take(kept), starts
        return Counts(sp.csr_array(parts, shape=(len(self), len(terms))), terms)


class Stack:
    """Gathers the documents of many counts, in order, over the union of their terms."""

    def __init__(self) -> None:
        self._register, self._lengths = Register(), [np.zeros(1, np.int32)]
        self._data, self._columns = np.zeros(0, np.int32), np.zeros(0, np.int32)

    def add(self, part: Counts) -> np.ndarray:
        """Returns a number for each of its terms, the same in every part."""
        m, filled, numbers = part.matrix, len(self._data), self._register.add(part.terms)
        for array in (self._data, self._columns):  # in place, so a corpus is never held twice
            array.resize(filled + m.nnz, refcheck=False)
        self._data[filled:], self._columns[filled:] = m.data, numbers.take(m.indices)
        self._lengths.append(np.diff(m.indptr))
        return numbers

    def finish(self) -> tuple[Counts, np.ndarray]:
        """The counts, with terms by ascending key, and the column that each number became."""
        (terms, positions), data, columns = self._register.result(), self._data, self._columns
        for block in np.array_split(columns, 1 + (len(columns) >> 18)):
            block[:] = positions.take(block)
        kind = np.int32 if len(data) < 2**31 else np.int64
        starts = np.concatenate(self._lengths).cumsum(dtype=kind)
        matrix = sp.csr_array((data, columns, starts), shape=(len(starts) - 1, len(terms)))
        return Counts(matrix, terms), positions


def stack(parts: Iterable[Counts]) -> Counts:
    gathered = Stack()
    for part in parts:
        gathered.add(part)
    return gathered.finish()[0]


@dataclass(frozen=True)
class Analyser:
    """What counts as a term: the n-grams, of the given orders, of a tokeniser's words.

    With `negation`, a single word between a negator and the next punctuation is a term of its own.
    """

    tokeniser: str = "unicode"
    orders: tuple[int, ...] = (1,)
    negation: bool = False

    def words(self, texts: pa.StringArray) -> Words:
        return Words.of(texts, self.tokeniser, self.negation)

    def tokens(self, texts: pa.StringArray) -> list[Tokens]:
        """The texts' terms in reading order, for each order of n-gram."""
        words = self.words(texts)
        return [words.tokens(order) for order in self.orders]

    def count_chunk(self, texts: pa.StringArray) -> Counts:
        """Count about a megabyte of text on this thread."""
        words, size = self.words(texts), len(texts)
        documents = np.arange(size, dtype=np.int32).repeat(words.offsets[1:] - words.offsets[:-1])
        by_order = [_count(words, order, documents) for order in sorted(self.orders)]
        keys, places, holders, rows, data = map(np.concatenate, zip(*by_order, strict=True))
        starts = np.zeros(len(keys) + 1, np.int32)
        holders.cumsum(out=starts[1:])
        by_term = sp.csc_array((data, rows, starts), shape=(size, len(keys)))
        return Counts(by_term.tocsr(), Terms(keys, places, words))

    def count(self, texts: Sequence[str]) -> Counts:
        """Count any amount of text."""
        pieces = list(chunks(texts))
        if len(pieces) == 1:
            return self.count_chunk(pieces[0])
        return stack(in_order(self.count_chunk, pieces))

    def count_as_read(self, texts: Sequence[str]) -> Counts:
        """The same, with a row's cells in the order in which their terms first came in a block.

        A sum of weights over a row depends on that order in its last bit, and an SMO that learns
        from such sums can change its answers with that bit. This order is the one that the
        adaptation results were made with.
        """

        def count(block: pa.StringArray) -> Counts:
            counts = self.count_chunk(block)
            counts = counts.columns(np.lexsort((counts.terms.places, counts.terms.orders)))
            counts.matrix.sort_indices()
            return counts

        return stack(in_order(count, chunks(texts, _BLOCK_CHARACTERS)))


def chunks(texts: Sequence[str], characters: int | None = None) -> Iterator[pa.StringArray]:
    """The texts in pieces of about so many characters; always at least one piece."""
    start = size = 0
    for end, text in enumerate(texts):
        if size >= (characters or CHUNK_CHARACTERS):
            yield strings(texts[start:end])
            start, size = end, 0
        size += len(text)
    yield strings(texts[start:])


def in_chunks(texts: pa.StringArray) -> Iterator[pa.StringArray]:
    """The same for an Arrow array, without a copy."""
    offsets, _ = text_bytes(texts)
    pieces = max(round(offsets[-1] / CHUNK_CHARACTERS), 1)
    inner = offsets.searchsorted(np.arange(1, pieces) * (int(offsets[-1]) // pieces))
    cuts = [0, *sorted(set(inner.tolist()) - {0, len(texts)}), len(texts)]
    return (texts[start:end] for start, end in pairwise(cuts))


def _count(words: Words, order: int, documents: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each term's key, place and number of documents; then those documents, and its counts in them.

    A stable sort brings each term together, and within it each document.
    """
    keys, last = words.keys(order), ~np.uint64(0)
    if order > 1 and len(words.offsets) > 2:
        keys[words.crossing(order)] = last
    keys, places = sorted_with_places(keys)
    size = keys.searchsorted(last)
    keys, rows = keys[:size], documents.take(places[:size])
    new_term = np.ones(size + 1, bool)
    np.not_equal(keys[1:], keys[:-1], out=new_term[1:-1])
    new_cell = new_term.copy()
    new_cell[1:-1] |= rows[1:] != rows[:-1]
    cells = new_cell.nonzero()[0]
    terms = new_term.take(cells).nonzero()[0]
    firsts = cells.take(terms[:-1])
    holders, counts = (
        np.subtract(ends[1:], ends[:-1], dtype=np.int32, casting="unsafe")
        for ends in (terms, cells)
    )
    return keys.take(firsts), places.take(firsts), holders, rows.take(cells[:-1]), counts
