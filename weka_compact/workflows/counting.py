"""Passes over a user's files, which leave out the terms of a large corpus that are too rare."""

import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from weka_compact.features.base import Features
from weka_compact.features.totals import Tallied, add_up
from weka_compact.files.labelled import Each, Examples, quiet
from weka_compact.parallel import Progress, in_order
from weka_compact.text.counts import Analyser, Counts, joined, stack
from weka_compact.text.sieve import OTHERS, SMALL_BYTES, Sieve, Sketch
from weka_compact.text.terms import Register
from weka_compact.text.tokens import PackedWords

T = TypeVar("T")
_AHEAD = 4  # chunks, which keep the threads busy while a block is tallied
_CELLS_PER_TERM = 3
_PACKED_BYTES = 160_000_000  # of text, whose words take less memory than it does


@dataclass(frozen=True)
class _Reader:
    """One pass over one file, here or on a cluster. `packed` keeps words for the next pass."""

    analyser: Analyser
    threads: int | None
    progress: Progress
    packed: dict[Examples, list[tuple[PackedWords, slice]]] | None = None

    def _shown(
        self, chunks: Iterator[tuple[T, slice]], doing: str, examples: Examples
    ) -> Iterator[tuple[T, slice]]:
        for chunk in chunks:
            yield chunk
            self.progress(f"{doing} {examples.file.name}", chunk[1].stop, len(examples))

    def sketch(self, text_bytes: int, examples: Examples) -> Sketch:
        sketch, register = Sketch(self.analyser.orders, text_bytes), Register()
        keep = self.packed is not None and text_bytes <= _PACKED_BYTES

        def add(chunk: tuple[pa.StringArray, slice]) -> tuple[PackedWords, slice] | None:
            sketch.add(words := self.analyser.words(chunk[0]))
            return (words.packed(register), chunk[1]) if keep else None

        chunks = self._shown(
            examples.file.chunks(examples.rows), "Finding the common terms of", examples
        )
        if (
            packed := [*filter(None, in_order(add, chunks, self.threads))]
        ) and self.packed is not None:
            self.packed[examples] = packed
        return sketch

    def _counted(
        self, register: Register, sieve: Sieve | None, examples: Examples
    ) -> Iterator[tuple[Counts, slice]]:
        if sieve:
            register.add(OTHERS)

        def count(chunk: tuple[pa.StringArray | PackedWords, slice]) -> tuple[Counts, slice]:
            passes = sieve.passes if sieve else None
            return self.analyser.count_into(register, chunk[0], passes), chunk[1]

        if packed := (self.packed or {}).pop(examples, None):
            chunks: Iterator = (packed.pop(0) for _ in range(len(packed)))
        else:
            chunks = examples.file.chunks(examples.rows)
        return in_order(count, self._shown(chunks, "Counting", examples), self.threads, _AHEAD)

    def tallied(
        self, features: Features, sieve: Sieve | None, file: tuple[Examples, np.ndarray]
    ) -> Tallied:
        (examples, wanted), register = file, Register()

        def blocks() -> Iterator[Tallied]:
            """A tally has a column for every term so far, so it is made of many chunks at once."""
            held, start = [], 0
            for counts, part in self._counted(register, sieve, examples):
                held.append(counts)
                cells = sum(each.matrix.nnz for each in held)
                if cells > _CELLS_PER_TERM * len(counts.terms) or part.stop == len(examples):
                    rows, start = slice(start, part.stop), part.stop
                    data, held = examples.labelled(joined(held), rows), []
                    sample = data.counts.rows(np.flatnonzero(wanted[rows]))
                    yield Tallied(sample, features.tally(data))

        return add_up(blocks(), register)

    def counts(self, sieve: Sieve | None, files: Sequence[Examples]) -> Counts:
        register = Register()
        parts = (counts for each in files for counts, _ in self._counted(register, sieve, each))
        return stack(parts, register, np.uint8 if sieve else np.int32)  # plus reads only presence


@dataclass(frozen=True)
class Counting:
    """The results do not depend on `threads`, or on where `each_file` counts."""

    files: Sequence[Examples]
    analyser: Analyser
    threads: int | None = None
    progress: Progress = quiet
    each_file: Each | None = None

    @cached_property
    def _reader(self) -> _Reader:
        if self.each_file:
            return _Reader(self.analyser, 1, quiet)
        return _Reader(self.analyser, self.threads, self.progress, {})

    def _each(self, work: Callable[[Any], T], items: Any) -> Iterator[T]:
        return iter((self.each_file or map)(work, items))

    def tallied(self, features: Features, wanted: np.ndarray) -> Tallied:
        """The tally of all the documents, and the counts of the `wanted` ones."""
        masks = np.split(wanted, np.cumsum([len(examples) for examples in self.files])[:-1])

        def count(sieve: Sieve | None) -> tuple[Tallied, int]:
            work = partial(self._reader.tallied, features, sieve)
            parts = self._each(work, zip(self.files, masks, strict=True))
            tallied = next(parts) if len(masks) == 1 else add_up(parts)
            return tallied, int(tallied.tally[:1].sum())

        return self._sifting(count, features.least_documents)

    def counts(self, least_documents: Callable[[int], int]) -> Counts:
        """The counts of all the documents, for features that need only the commoner terms."""

        def count(sieve: Sieve | None) -> tuple[Counts, int]:
            counts = self._reader.counts(sieve, self.files)
            return counts, int(counts.distinct().sum())

        return self._sifting(count, least_documents)

    def _sifting(
        self, count: Callable[[Sieve | None], tuple[T, int]], least: Callable[[int], int]
    ) -> T:
        """`count` also gives the number of (document, term) pairs, from which `least` follows."""
        size = sum(examples.file.text_bytes for examples in self.files)
        if size <= SMALL_BYTES or least(size * len(self.analyser.orders)) == 1:
            return count(None)[0]

        def sketched() -> Sketch:
            return reduce(operator.iadd, self._each(partial(self._reader.sketch, size), self.files))

        sketch = sketched()
        guess = least(sketch.likely_pairs)
        sieve = sketch.at_least(guess)
        del sketch
        found, pairs = count(sieve)
        if least(pairs) >= guess:
            return found
        del found  # the documents repeat their terms more than most do
        return count(sketched().at_least(least(pairs)))[0]
