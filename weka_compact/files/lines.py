"""One document a line: plain, after its label and a space, or with fastText's labels."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import pyarrow as pa

from weka_compact.files.cells import BATCH_BYTES, Batches, as_text, batched
from weka_compact.files.streams import lines
from weka_compact.files.words import is_usual_name, listing
from weka_compact.text.arrays import strings

_BATCH_LINES = BATCH_BYTES // 32
_LABEL = re.compile(r"__label__(?<!\S__label__)([^\s,]+(?:,\d(?!\S))?),?[ \t]?")
_FIRST_WORD = re.compile(r"\s*(\S*)\s*(.*)", re.DOTALL)


def read_lines(blocks: Iterable[bytes]) -> Batches:
    """Each block of whole lines is passed on before the next is asked for."""
    for block in blocks:
        found = block.splitlines()
        for start in range(0, len(found), _BATCH_LINES):
            texts = strings(map(bytes.decode, found[start : start + _BATCH_LINES]))
            yield pa.RecordBatch.from_arrays([texts], ["text"])


def read_spaced(
    pieces: Iterator[bytes], name: str, notes: list[str], *, header_rows: int | None
) -> Batches:
    """The first word of a line is its label, and the rest is its text."""
    rows = (_FIRST_WORD.findall(line)[0] for line in lines(pieces, name))
    head = list(islice(rows, header_rows or 1))
    if header_rows is None:
        header_rows = int(bool(head) and all(map(is_usual_name, head[0])))
    if header_rows:
        notes.append(f"Skipped the header: {listing(map(' '.join, head), 3)}.")
    return batched(chain(head[header_rows:], rows), ["label", "text"])


def read_fasttext(pieces: Iterator[bytes], name: str) -> Batches:
    """A line's several labels become a list, as JSON would give them."""

    def rows() -> Iterator[list[str]]:
        for line in lines(pieces, name):
            glued = (found.split("__label__") for found in _LABEL.findall(line))
            labels = sorted(set(filter(None, chain.from_iterable(glued))))
            label = as_text(labels) if len(labels) > 1 else "".join(labels)
            yield [label, _LABEL.sub("", line).strip()]

    return batched(rows(), ["label", "text"])
