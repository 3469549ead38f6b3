"""Texts as runs of integer term ids, and their n-grams."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from weka_compact.text.arrays import SPACE, take, text_bytes, to_arrow, to_numpy
from weka_compact.text.tokenisers import tokeniser

NEGATED = "NOT_"
_NEGATORS = r"^(not|no|never|cannot|without|nothing|hardly|.*n't)$"


@dataclass(frozen=True)
class Tokens:
    """Document i is `terms[ids[offsets[i]:offsets[i + 1]]]`."""

    ids: np.ndarray
    offsets: np.ndarray
    terms: pa.StringArray

    def words(self) -> list[str]:
        """Every token, in order."""
        return take(self.terms, self.ids).to_pylist()


def tokenise(texts: pa.StringArray, name: str) -> Tokens:
    """Tokenise with the named tokeniser."""
    offsets, buffer = text_bytes(tokeniser(name)(texts))
    in_token = np.frombuffer(buffer, np.uint8) > ord(" ")
    first = np.append(in_token, True)
    first[1:-1] &= ~in_token[:-1]
    inner = offsets[offsets < len(in_token)]
    first[inner] = in_token[inner]
    starts = np.flatnonzero(first)
    # A token with the spaces after it needs no copy. Only the few distinct ones are then trimmed.
    padded = pa.LargeStringArray.from_buffers(len(starts) - 1, pa.py_buffer(starts), buffer)
    distinct = padded.dictionary_encode()
    trimmed = pc.ascii_rtrim_whitespace(distinct.dictionary).cast(pa.string()).dictionary_encode()
    ids = to_numpy(pc.take(trimmed.indices, distinct.indices, boundscheck=False))
    return Tokens(ids, np.searchsorted(starts, offsets).astype(np.int32), trimmed.dictionary)


def negated(words: Tokens) -> Tokens:
    """Prefix `NEGATED` to each word from an English negator to the next punctuation mark."""

    def matching(pattern: str) -> np.ndarray:
        matches = pc.match_substring_regex(words.terms, pattern)
        return to_numpy(matches.cast(pa.uint8())).view(bool)[words.ids]

    def latest(marks: np.ndarray) -> np.ndarray:
        return np.maximum.accumulate(np.where(marks, np.arange(len(marks), dtype=np.int32), -1))

    opens, closes = np.roll(matching(_NEGATORS), 1), matching(r"^[^\pL\pN]")
    closes[words.offsets[words.offsets < len(closes)]] = True  # a new document
    inside = latest(opens) > latest(closes)
    marked, variant = np.unique(words.ids[inside], return_inverse=True)
    ids = words.ids.copy()
    ids[inside] = len(words.terms) + variant
    prefixed = pc.binary_replace_slice(take(words.terms, marked), 0, 0, NEGATED)
    return Tokens(ids, words.offsets, pa.concat_arrays([words.terms, prefixed]))


def ngrams(words: Tokens, longest: int) -> list[Tokens]:
    """The 1-grams up to the `longest`-grams, whose terms are words joined by a space."""
    orders = [words]
    if longest == 1:
        return orders
    lengths = np.diff(words.offsets)
    ends = np.repeat(words.offsets[1:], lengths)
    starts = np.arange(len(words.ids), dtype=np.int32)
    size = max(len(words.terms), 1)
    for n in range(2, longest + 1):
        shorter = orders[-1]
        fits = starts + n <= ends
        starts, ends = starts[fits], ends[fits]
        pairs = shorter.ids[fits].astype(np.int64) * size + words.ids[starts + n - 1]
        encoded = to_arrow(pairs).dictionary_encode()
        head, last = np.divmod(to_numpy(encoded.dictionary), size)
        terms = pc.binary_join_element_wise(
            take(shorter.terms, head), take(words.terms, last), SPACE
        )
        offsets = np.append(0, np.cumsum(np.maximum(lengths - n + 1, 0))).astype(np.int32)
        orders.append(Tokens(to_numpy(encoded.indices), offsets, terms))
    return orders
