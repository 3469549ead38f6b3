"""CSV and TSV, and text with no separator."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

import numpy as np

from weka_compact.errors import InputError
from weka_compact.files.cells import Batches, batched, too_large
from weka_compact.files.layout import HEAD_ROWS, Row, filled, find_layout
from weka_compact.files.lines import read_lines
from weka_compact.files.records import split_regular, split_rows
from weka_compact.files.separators import ONE_COLUMN, find_separator, names_the_text
from weka_compact.files.streams import MAX_ROW_BYTES, blocks
from weka_compact.files.words import listing

_HEAD_BYTES = 200_000
_EXCEL_HINT = re.compile(rb'"?sep=([^\r\n" ])"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)


def read_delimited(
    pieces: Iterator[bytes],
    name: str,
    notes: list[str],
    *,
    separator: str | None,
    header: bool | None,
    is_table: bool,
) -> Batches:
    source = blocks(pieces, name)
    data = next(source, b"")
    line = 1
    if hint := _EXCEL_HINT.match(data):
        separator = separator or hint[1].decode()
        data, line = data[hint.end() :], 2
    whole = len(data) <= _HEAD_BYTES
    head = data[: data.find(b"\n", _HEAD_BYTES) + 1 or len(data)].decode()
    separator = separator or find_separator(head, is_table=is_table)
    if separator == ONE_COLUMN:
        named = names_the_text(re.split("[\r\n]", head.lstrip(), maxsplit=1)[0])
        header = named if header is None else header
        if not header and not is_table:
            yield from read_lines(chain([data], source), name)
            return
    first = list(islice(split_rows(head, separator, final=whole), HEAD_ROWS))
    rows = [cells for cells, _ in first or islice(split_rows(head, separator), 1)]
    layout = find_layout(rows, header)
    if not layout.columns:
        return
    notes.extend(layout.notes)
    above = head[: first[layout.start - 1][1]].encode() if first and layout.start else b""
    yield from _read_body(
        chain([data[len(above) :]], source),
        name,
        line + _count_lines(above),
        separator,
        layout.columns,
        _least_cells(rows[layout.start :], len(layout.columns)),
    )


def _least_cells(rows: Sequence[Row], width: int) -> int:
    """A row may stop short only of columns that most rows leave empty."""
    rows = [row for row in rows if filled(row)]
    for place in reversed(range(width)):
        if 2 * sum(filled(row[place : place + 1]) for row in rows) >= len(rows):
            return place + 1
    return 1


def _count_lines(data: bytes) -> int:
    feeds = np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n"))  # quicker than bytes.count
    return int(feeds) or data.count(b"\r")


def _read_body(
    source: Iterator[bytes], name: str, line: int, separator: str, columns: list[str], least: int
) -> Batches:
    width = len(columns)
    data = b""
    for block in chain(source, [None]):
        data += block or b""
        if regular := block and split_regular(data, separator, columns):
            table, used = regular
            yield from table.to_batches()
        else:
            text, rows, start = data.decode(), [], 0
            # An open quote in TSV is text if it is not closed within the longest row allowed.
            final = block is None or (separator == "\t" and len(data) > MAX_ROW_BYTES)
            for cells, end in split_rows(text, separator, width=width, final=final):
                if len(cells) != width:
                    if filled(cells[width:]) or (len(cells) < least and filled(cells)):
                        at = line + _count_lines(text[:start].encode())
                        raise _ragged(f"Line {at:,} of {name}", cells, separator, width)
                    cells = (cells + [""] * width)[:width]
                rows.append(cells)
                start = end
            used = len(data) - len(text[start:].encode())
            yield from batched(rows, columns)
        line += _count_lines(data[:used])
        data = data[used:]
        if len(data) > MAX_ROW_BYTES:
            raise too_large(f"Line {line:,} of {name} lacks a closing quote or")


def _ragged(place: str, cells: Row, separator: str, width: int) -> InputError:
    return InputError(
        f"{place} has {len(cells)} cell{'s' * (len(cells) != 1)} where the table has {width}: "
        f"{listing(cells, 6)}. Put double quotes around a text that holds {separator!r} or a line "
        "break, and double the quotes inside it. If that is not the separator, use --separator."
    )
