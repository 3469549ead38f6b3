"""Passes over a user's files, which leave out the terms of a large corpus that are too rare."""

import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce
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

T = TypeVar("T")
_AHEAD = 4  # chunks, which keep the threads busy while a block is tallied
_CELLS_PER_TERM = 3


@dataclass(frozen=True)
class _Reader:
    """One pass over one file, here or on a cluster."""

    analyser: Analyser
    threads: int | None
    progress: Progress

    def chunks(self, examples: Examples, doing: str) -> Iterator[tuple[pa.StringArray, slice]]:
        for texts, part in examples.file.chunks(examples.rows):
            yield texts, part
            self.progress(f"{doing} {examples.file.name}", part.stop, len(examples))

    def sketch(self, text_bytes: int, examples: Examples) -> Sketch:
        texts = (texts for texts, _ in self.chunks(examples, "Finding the common terms of"))
        return Sketch.of(texts, self.analyser, text_bytes, self.threads)

    def _counted(
        self, register: Register, sieve: Sieve | None, examples: Examples
    ) -> Iterator[tuple[Counts, slice]]:
        if sieve:
            register.add(OTHERS)

        def count(chunk: tuple[pa.StringArray, slice]) -> tuple[Counts, slice]:
            passes = sieve.passes if sieve else None
            return self.analyser.count_into(register, chunk[0], passes), chunk[1]

        return in_order(count, self.chunks(examples, "Counting"), self.threads, _AHEAD)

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
        return stack(parts, register)


@dataclass(frozen=True)
class Counting:
    """The results do not depend on `threads`, or on where `each_file` counts."""

    files: Sequence[Examples]
    analyser: Analyser
    threads: int | None = None
    progress: Progress = quiet
    each_file: Each | None = None

    @property
    def _reader(self) -> _Reader:
        if self.each_file:
            return _Reader(self.analyser, 1, quiet)
        return _Reader(self.analyser, self.threads, self.progress)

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
        sketch = reduce(operator.add, self._each(partial(self._reader.sketch, size), self.files))
        guess = least(sketch.likely_pairs)
        found, pairs = count(sketch.at_least(guess))
        if least(pairs) >= guess:
            return found
        del found  # the documents repeat their terms more than most do
        return count(sketch.at_least(least(pairs)))[0]
