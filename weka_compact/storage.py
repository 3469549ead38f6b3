"""The one rule for what an output may replace, and writes that leave the old file or the new one.

An output may replace an empty file, or an earlier output of its own kind. It may never replace an
input, or another output of the same run.
"""

import functools
import os
import re
import stat
import sys
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from weka_compact.errors import InputError, OutputError

if sys.platform != "win32":
    import fcntl

_HEAD_BYTES = 1 << 20
_SCRATCH = re.compile(r"\.(weka-compact-)?[0-9a-f]{32}\.part")  # 0.1.0's have no prefix or lock
_DAY = 24 * 3600
_unfinished: set[Path] = set()


@dataclass(frozen=True)
class OutputKind:
    """`recognises` is given the start of a file, and knows what every release has written."""

    name: str
    recognises: Callable[[bytes], object]

    @classmethod
    def starting(cls, name: str, *patterns: bytes) -> "OutputKind":
        return cls(name, re.compile(b"|".join(patterns), re.DOTALL).match)


Output = tuple[Path | None, OutputKind]


def check_outputs(outputs: Iterable[Output], inputs: Iterable[Path | None] = ()) -> None:
    """Apply the rule to all of a run's outputs, before any work. An input `-` is standard input."""
    sources = [*filter(None, map(_status_of_input, filter(None, inputs)))]
    places: set[Path] = set()
    folders: set[Path] = set()
    for path, kind in outputs:
        if path is None or _is_stream(path):
            continue
        place = _writable_place(path)
        if place in folders or not places.isdisjoint([place, *place.parents]):
            raise InputError(f"Two outputs would be written at {path}. Give each its own name.")
        places.add(place)
        folders.update(place.parents)
        if not place.exists():
            continue
        if any(os.path.samestat(place.stat(), source) for source in sources):
            raise InputError(f"{path} is also an input, and would be lost. Choose another name.")
        with writing(path), place.open("rb") as file:
            head = file.read(_HEAD_BYTES)
        if head and not kind.recognises(head):
            raise InputError(
                f"{path} would be replaced, and it is not {kind.name} from weka-compact. Write to "
                "another place, or move that file away."
            )
    for folder in {place.parent for place in places}:
        clear_litter(folder)


def _status_of_input(path: Path) -> os.stat_result | None:
    try:
        return os.fstat(sys.stdin.fileno()) if str(path) == "-" else path.stat()
    except (OSError, ValueError, AttributeError):  # its reader will say what is wrong
        return None


def _is_stream(path: Path) -> bool:
    """Such as /dev/null or a pipe, which is written to and never replaced."""
    with writing(path):
        try:  # unlike Path.exists in a new Python, this reports a name that is too long
            mode = path.stat().st_mode
        except (FileNotFoundError, NotADirectoryError):
            return False
        return not stat.S_ISREG(mode) and not stat.S_ISDIR(mode)


def _writable_place(path: Path) -> Path:
    """Where the file really is, so that a link to it stays a link."""
    place = Path(os.path.realpath(path))
    if place.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file to write.")
    nearest = next(parent for parent in place.parents if parent.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"{path} cannot be written: {nearest} is not a folder you may change.")
    return place


@contextmanager
def writing(name: Path | str) -> Iterator[None]:
    """Name the file in any failure to write it."""
    try:
        yield
    except (BrokenPipeError, OutputError):
        raise
    except OSError as error:
        raise OutputError(
            f"{name} could not be written: {error.strerror or error}. Check the name, the free "
            "space and the permissions, or write to another place."
        ) from error


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path beside `path`, which replaces it if the block succeeds."""
    with writing(path):
        if _is_stream(path):
            yield path
            return
        place = _writable_place(path)
        place.parent.mkdir(parents=True, exist_ok=True)
        _clear_litter_once(place.parent)
        earlier = place.stat() if place.exists() else None
        with _scratch(place.parent, 0o600 if earlier else 0o666) as scratch:
            yield scratch
            if earlier:
                _inherit(scratch, earlier)
            scratch.replace(place)


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 text atomically."""
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def _inherit(scratch: Path, earlier: os.stat_result) -> None:
    if sys.platform != "win32":
        for owner in ((-1, earlier.st_gid), (earlier.st_uid, -1)):
            with suppress(OSError):  # only root may give a file away
                os.chown(scratch, *owner)
    with suppress(OSError):  # some file systems have no permissions
        scratch.chmod(stat.S_IMODE(earlier.st_mode))


@contextmanager
def _scratch(folder: Path, mode: int) -> Iterator[Path]:
    """A new file, locked for as long as this process lives, which tells it from litter."""
    while True:
        scratch = folder / f".weka-compact-{uuid.uuid4().hex}.part"
        _unfinished.add(scratch)
        try:
            if sys.platform == "win32":  # which renames no open file
                yield scratch
                return
            with os.fdopen(
                os.open(scratch, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb"
            ) as held:
                with suppress(OSError):  # where nothing can be locked, nothing is cleared either
                    fcntl.flock(held, fcntl.LOCK_EX)
                if scratch.exists():  # or another run cleared it just before it was locked
                    yield scratch
                    return
        finally:
            with suppress(OSError):
                scratch.unlink()
            _unfinished.discard(scratch)


def discard_unfinished() -> None:
    """Remove every thread's scratch files, as a process must that is about to end abruptly."""
    for scratch in list(_unfinished):
        with suppress(OSError):
            scratch.unlink()


def clear_litter(folder: Path) -> None:
    """Remove the scratch files of runs that were killed, and none of a run that is alive."""
    for scratch in folder.glob(".*.part"):
        if not (name := _SCRATCH.fullmatch(scratch.name)) or scratch in _unfinished:
            continue
        with suppress(OSError):
            if not stat.S_ISREG((status := scratch.lstat()).st_mode):
                continue
            if name[1] and sys.platform != "win32":
                with scratch.open("rb") as file:
                    fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
                    scratch.unlink()
            elif time.time() - status.st_mtime > _DAY:
                scratch.unlink()


_clear_litter_once = functools.lru_cache(maxsize=256)(clear_litter)  # a folder may get 20,000 folds
