"""Passages kept on disk, so that memory does not follow the text and a pipe is read only once."""

import pickle
from collections.abc import Iterator
from typing import IO

from weka_compact.storage import writing
from weka_compact.summary.clauses import Passage


class Spool:
    """Over an unnamed temporary file, which nothing else can reach."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._count = file, 0

    def add(self, passage: Passage) -> None:
        with writing("A temporary file (TMPDIR names its folder)"):
            pickle.dump(passage, self._file, pickle.HIGHEST_PROTOCOL)
            self._file.flush()
        self._count += 1

    def __iter__(self) -> Iterator[Passage]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._count))
