"""One document a line: plain, or with fastText's labels."""

import re
from collections.abc import Iterator

from weka_compact.errors import InputError
from weka_compact.files.cells import Batches, batched
from weka_compact.files.streams import lines
from weka_compact.files.words import listing

_LABEL = re.compile(r"__label__(?<!\S__label__)([^\s,]+(?:,\d(?!\S))?),?[ \t]?")


def read_lines(pieces: Iterator[bytes], name: str) -> Batches:
    return batched(([line] for line in lines(pieces, name)), ["text"])


def read_fasttext(pieces: Iterator[bytes], name: str) -> Batches:
    def rows() -> Iterator[list[str]]:
        for place, line in enumerate(lines(pieces, name), 1):
            labels = list(dict.fromkeys(_LABEL.findall(line)))
            if len(labels) > 1:
                raise InputError(
                    f"Line {place:,} of {name} has several labels: {listing(labels)}. "
                    "Keep one for each document."
                )
            yield ["".join(labels), _LABEL.sub("", line).strip()]

    return batched(rows(), ["label", "text"])
