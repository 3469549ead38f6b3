"""Noticing that a file changes while it is read."""

import os
import stat
import sys
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path

import pyarrow as pa

from weka_compact.errors import InputError
from weka_compact.files.cells import Batches
from weka_compact.text.arrays import text_bytes


def changed(name: str) -> InputError:
    return InputError(f"{name} changed while it was being read. Run again once it is written.")


class Watch:
    """The size and time that files had when they were opened. None is standard input."""

    def __init__(self, name: str, paths: Sequence[Path | None]) -> None:
        self._name = name
        self._stamps = {path: _stamp(path) for path in paths}

    def check(self) -> None:
        if any(_stamp(path) != stamp for path, stamp in self._stamps.items()):
            raise changed(self._name)

    def over(self, batches: Batches) -> Batches:
        """A change is also the true cause of any fault that the reader meets."""
        try:
            for batch in batches:
                if len(self._stamps) == 1:
                    self.check()
                yield batch
        except InputError:
            self.check()
            raise
        self.check()


def is_pipe(path: Path | None) -> bool:
    """Unlike a file, even one given as standard input, a pipe may keep its reader waiting."""
    return _stamp(path) is None and not (path and path.is_dir())


def _stamp(path: Path | None) -> tuple[int, int] | None:
    try:
        about = path.stat() if path else os.fstat(sys.stdin.fileno())
    except OSError:
        return None
    return (about.st_size, about.st_mtime_ns) if stat.S_ISREG(about.st_mode) else None


def fingerprint(texts: Iterable[pa.StringArray], labels: pa.StringArray) -> int:
    """Of each label and each text's length: nearly free, and the same in any process."""
    value = zlib.crc32(text_bytes(labels)[1])
    for column in (*texts, labels):
        value = zlib.crc32(text_bytes(column)[0].tobytes(), value)
    return value
