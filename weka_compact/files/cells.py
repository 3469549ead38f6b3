"""Cells as text, and rows of them as Arrow batches."""

import datetime
import json
from collections.abc import Iterable, Iterator, Sequence

import pyarrow as pa

from weka_compact.errors import InputError
from weka_compact.text.arrays import strings

BATCH_BYTES = 3_000_000
MAX_DOCUMENT_BYTES = 10_000_000
MAX_COLUMNS = 20_000  # Excel has 16,384

Batches = Iterator[pa.RecordBatch]


def too_large(place: str) -> InputError:
    return InputError(
        f"{place} holds a document of more than {MAX_DOCUMENT_BYTES // 10**6} MB, which is the "
        "limit. Shorten it or split it into several."
    )


def check_width(columns: int, name: str) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(
            f"{name} has more than {MAX_COLUMNS:,} columns, which is the limit. Save it with only "
            "the columns that you need."
        )


def as_text(value: object) -> str:
    """A typed value as its user sees it: 5.0 is "5", and a date has no midnight."""
    match value:
        case str():
            return value
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float():
            return f"{value:.15g}"
        case datetime.datetime():
            return str(value).removesuffix(" 00:00:00")
        case list() | dict():
            return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def unique_names(header: Sequence[str]) -> list[str]:
    """Tidy column names: a blank one is its position, and a repeated one gets a number."""
    names: dict[str, None] = {}
    copies: dict[str, int] = {}
    for position, cell in enumerate(header, 1):
        name = stem = " ".join(cell.split()) or str(position)
        while name in names:
            copies[stem] = copies.get(stem, 1) + 1
            name = f"{stem} ({copies[stem]})"
        names[name] = None
    return list(names)


def batched(rows: Iterable[Sequence[str]], columns: Sequence[str]) -> Batches:
    """Gather rows, each with a cell for every column, into batches of about BATCH_BYTES."""
    held: list[Sequence[str]] = []
    size = 0
    for row in rows:
        held.append(row)
        size += sum(map(len, row)) + 16 * len(row)  # so that short cells fill a batch too
        if size >= BATCH_BYTES:
            yield _batch(held, columns)
            held, size = [], 0
    if held:
        yield _batch(held, columns)


def _batch(rows: Sequence[Sequence[str]], columns: Sequence[str]) -> pa.RecordBatch:
    arrays = [strings(cells) for cells in zip(*rows, strict=True)]
    return pa.RecordBatch.from_arrays(arrays, names=list(columns))
