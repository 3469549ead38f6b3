"""Texts as runs of hashed words, and their n-grams."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from weka_compact.text.arrays import SPACE, strings, take, to_arrow
from weka_compact.text.keys import (
    NEGATED,
    NEGATION,
    distinct,
    orders_of,
    ranges,
    run_keys,
    word_hashes,
)
from weka_compact.text.negation import negated
from weka_compact.text.terms import Register, Terms
from weka_compact.text.tokenisers import tokeniser

_PREFIXES = strings(["", NEGATED])


@dataclass(frozen=True, eq=False)
class Words:
    """Each document's first word is at its entry in `offsets`. The words at the `negated` places
    are terms of their own. `spell_words` gives the words at any places."""

    hashes: np.ndarray
    offsets: np.ndarray
    negated: np.ndarray
    spell_words: Callable[[np.ndarray], pa.StringArray]

    @classmethod
    def of(cls, texts: pa.StringArray, name: str, negation: bool = False) -> "Words":
        """Tokenise with the named tokeniser."""
        cut = tokeniser(name).cut(texts)
        hashes = word_hashes(cut.text, cut.starts, cut.lengths)
        marked = negated(cut, hashes) if negation else np.zeros(0, int)
        return cls(hashes, cut.offsets, marked, cut.spell)

    def keys(self, order: int, out: np.ndarray | None = None) -> np.ndarray:
        """The key of the run of `order` words from each word, even across documents."""
        keys = run_keys(self.hashes, order, out)
        if order == 1 and len(self.negated):
            keys[self.negated] ^= NEGATION
        return keys

    def crossing(self, order: int) -> np.ndarray:
        """The places of those runs that reach past their document; some are there twice."""
        places = (self.offsets[1:, None] - np.arange(1, order)).ravel()
        return places[places >= 0]

    def spell(self, places: np.ndarray, keys: np.ndarray) -> pa.StringArray:
        """The terms with those keys that start at those places."""
        orders = orders_of(keys).astype(np.intp)
        spelt = self.spell_words(ranges(places, orders))
        if len(spelt) > len(places):
            ends = to_arrow(np.append(0, orders.cumsum()).astype(np.int32))
            spelt = pc.binary_join(pa.ListArray.from_arrays(ends, spelt), SPACE)
        marked = (orders == 1) & (keys != self.hashes.take(places))
        if not marked.any():
            return spelt
        return pc.binary_join_element_wise(
            take(_PREFIXES, marked.view(np.int8)), spelt, _PREFIXES[0]
        )

    def packed(self, register: Register) -> "PackedWords":
        """The same words as numbers in the register, in a tenth of the memory."""
        numbers = register.table.find(self.hashes)
        new = (numbers < 0).nonzero()[0]
        keys, firsts, which = distinct(self.hashes.take(new))
        numbers[new] = register.add(Terms(keys, new.take(firsts), self)).take(which)
        small = numbers.astype(np.min_scalar_type(numbers.max(initial=0)))
        return PackedWords(register, small, self.offsets, self.negated.astype(np.int32))

    def tokens(self, order: int = 1) -> "Tokens":
        """The runs of `order` words within each document, in reading order."""
        keys = self.keys(order)
        places = np.delete(np.arange(len(keys)), self.crossing(order))
        keys, firsts, ids = distinct(keys[places])
        terms = self.spell(places[firsts], keys)
        return Tokens(ids, places.searchsorted(self.offsets).astype(np.int32), terms)


@dataclass(frozen=True, eq=False)
class PackedWords:
    register: Register
    numbers: np.ndarray
    offsets: np.ndarray
    negated: np.ndarray

    def unpacked(self) -> Words:
        words = self.register.terms()
        hashes = words.keys.take(self.numbers)
        return Words(
            hashes, self.offsets, self.negated, lambda at: words.take(self.numbers.take(at)).spelt()
        )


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
    return Words.of(texts, name).tokens()
