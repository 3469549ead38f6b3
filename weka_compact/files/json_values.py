"""The values of JSON text, one at a time: each line's, or those of one array."""

import codecs
import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from weka_compact.errors import InputError
from weka_compact.files.cells import MAX_DOCUMENT_BYTES, too_large
from weka_compact.files.streams import MAX_ROW_BYTES, lines

_DECODER = json.JSONDecoder(strict=False)
_SPACE = re.compile(r"[ \t\r\n]*")
_ARRAY_MEMBER = re.compile(r":\s*+(?=\[\s*+\{)")


def line_values(pieces: Iterable[bytes], name: str) -> Iterator[object]:
    for place, line in enumerate(lines(pieces, name), 1):
        if line := line.strip().removesuffix(","):
            _check_nesting(line, name)
            yield _parse(line, name, place)


def _check_nesting(row: str, name: str) -> None:
    """A long row of tiny lists or objects would take 25 times its size before it was measured."""
    if len(row) > MAX_DOCUMENT_BYTES and row.count("[") + row.count("{") > len(row) // 10:
        raise too_large(name)


def array_values(pieces: Iterable[bytes], name: str) -> Iterator[object]:
    """The items of `[...]` or of `{"reviews": [{...}, ...]}`, or else the lone value."""
    text = _Text(pieces, name)
    if text.next_sign() == "[":
        yield from text.items()
        if text.next_sign():
            raise text.fault("Extra data")
    elif text.hold_rest():
        if text.next_sign():
            value = _parse(text.held, name, text.line)
            arrays = _arrays_of_objects(value)
            yield from arrays[0] if len(arrays) == 1 else [value]
    else:
        text.at = _first_array(text.held, name)
        yield from text.items()
        if not text.hold_rest():
            raise too_large(name)
        if _arrays_of_objects(_parse('{"":0' + text.held[text.at :], name, text.line)):
            raise InputError(f"{name} holds several arrays of objects. Give one to a file.")


def _arrays_of_objects(value: object) -> list[list[object]]:
    members = value.values() if isinstance(value, dict) else ()
    return [one for one in members if isinstance(one, list) and one and isinstance(one[0], dict)]


def _first_array(start: str, name: str) -> int:
    """Where the first array of objects opens, among the members of an object too large to hold."""
    for member in islice(_ARRAY_MEMBER.finditer(start), 20):
        try:
            _parse(start[: member.end()] + "0}", name, 1)
        except InputError:  # it is inside a text or an inner object
            continue
        return member.end()
    raise too_large(name)


class _Text:
    """A window on a stream. `held` starts on `line`, and is read up to `at`."""

    def __init__(self, pieces: Iterable[bytes], name: str) -> None:
        self._pieces = codecs.iterdecode(pieces, "utf-8")
        self.name, self.held, self.at, self.line = name, "", 0, 1

    def _read_on(self) -> bool:
        if (piece := next(self._pieces, None)) is None:
            return False
        self.line += self.held.count("\n", 0, self.at)
        self.held, self.at = self.held[self.at :] + piece, 0
        return True

    def _is_full(self) -> bool:
        return len(self.held) - self.at > MAX_ROW_BYTES

    def hold_rest(self) -> bool:
        """Whether all that is left fits in the window."""
        while not self._is_full():
            if not self._read_on():
                return True
        return False

    def next_sign(self) -> str:
        """The next character that is not space, or "" at the end."""
        while True:
            if space := _SPACE.match(self.held, self.at):
                self.at = space.end()
            if self.at < len(self.held) or not self._read_on():
                return self.held[self.at : self.at + 1]

    def items(self) -> Iterator[object]:
        """Of the array that opens here."""
        self.at += 1
        sign = self.next_sign()
        while sign != "]":
            yield self._value()
            sign = self.next_sign()
            if sign == ",":
                self.at += 1
                self.next_sign()
            elif sign != "]":
                raise self.fault("Expecting ',' delimiter")
        self.at += 1

    def _value(self) -> object:
        while True:
            try:
                value, self.at = _DECODER.raw_decode(self.held, self.at)
                return value
            except json.JSONDecodeError as error:
                cut = error.msg.startswith("Unterminated") or error.pos > len(self.held) - 20
                if cut and self._is_full():
                    raise too_large(self.name) from None
                if not cut or not self._read_on():
                    raise _invalid(error, self.name, self.line) from None
                _check_nesting(self.held, self.name)
            except (RecursionError, ValueError):
                raise _too_deep(self.name) from None

    def fault(self, what: str) -> InputError:
        return _invalid(json.JSONDecodeError(what, self.held, self.at), self.name, self.line)


def _parse(text: str, name: str, line: int) -> object:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise _invalid(error, name, line) from None
    except (RecursionError, ValueError):
        raise _too_deep(name) from None


def _invalid(error: json.JSONDecodeError, name: str, line: int) -> InputError:
    near = error.doc[max(error.pos - 30, 0) : error.pos + 25]
    return InputError(
        f"Line {line + error.lineno - 1:,} of {name} is not valid JSON: {error.msg}, near "
        f"{near!r}. Give one object a line, or one array of objects."
    )


def _too_deep(name: str) -> InputError:
    return InputError(f"{name} nests too deeply or has too long a number.")
