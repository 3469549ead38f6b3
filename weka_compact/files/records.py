"""Splitting separated text into cells: by Arrow where it is regular, else row by row."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
from pyarrow import csv

from weka_compact.files.cells import MAX_COLUMNS
from weka_compact.files.quotes import DOUBLE, SINGLE, quoted_cell

_WINDOW = 4096  # bounds the search for a kind of line end that the file does not use
_QUOTE, _TAB, _LF, _CR = b'"\t\n\r'


def split_regular(
    data: bytes, separator: str, columns: Sequence[str], quote: str = DOUBLE
) -> tuple[pa.Table, int] | None:
    """The whole rows that `data` starts with and their size in bytes, if they follow RFC 4180.

    Arrow reads on past a stray quote and joins rows without a word, so the quotes are checked
    first: each odd one must open a cell or follow another, and each even one the reverse.
    """
    if len(separator.encode()) != 1 or len(columns) == 1 or quote == SINGLE:
        return None
    codes = np.frombuffer(data, np.uint8)
    quotes = np.flatnonzero(codes == _QUOTE) if quote else np.zeros(0, int)
    opening, closing = quotes[::2], quotes[1::2]
    beside = np.concatenate([opening[opening > 0] - 1, closing[closing < len(data) - 1] + 1])
    if not np.isin(codes[beside], [ord(separator), _QUOTE, _LF, _CR]).all():
        return None
    if separator == "\t" and (np.searchsorted(quotes, np.flatnonzero(codes == _TAB)) % 2).any():
        return None
    end, before = len(data), len(quotes)
    while before % 2:  # the last row runs on into the next block
        end = data.rfind(b"\n", 0, quotes[before - 1]) + 1
        before = int(np.searchsorted(quotes, end))
    try:
        table = csv.read_csv(
            pa.BufferReader(pa.py_buffer(data)[:end]),
            csv.ReadOptions(column_names=columns, use_threads=False, block_size=len(data) + 1),
            csv.ParseOptions(
                delimiter=separator, quote_char=quote or False, newlines_in_values=True
            ),
            csv.ConvertOptions(column_types=dict.fromkeys(columns, pa.string())),
        )
    except pa.ArrowInvalid:  # `split_rows` either reads these rows or finds the one at fault
        return None
    return table, end


def split_rows(
    text: str,
    separator: str,
    quote: str = DOUBLE,
    *,
    width: int | None = None,
    final: bool = True,
    trusted: bool = False,
    doubts: list[int] | None = None,
) -> Iterator[tuple[list[str], int]]:
    """Each row's cells, and where it ends. A quote that does not enclose a whole cell is text.

    Unless `final`, this stops before a row whose quote may close in text that is still to come.
    What a row has past MAX_COLUMNS cells is one more cell. Unless quotes are `trusted`, a pair of
    them in TSV may be taken as text; `doubts` gets the start of a row that reads well either way.
    """
    start = 0
    while start < len(text):
        stop, end = _line_end(text, start)
        line = text[start:stop]
        cells = line.split(separator, MAX_COLUMNS)
        if quote == SINGLE or (
            quote and quote in line and any(cell.lstrip(" ").startswith(quote) for cell in cells)
        ):
            row = _quoted_row(text, start, separator, quote, final)
            if row is None:
                return
            if trusted or separator != "\t" or not _joins_rows(row[0], text[start : row[1]], width):
                cells, end = row
            elif doubts is not None and len(row[0]) == width:
                doubts.append(start)
        yield cells, end
        start = end


def _line_end(text: str, start: int) -> tuple[int, int]:
    """Where a line's text stops and where the next begins. Far quicker than a pattern."""
    for at in range(start, len(text), _WINDOW):
        feed = text.find("\n", at, at + _WINDOW)
        back = text.find("\r", at, at + _WINDOW if feed < 0 else feed)
        if back >= 0:
            return back, back + 1 + text.startswith("\n", back + 1)
        if feed >= 0:
            return feed, feed + 1
    return len(text), len(text)


def _quoted_row(
    text: str, at: int, separator: str, quote: str, final: bool
) -> tuple[list[str], int] | None:
    cells: list[str] = []
    stop, end = _line_end(text, at)
    while True:
        cell, after = quoted_cell(text, at, separator, quote)
        if cell is None and after == len(text) and not final:
            return None
        if cell is None or len(cells) == MAX_COLUMNS:
            after = text.find(separator, at, stop) if len(cells) < MAX_COLUMNS else -1
            after = stop if after < 0 else after
            cell = text[at:after]
            cell = "" if cell == "?" and quote == SINGLE else cell  # WEKA's missing value
        elif after > stop:
            stop, end = _line_end(text, after)
        cells.append(cell)
        at = after
        if at == stop:
            return cells, end
        at += len(separator)


def _joins_rows(cells: Sequence[str], source: str, width: int | None) -> bool:
    """Whether two stray quotes only look like a pair, as happens in TSV written with no quoting.

    They do if they enclose a tab, and the lines that they stand on are whole rows without them.
    """
    if not any("\t" in cell for cell in cells):
        return False
    lines = re.split("[\r\n]+", source.rstrip("\r\n"))
    if len(cells) == width and any(line.count("\t") + 1 != width for line in lines):
        return False
    first, last = (line.count("\t") + 1 for line in (lines[0], lines[-1]))
    return first == last == width if width else len(lines) > 1 and first == last > 1
