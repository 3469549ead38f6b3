"""Walk the files in an archive or folder, or one plain file, without unpacking to disk."""

import functools
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

Members = Iterator[tuple[str, IO[bytes]]]

DAMAGE = (OSError, EOFError, tarfile.TarError, zipfile.BadZipFile, lzma.LZMAError, zlib.error)
"""What reading a cut-off, corrupt or mistaken file raises."""


def matches(pattern: str, name: str) -> bool:
    """Whether a member's path ends in the pattern. Copies differ in their top folders."""
    return re.search(f"(?:^|/)(?:{pattern})$", name) is not None


def members(path: Path, pattern: str) -> Members:
    """Stream the members that match. Each must be read before the next is asked for."""
    if path.is_dir():
        for file in path.rglob("*"):
            if matches(pattern, file.as_posix()):
                with file.open("rb") as stream:
                    yield file.as_posix(), stream
    elif path.suffix == ".zip":
        with zipfile.ZipFile(path) as archive:
            for name in archive.namelist():
                if matches(pattern, name):
                    with archive.open(name) as member:
                        yield name, member
    elif path.suffix == ".xz":
        with lzma.open(path) as unpacked:
            yield path.stem, unpacked
    elif path.suffix == ".gz":
        yield from _tar_members(path, pattern)
    else:
        with path.open("rb") as stream:
            yield path.name, stream


def _tar_members(path: Path, pattern: str) -> Members:
    with tarfile.open(path, "r:gz") as archive:
        for entry in archive:
            if matches(pattern, entry.name) and (member := archive.extractfile(entry)):
                yield entry.name, member
        # tarfile stops short of gzip's checksum, which is what shows a cut or a changed byte.
        while archive.fileobj.read(1 << 20):
            pass


def held_members(path: Path, pattern: str) -> Members:
    """Like `members`, but read once per process, for an archive that holds several corpora."""
    stat = path.stat()
    for name, data in _hold(path, pattern, (stat.st_mtime_ns, stat.st_size)):
        yield name, io.BytesIO(data)


@functools.lru_cache(maxsize=4)
def _hold(path: Path, pattern: str, version: tuple[int, int]) -> list[tuple[str, bytes]]:
    return [(name, member.read()) for name, member in members(path, pattern)]


def read_through(path: Path) -> None:
    """Raise one of DAMAGE unless the whole archive passes its own checksums."""
    for _, member in members(path, ".*"):
        while member.read(1 << 20):
            pass
