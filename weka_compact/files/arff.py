"""WEKA's ARFF, dense or sparse, read without Java."""

import re
from collections.abc import Iterator

from weka_compact.errors import InputError
from weka_compact.files.cells import Batches, batched, unique_names
from weka_compact.files.streams import lines

# As in WEKA, commas and spaces both part values, and % starts a comment.
_TOKEN = re.compile(
    r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+"|%.*|[{}'"]|[^\s,{}'"%][^\s,{}%]*"""
)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)")
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}

Statements = Iterator[tuple[str, list[str]]]


def read_arff(pieces: Iterator[bytes], name: str, notes: list[str]) -> Batches:
    statements = _statements(pieces, name)
    columns, zeros = _header(statements, name)
    weighted = False

    def rows() -> Iterator[list[str]]:
        nonlocal weighted
        for place, tokens in statements:
            if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
                tokens, weighted = tokens[:-3], True
            row = _sparse(tokens, zeros, place) if tokens[0] == "{" else list(map(_value, tokens))
            if len(row) != len(columns):
                raise InputError(
                    f"{place} has {len(row)} values for {len(columns)} attributes. "
                    "Put quotes around a text, and a backslash before a quote inside it."
                )
            yield row

    yield from batched(rows(), columns)
    if weighted:
        notes.append("Ignored the instance weights: each row counts once.")


def _statements(pieces: Iterator[bytes], name: str) -> Statements:
    for number, line in enumerate(lines(pieces, name), 1):
        place = f"Line {number:,} of {name}"
        tokens = [token for token in _TOKEN.findall(line) if token[0] != "%"]
        if "'" in tokens or '"' in tokens:
            raise InputError(f"{place} has a quote that is not closed. Write one in a text as \\'.")
        if tokens:
            yield place, tokens


def _header(statements: Statements, name: str) -> tuple[list[str], list[str]]:
    """The attributes' names, and the value that each has where a sparse row leaves it out."""
    names: list[str] = []
    zeros: list[str] = []
    has_text = False
    for place, tokens in statements:
        keyword = tokens[0].lower()
        if keyword == "@data":
            if not has_text:
                raise InputError(
                    f"{name} has no string attribute, so it holds no text. "
                    "Give the file from before StringToWordVector."
                )
            return unique_names(names), zeros
        if keyword == "@attribute" and len(tokens) > 2 and tokens[2].lower() != "relational":
            kind = tokens[2].lower()
            has_text |= kind == "string"
            names.append(_value(tokens[1]))
            nominal = kind == "{" and len(tokens) > 3
            zeros.append(_value(tokens[3]) if nominal else "" if kind == "string" else "0")
        elif keyword != "@relation":
            raise InputError(
                f"{place} must be @relation, @data, or an @attribute that is not relational."
            )
    raise InputError(f"{name} has no @data line, so it is not a whole ARFF file.")


def _sparse(tokens: list[str], zeros: list[str], place: str) -> list[str]:
    indices, values = tokens[1:-1:2], tokens[2:-1:2]
    known = all(index.isdecimal() and float(index) < len(zeros) for index in indices)
    if tokens[-1] != "}" or len(indices) != len(values) or not known:
        raise InputError(
            f"{place} is not a sparse row such as {{0 'text', 1 pos}}, "
            f"with indices below {len(zeros)}."
        )
    row = zeros.copy()
    for index, value in zip(indices, values, strict=True):
        row[int(index)] = _value(value)
    return row


def _value(token: str) -> str:
    if token[0] in "'\"":
        return _ESCAPE.sub(_unescape, token[1:-1])
    return "" if token == "?" else token


def _unescape(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else _CONTROLS.get(code, code)
