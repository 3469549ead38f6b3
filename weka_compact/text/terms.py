"""Lists of terms. They are matched by their keys, and spelt only when someone asks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np
import pyarrow as pa

from weka_compact.text.arrays import strings, take, text_bytes
from weka_compact.text.keys import (
    PADDING,
    mixed,
    orders_of,
    run_keys,
    sorted_with_places,
    spelling_keys,
    word_hashes,
)

_WORTH_A_TABLE = 20_000  # keys to look up


class Speller(Protocol):
    def spell(self, places: np.ndarray, keys: np.ndarray) -> pa.StringArray:
        """The terms at those places, which have those keys."""


@dataclass(frozen=True, eq=False)
class _Listed:
    spellings: pa.StringArray

    def spell(self, places: np.ndarray, keys: np.ndarray) -> pa.StringArray:
        return take(self.spellings, places)


@dataclass(frozen=True, eq=False)
class Terms:
    """Distinct terms. Each has a key, and a place at which the `speller` can spell it."""

    keys: np.ndarray
    places: np.ndarray
    speller: Speller

    @classmethod
    def of(cls, spellings: pa.StringArray, keys: np.ndarray | None = None) -> "Terms":
        if keys is None:
            offsets, text = text_bytes(spellings)
            keys = spelling_keys(offsets, text.to_pybytes())
        return cls(keys, np.arange(len(keys), dtype=np.int32), _Listed(spellings))

    def __len__(self) -> int:
        return len(self.keys)

    def __reduce__(self) -> tuple[Any, ...]:
        return Terms.of, (self.spelt(), self.keys)

    @property
    def orders(self) -> np.ndarray:
        """The number of words in each term."""
        return orders_of(self.keys)

    def take(self, positions: np.ndarray) -> "Terms":
        return Terms(self.keys.take(positions), self.places.take(positions), self.speller)

    def spelt(self) -> pa.StringArray:
        """A phrase's words have a space between them."""
        return self.speller.spell(self.places, self.keys)

    def detached(self) -> "Terms":
        """The same terms, without a hold on the text that they came from."""
        return Terms.of(self.spelt(), self.keys)

    def find(self, others: "Terms") -> np.ndarray:
        """The position of each of the others among these, or −1."""
        return self._finder.find(others.keys)

    @cached_property
    def _finder(self) -> "_Finder":
        return _Finder(*sorted_with_places(self.keys))


class _Finder:
    """Ascending keys, each with a number."""

    def __init__(self, keys: np.ndarray, numbers: np.ndarray) -> None:
        self.keys = np.append(keys, ~np.uint64(0))  # so that every search ends on some key
        self.numbers = np.append(numbers, -1).astype(np.int32)
        self._shift = np.uint64(62 - min(len(keys).bit_length(), 21))

    def __len__(self) -> int:
        return len(self.keys) - 1

    @cached_property
    def _first_with_prefix(self) -> np.ndarray:
        prefixes = (self.keys >> self._shift).view(np.int64)
        return np.arange(len(self.keys), dtype=np.int32).repeat(np.diff(prefixes, prepend=-1))

    def find(self, keys: np.ndarray) -> np.ndarray:
        if len(keys) < max(_WORTH_A_TABLE, len(self) >> 4):
            at = self.keys.searchsorted(keys)
        else:  # hashes are spread evenly, so a key's first bits nearly always give its place
            at = self._first_with_prefix.take((keys >> self._shift).view(np.int64)).astype(np.intp)
            further = (self.keys.take(at) < keys).nonzero()[0]
            at[further] = self.keys.searchsorted(keys.take(further))
        numbers = self.numbers.take(at)
        numbers |= -(self.keys.take(at) != keys).view(np.int8)
        return numbers


def whole_text_keys(texts: pa.StringArray) -> np.ndarray:
    """A key for each text, as if it were one word, spaces and all."""
    offsets, text = text_bytes(texts)
    padded, lengths = np.frombuffer(text.to_pybytes() + PADDING, np.uint8), np.diff(offsets)
    return run_keys(
        mixed(word_hashes(padded, offsets[:-1], lengths) + lengths.astype(np.uint64)), 1
    )


def common_terms(a: Terms, b: Terms) -> tuple[np.ndarray, np.ndarray]:
    """The positions in `a` and in `b` of the terms that both hold. `a` keeps its index."""
    found = a.find(b)
    theirs = (found >= 0).nonzero()[0]
    return found[theirs], theirs


class Register:
    """Numbers terms as they arrive, and spells each once."""

    def __init__(self) -> None:
        self._runs: list[_Finder] = []  # each far shorter than the last, so merging stays cheap
        self._spellings = [strings([])]
        self._size = 0

    def __len__(self) -> int:
        return self._size

    def add(self, terms: Terms) -> np.ndarray:
        """Each term's number."""
        numbers = np.full(len(terms), -1, np.int32)
        new, keys = np.arange(len(terms)), terms.keys
        for run in self._runs:
            found = numbers[new] = run.find(keys)
            missing = (found < 0).nonzero()[0]
            new, keys = new[missing], keys[missing]
        if not len(new):
            return numbers
        added = numbers[new] = np.arange(self._size, self._size + len(new))
        self._size += len(new)
        self._spellings.append(terms.take(new).spelt())
        while self._runs and len(self._runs[-1]) < 8 * len(keys):
            run = self._runs.pop()
            keys, added = np.append(run.keys[:-1], keys), np.append(run.numbers[:-1], added)
        keys, order = sorted_with_places(keys)
        self._runs.append(_Finder(keys, added[order]))
        return numbers

    def result(self) -> tuple[Terms, np.ndarray]:
        """All terms by ascending key, whatever order they came in, and each number's position."""
        keys = np.zeros(self._size, np.uint64)
        for run in self._runs:
            keys[run.numbers[:-1]] = run.keys[:-1]
        keys, numbers = sorted_with_places(keys)
        positions = np.empty(self._size, np.int32)
        positions[numbers] = np.arange(self._size)
        spellings = _Listed(pa.concat_arrays(self._spellings))
        return Terms(keys, numbers.astype(np.int32), spellings), positions


def merge_terms(lists: Sequence[Terms]) -> tuple[Terms, list[np.ndarray]]:
    """The union of term lists, and where each list's terms stand in it."""
    register = Register()
    numbers = [register.add(terms) for terms in lists]
    terms, positions = register.result()
    return terms, [positions[own] for own in numbers]
