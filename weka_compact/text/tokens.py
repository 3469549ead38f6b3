"""Texts as runs of hashed words, and their n-grams."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from weka_compact.text.arrays import strings, take
from weka_compact.text.keys import (
    NEGATED,
    NEGATION,
    distinct,
    orders_of,
    ranges,
    run_keys,
    word_hashes,
)
from weka_compact.text.tokenisers import tokeniser

_NEGATORS = "not", "no", "never", "cannot", "without", "nothing", "hardly"
_ENDS_NEGATION = np.array([c < 128 and not chr(c).isalnum() for c in range(256)])
_SLOT = np.uint64(54)


@cache
def _negator_by_slot() -> np.ndarray:
    """Each negator's hash, at the place of its first bits."""
    hashes = Words.of(strings(_NEGATORS), "split").hashes
    table = np.ones(1 << (64 - int(_SLOT)), np.uint64)
    table[hashes >> _SLOT] = hashes
    return table


@dataclass(frozen=True, eq=False)
class Words:
    """Word i is `lengths[i]` bytes of `text` from `starts[i]`. Each document's first word is at
    its entry in `offsets`. With `negation`, the `negated` words are terms of their own."""

    text: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray
    offsets: np.ndarray
    hashes: np.ndarray
    negation: bool

    @classmethod
    def of(cls, texts: pa.StringArray, name: str, negation: bool = False) -> "Words":
        """Tokenise with the named tokeniser."""
        text, starts, lengths, offsets = tokeniser(name).cut(texts)
        return cls(text, starts, lengths, offsets, word_hashes(text, starts, lengths), negation)

    def keys(self, order: int, out: np.ndarray | None = None) -> np.ndarray:
        """The key of the run of `order` words from each word, even across documents."""
        keys = run_keys(self.hashes, order, out)
        if order == 1 and len(self.negated):
            keys[self.negated] ^= NEGATION >> np.uint64(2)
        return keys

    def crossing(self, order: int) -> np.ndarray:
        """The places of those runs that reach past their document; some are there twice."""
        places = (self.offsets[1:, None] - np.arange(1, order)).ravel()
        return places[places >= 0]

    @cached_property
    def negated(self) -> np.ndarray:
        """The places of the words between an English negator and the next punctuation mark."""
        if not self.negation:
            return np.zeros(0, int)
        text, initials = self.text, self.text.take(self.starts)
        slots = (self.hashes >> _SLOT).view(np.int64)
        listed = (_negator_by_slot().take(slots) == self.hashes).nonzero()[0]
        marks = (text == ord("'")).nonzero()[0]
        marks = marks[(text[marks - 1] == ord("n")) & (text[marks + 1] == ord("t"))]
        holders = self.starts.searchsorted(marks, "right") - 1
        starts = self.starts[holders]
        contracted = holders[(starts < marks) & (starts + self.lengths[holders] == marks + 2)]
        opens = np.concatenate([listed, contracted]) + 1
        if not len(opens):
            return opens
        opens.sort()
        stops = np.append(_ENDS_NEGATION.take(initials), True)
        stops[self.offsets] = True
        if len(foreign := (initials > 127).nonzero()[0]):
            stops[foreign[self._start_with_signs(foreign)]] = True
        ends = stops.nonzero()[0]
        closes = ends[ends.searchsorted(opens)]
        first = np.append(True, closes[1:] != closes[:-1])
        return ranges(opens[first], (closes - opens)[first])

    def _start_with_signs(self, places: np.ndarray) -> np.ndarray:
        leads = np.ndarray(len(self.text) - 3, "S4", self.text, strides=(1,))[self.starts[places]]
        kinds, which = np.unique(leads.view(np.uint32), return_inverse=True)
        initials = (lead.decode(errors="replace")[0] for lead in kinds.view("S4").tolist())
        return np.array([not initial.isalnum() for initial in initials])[which]

    def spell(self, places: np.ndarray, keys: np.ndarray) -> pa.StringArray:
        """The terms with those keys that start at those places."""
        orders = orders_of(keys).astype(np.intp)
        words, ends = ranges(places, orders), orders.cumsum()
        sizes = self.lengths[words] + 1  # with room for a space after all but a term's last
        sizes[ends - 1] -= 1
        text, reached = self.text.take(ranges(self.starts[words], sizes)), sizes.cumsum()
        text[np.delete(reached, ends - 1) - 1] = ord(" ")
        offsets = np.append(0, reached[ends - 1]).astype(np.int32)
        spelt = pa.StringArray.from_buffers(len(places), pa.py_buffer(offsets), pa.py_buffer(text))
        marked = (orders == 1) & (keys != run_keys(self.hashes[places], 1))
        if not marked.any():
            return spelt
        prefixes = take(strings(["", NEGATED]), marked.view(np.int8))
        return pc.binary_join_element_wise(prefixes, spelt, strings([""])[0])

    def tokens(self, order: int = 1) -> "Tokens":
        """The runs of `order` words within each document, in reading order."""
        keys = self.keys(order)
        places = np.delete(np.arange(len(keys)), self.crossing(order))
        keys, firsts, ids = distinct(keys[places])
        terms = self.spell(places[firsts], keys)
        return Tokens(ids, places.searchsorted(self.offsets).astype(np.int32), terms)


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
