"""Sparse document-by-term counts, made in chunks on all cores."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from weka_compact.parallel import in_order
from weka_compact.text.arrays import strings, take, to_numpy, where
from weka_compact.text.tokens import Tokens, negated, ngrams, tokenise

CHUNK_CHARACTERS = 2_000_000


@dataclass(frozen=True)
class Counts:
    """How often each of `terms` (columns) occurs in each document (rows)."""

    matrix: sp.csr_array
    terms: pa.StringArray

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
        terms = take(self.terms, np.flatnonzero(held))
        parts = m.data, column[m.indices], m.indptr
        return Counts(sp.csr_array(parts, shape=(len(self), len(terms))), terms)

    def columns(self, kept: np.ndarray) -> "Counts":
        """The same documents over those of their terms."""
        return Counts(self.matrix[:, kept], take(self.terms, kept))

    def of_orders(self, orders: tuple[int, ...]) -> "Counts":
        return self.columns(np.flatnonzero(np.isin(term_orders(self.terms), orders)))

    def presence(self) -> sp.csr_array:
        """1 where a term occurs at all."""
        m = self.matrix
        return sp.csr_array((np.ones_like(m.data), m.indices, m.indptr), shape=m.shape)

    def over(self, terms: pa.StringArray) -> "Counts":
        """The same documents with `terms` as columns; other terms are left out."""
        theirs, ours = common_terms(terms, self.terms)
        column = np.full(len(self.terms), -1, np.int32)
        column[ours] = theirs
        columns = column[self.matrix.indices]
        kept = np.flatnonzero(columns >= 0)
        starts = np.searchsorted(kept, self.matrix.indptr).astype(self.matrix.indptr.dtype)
        parts = self.matrix.data[kept], columns[kept], starts
        return Counts(sp.csr_array(parts, shape=(len(self), len(terms))), terms)


def term_orders(terms: pa.StringArray) -> np.ndarray:
    """The number of words in each term. They are joined by a space, so no order is stored."""
    return to_numpy(pc.count_substring(terms, " ")) + 1


def common_terms(a: pa.StringArray, b: pa.StringArray) -> tuple[np.ndarray, np.ndarray]:
    """The positions in `a` and in `b` of the terms that both hold."""
    if len(a) < len(b):  # the shorter list is the one to hash
        return common_terms(b, a)[::-1]
    found = pc.index_in(a, value_set=b)
    return where(found.is_valid()), to_numpy(found.drop_null())


def merge_terms(lists: Sequence[pa.StringArray]) -> tuple[pa.StringArray, list[np.ndarray]]:
    """The union of term lists, and where each list's terms stand in it."""
    encoded = pa.concat_arrays(list(lists)).dictionary_encode()
    ends = np.cumsum([len(terms) for terms in lists])
    return encoded.dictionary, np.split(to_numpy(encoded.indices), ends[:-1])


def stack(parts: Sequence[Counts]) -> Counts:
    """The documents of all parts, in order, over the union of their terms."""
    terms, positions = merge_terms([part.terms for part in parts])
    matrices = [
        sp.csr_array((m.data, position[m.indices], m.indptr), shape=(m.shape[0], len(terms)))
        for m, position in zip((part.matrix for part in parts), positions, strict=True)
    ]
    return Counts(sp.vstack(matrices, format="csr"), terms)


@dataclass(frozen=True)
class Analyser:
    """What counts as a term: the n-grams, of the given orders, of a tokeniser's words.

    With `negation`, a single word between a negator and the next punctuation is a term of its own.
    """

    tokeniser: str = "unicode"
    orders: tuple[int, ...] = (1,)
    negation: bool = False

    def tokens(self, texts: pa.StringArray) -> list[Tokens]:
        """The texts' terms in reading order, for each order of n-gram."""
        grams = ngrams(tokenise(texts, self.tokeniser), max(self.orders))
        if self.negation:
            grams[0] = negated(grams[0])
        return [grams[n - 1] for n in self.orders]

    def count_chunk(self, texts: pa.StringArray) -> Counts:
        """Count a few megabytes of text on this thread."""
        orders = self.tokens(texts)
        matrices = [_count(tokens) for tokens in orders]
        matrix = matrices[0] if len(orders) == 1 else sp.hstack(matrices, format="csr")
        return Counts(matrix, pa.concat_arrays([tokens.terms for tokens in orders]))

    def count(self, texts: Sequence[str]) -> Counts:
        """Count any amount of text."""
        return stack(list(in_order(self.count_chunk, chunks(texts))))


def chunks(texts: Sequence[str]) -> Iterator[pa.StringArray]:
    """The texts in pieces of about `CHUNK_CHARACTERS`; always at least one piece."""
    start = size = 0
    for end, text in enumerate(texts):
        if size >= CHUNK_CHARACTERS:
            yield strings(texts[start:end])
            start, size = end, 0
        size += len(text)
    yield strings(texts[start:])


def _count(tokens: Tokens) -> sp.csr_array:
    shape = len(tokens.offsets) - 1, len(tokens.terms)
    ones = np.ones(len(tokens.ids), np.int32)
    # Transposing is a counting sort, which brings repeats together faster than sorting each row.
    by_term = sp.csr_array((ones, tokens.ids, tokens.offsets), shape=shape).tocsc()
    by_term.sum_duplicates()
    return by_term.tocsr()
