"""A table in memory, read as a file is."""

from collections.abc import Iterable, Mapping
from typing import Any

from weka_compact.errors import InputError
from weka_compact.files.cells import as_text, batched, unique_names
from weka_compact.files.table import TableFile

_NAME = "the table"


def frame_table(data: Any) -> TableFile:
    """From a pandas, polars or Arrow table, a dictionary of columns, or a list of rows or texts."""
    columns = _columns(data)
    if len({len(cells) for cells in columns.values()}) > 1:
        raise InputError("The table's columns differ in length.")
    names = unique_names([str(name) for name in columns])

    def rows() -> Iterable[list[str]]:
        return ([_cell(value) for value in row] for row in zip(*columns.values(), strict=True))

    return TableFile(_NAME, lambda _: batched(rows(), names), once=False)


def _columns(data: Any) -> Mapping[Any, Any]:
    if hasattr(data, "to_pydict"):
        return data.to_pydict()
    if hasattr(data, "columns"):
        return {name: data[name] for name in data.columns}
    if isinstance(data, Mapping) and all(map(_is_column, data.values())):
        return {name: list(cells) for name, cells in data.items()}
    if _is_column(data) and not isinstance(data, Mapping):
        rows = list(data)
        if all(isinstance(row, Mapping) for row in rows):
            names = dict.fromkeys(name for row in rows for name in row)
            return {name: [row.get(name) for row in rows] for name in names}
        if not any(map(_is_column, rows)):
            return {"text": rows}
    raise InputError(
        "Give the reviews as a file's name, a data frame, a dictionary of columns, a list of "
        "dictionaries or a list of texts."
    )


def _is_column(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _cell(value: Any) -> str:
    missing = not isinstance(value, str) and str(value) in ("nan", "NaT", "<NA>")
    return "" if missing else as_text(value)
