"""JSON Lines, and JSON that holds one array of objects."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from weka_compact.errors import InputError
from weka_compact.files.cells import Batches, as_text, batched, unique_names
from weka_compact.files.streams import lines
from weka_compact.files.words import listing

_KEY_ROWS = 5_000
_decode = json.JSONDecoder(strict=False).decode


def read_json(pieces: Iterator[bytes], name: str, notes: list[str], *, by_line: bool) -> Batches:
    """`by_line` if the file must be JSON Lines unless it starts with a bracket."""
    first = next(pieces)
    start = first.lstrip()
    one_line, _, rest = start.partition(b"\n")
    by_line |= one_line.rstrip().endswith(b"}") and rest.lstrip().startswith(b"{")
    pieces = chain([first], pieces)
    if by_line and not start.startswith(b"["):
        values = _line_values(pieces, name)
    else:
        values = _array_values(b"".join(pieces).decode(), name)
    records = (_record(value, name) for value in values)
    head = list(islice(records, _KEY_ROWS))
    keys = dict.fromkeys(key for record in head for key in record)
    late: set[str] = set()

    def rows() -> Iterator[list[str]]:
        for record in chain(head, records):
            late.update(record.keys() - keys.keys())
            yield [record.get(key, "") for key in keys]

    if keys:
        yield from batched(rows(), unique_names(list(keys)))
    if late:
        notes.append(
            f"Left out keys that none of the first {_KEY_ROWS:,} objects has: "
            f"{listing(sorted(late))}."
        )


def _line_values(pieces: Iterable[bytes], name: str) -> Iterator[object]:
    for place, line in enumerate(lines(pieces, name), 1):
        if line := line.strip().removesuffix(","):
            yield _parse(line, name, place)


def _array_values(text: str, name: str) -> Iterator[object]:
    value = _parse(text, name, 1) if text.strip() else []
    if isinstance(value, dict):  # either {"reviews": [{...}, ...]} or a lone document
        arrays = [
            inner
            for inner in value.values()
            if isinstance(inner, list) and inner and isinstance(inner[0], dict)
        ]
        value = arrays[0] if len(arrays) == 1 else [value]
    return iter(value if isinstance(value, list) else [value])


def _parse(text: str, name: str, line: int) -> object:
    try:
        return _decode(text)
    except json.JSONDecodeError as error:
        near = text[max(error.pos - 30, 0) : error.pos + 25]
        raise InputError(
            f"Line {line + error.lineno - 1:,} of {name} is not valid JSON: {error.msg}, near "
            f"{near!r}. Give one object a line, or one array of objects."
        ) from None
    except (RecursionError, ValueError):
        raise InputError(f"{name} nests too deeply or has too long a number.") from None


def _record(value: object, name: str, prefix: str = "") -> dict[str, str]:
    """An object's values by key, with "review.text" for one in an inner object."""
    if isinstance(value, str):
        return {"text": value}
    if not isinstance(value, dict):
        raise InputError(
            f"{name} has {listing([as_text(value) or 'null'])} in place of an object such as "
            '{"text": "...", "label": 5}.'
        )
    record = {}
    for key, inner in value.items():
        if isinstance(inner, dict) and prefix.count(".") < 3:
            record.update(_record(inner, name, f"{prefix}{key}."))
        else:
            record[prefix + key] = as_text(inner)
    return record
