"""A folder with a subfolder for each class and a file for each document."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from weka_compact.errors import InputError
from weka_compact.files.cells import MAX_DOCUMENT_BYTES, Batches, batched, too_large
from weka_compact.files.streams import undecodable
from weka_compact.files.words import listing

PARQUET = (".parquet", ".pq")
_SYSTEM_FILES = frozenset({"thumbs.db", "desktop.ini", "__macosx"})


def parquet_parts(root: Path) -> list[Path]:
    """The files of a table that was saved as a folder of Parquet, or none if it is not one."""
    parts, others = [], 0
    for folder, inner, names in os.walk(root):
        inner[:] = [name for name in inner if name[0] != "." and (name[0] != "_" or "=" in name)]
        for name in (name for name in names if name[0] not in "._"):
            if name.lower().endswith(PARQUET):
                parts.append(Path(folder, name))
            else:
                others += 1
        if others > len(parts) + 100:  # so that a large tree of documents is not walked for nothing
            break
    if others > len(parts) + 3:  # more than a README and its like
        return []
    return sorted(parts, key=lambda part: re.sub(r"\d+", lambda n: n[0].zfill(20), str(part)))


def read_folder(root: Path, notes: list[str], *, encoding: str | None) -> Batches:
    """With no subfolder, the files are documents with no label."""
    entries = entries_of(root)
    classes = [entry for entry in entries if entry.is_dir()]
    if not classes:
        rows = ([file.name, _text(file, encoding)] for file in entries)
        return batched(rows, ["file", "text"])
    if loose := [entry.name for entry in entries if not entry.is_dir()]:
        notes.append(f"Left out what is in no class's folder: {listing(loose, 5)}.")
    return batched(_labelled(classes, encoding), ["file", "label", "text"])


def _labelled(classes: list[Path], encoding: str | None) -> Iterator[list[str]]:
    for folder in classes:
        for file in entries_of(folder):
            if file.is_dir():
                raise InputError(
                    f"{file} is a folder where a document should be. Give the folder whose "
                    f"subfolders are the classes, perhaps {folder}."
                )
            yield [f"{folder.name}/{file.name}", folder.name, _text(file, encoding)]


def entries_of(folder: Path) -> list[Path]:
    """In order, without hidden files and those that a system leaves."""
    names = sorted(entry.name for entry in folder.iterdir())
    return [folder / name for name in names if name[0] != "." and name.lower() not in _SYSTEM_FILES]


def _text(file: Path, encoding: str | None) -> str:
    if file.exists() and not file.is_file():  # a pipe or a device may never end
        raise InputError(f"{file} is not an ordinary file. Move it out of the folder.")
    if file.stat().st_size > MAX_DOCUMENT_BYTES:
        raise too_large(str(file))
    try:
        return file.read_text(encoding or "utf-8").removeprefix("\ufeff").rstrip("\n")
    except UnicodeError as error:
        raise undecodable(str(file), error, encoding) from None
