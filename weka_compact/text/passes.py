"""Counting a corpus of any size, leaving out the terms that are too rare to be used."""

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial, reduce
from typing import Any, Protocol, TypeVar

import pyarrow as pa

from weka_compact.parallel import Progress, in_order
from weka_compact.text.counts import Analyser, Counts, chunks, stack
from weka_compact.text.sieve import OTHERS, Sieve, Sketch
from weka_compact.text.terms import Register
from weka_compact.text.tokens import PackedWords

T = TypeVar("T")
Least = Callable[[int], int]  # the documents that a term needs, given the (document, term) pairs

_AHEAD = 4  # chunks, which keep the threads busy while the caller works
_PAIRS_PER_BYTE = 0.5  # roughly; it decides only whether a sieve is worth its pass
_PACKED_BYTES = 160_000_000  # of text, whose words are kept from the first pass for the second


class Rereadable(Protocol):
    """Texts that can be read more than once."""

    @property
    def name(self) -> str: ...

    @property
    def text_bytes(self) -> int: ...

    def __len__(self) -> int: ...

    def chunks(self) -> Iterator[tuple[pa.StringArray, slice]]:
        """Each comes with its documents' numbers."""


@dataclass(frozen=True, eq=False)
class ListedTexts:
    texts: Sequence[str]
    name: str = "the texts"

    @property
    def text_bytes(self) -> int:
        return sum(map(len, self.texts))

    def __len__(self) -> int:
        return len(self.texts)

    def chunks(self) -> Iterator[tuple[pa.StringArray, slice]]:
        start = 0
        for chunk in chunks(self.texts):
            yield chunk, slice(start, start := start + len(chunk))


@dataclass(frozen=True)
class Passes:
    """No result depends on `threads`. A copy that works on a cluster `keeps_words` for no one."""

    analyser: Analyser
    threads: int | None = None
    progress: Progress | None = None
    keeps_words: bool = True
    _packed: dict[Rereadable, list] = field(default_factory=dict, init=False)

    def counts(self, sources: Sequence[Rereadable], least: Least) -> Counts:
        """Features that let terms be left out must use only the presence of the others."""

        def count(sieve: Sieve | None) -> tuple[Counts, int]:
            register = Register()
            parts = (part for each in sources for part, _ in self.counted(each, register, sieve))
            counts = stack(parts, register, presence=sieve is not None)
            return counts, int(counts.distinct().sum())

        return self.sifting(sources, least, count)

    def sifting(
        self,
        sources: Sequence[Rereadable],
        least: Least,
        count: Callable[[Sieve | None], tuple[T, int]],
        each: Callable[..., Iterable[Any]] = map,
    ) -> T:
        """Run `count` with a sieve that passes every term in `least` documents. It gives its
        result, and the number of pairs that it met."""
        size = sum(source.text_bytes for source in sources)
        if least(int(_PAIRS_PER_BYTE * size)) == 1:
            return count(None)[0]

        def sketched() -> Sketch:
            return reduce(operator.iadd, each(partial(self._sketch, size), sources))

        sketch = sketched()
        sieve = sketch.at_least(guess := least(sketch.likely_pairs))
        del sketch
        found, pairs = count(sieve)
        if least(pairs) >= guess:
            return found
        del found  # the documents repeat their terms more than most do
        return count(sketched().at_least(least(pairs)))[0]

    def counted(
        self, source: Rereadable, register: Register, sieve: Sieve | None
    ) -> Iterator[tuple[Counts, slice]]:
        """Each chunk's counts over the register's terms so far, and its documents' numbers."""
        if sieve:
            register.add(OTHERS)

        def count(chunk: tuple[pa.StringArray | PackedWords, slice]) -> tuple[Counts, slice]:
            passes = sieve.passes if sieve else None
            return self.analyser.count_into(register, chunk[0], passes), chunk[1]

        packed = self._packed.pop(source, [])
        parts = (packed.pop(0) for _ in range(len(packed))) if packed else source.chunks()
        return in_order(count, self._shown(parts, "Counting", source), self.threads, _AHEAD)

    def _sketch(self, text_bytes: int, source: Rereadable) -> Sketch:
        sketch, register = Sketch(self.analyser.orders, text_bytes), Register()
        keep = self.keeps_words and text_bytes <= _PACKED_BYTES

        def add(chunk: tuple[pa.StringArray, slice]) -> tuple[PackedWords, slice] | None:
            sketch.add(words := self.analyser.words(chunk[0]))
            return (words.packed(register), chunk[1]) if keep else None

        parts = self._shown(source.chunks(), "Finding the common terms of", source)
        if packed := [*filter(None, in_order(add, parts, self.threads))]:
            self._packed[source] = packed
        return sketch

    def _shown(
        self, parts: Iterator[tuple[T, slice]], doing: str, source: Rereadable
    ) -> Iterator[tuple[T, slice]]:
        for part in parts:
            yield part
            if self.progress:
                self.progress(f"{doing} {source.name}", part[1].stop, len(source))
