"""Writes that leave either the old file or the whole new one."""

import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from weka_compact.errors import InputError


def check_output(path: Path | None, inputs: Iterable[Path | None]) -> None:
    """Refuse, before any work, an output that would replace an input or cannot be a file."""
    if path is None:
        return
    if not path.exists():
        nearest = next(parent for parent in path.absolute().parents if parent.exists())
        if not nearest.is_dir() or not os.access(nearest, os.W_OK):
            raise InputError(f"{path} cannot be written: {nearest} is not a folder you may change.")
        return
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file to write.")
    if any(source and source.is_file() and path.samefile(source) for source in inputs):
        raise InputError(f"{path} is also an input, and would be lost. Choose another name.")


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path beside `path`, which replaces it if the block succeeds."""
    check_output(path, ())
    if path.exists() and not path.is_file():  # /dev/stdout or a pipe, which must not be replaced
        yield path
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 text atomically."""
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")
