"""Named tokenisers (thesis section 3.1.2). Each rewrites texts as tokens between spaces."""

import unicodedata
from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc

from weka_compact.errors import unknown_name
from weka_compact.text.arrays import strings, text_bytes

_ASCII_WORDS = bytes(
    ord(c.lower()) if c.isalnum() or c == "_" else ord(" ") for c in map(chr, range(128))
)
_JOINERS = "\u200c\u200d"  # part of the spelling of Persian and Indic words


class _WordCharacters(dict[int, str]):
    """A `str.translate` table that blanks all but letters, digits and the marks on them."""

    def __missing__(self, code: int) -> str:
        char = chr(code)
        if unicodedata.name(char, "").startswith(("VARIATION SELECTOR", "SOFT HYPHEN")):
            self[code] = ""
        elif char.isascii() or unicodedata.category(char)[0] in "LMN" or char in _JOINERS:
            self[code] = char
        else:
            self[code] = " "
        return self[code]


_WORD_CHARACTERS = _WordCharacters()


def _translate(texts: pa.StringArray, table: bytes) -> pa.StringArray:
    offsets, data = text_bytes(texts)
    translated = pa.py_buffer(data.to_pybytes().translate(table))
    return pa.StringArray.from_buffers(len(texts), pa.py_buffer(offsets), translated)


def _rewrite_non_ascii(texts: pa.StringArray, table: dict[int, str]) -> pa.StringArray:
    """Compose accents, lower the case and apply `table`, in those texts that need it."""
    mask = pc.invert(pc.string_is_ascii(texts))
    if not mask.true_count:
        return texts
    rewritten = strings(
        unicodedata.normalize("NFKC", text).lower().translate(table)
        for text in texts.filter(mask).to_pylist()
    )
    return pc.replace_with_mask(texts, mask, rewritten)


def split(texts: pa.StringArray) -> pa.StringArray:
    """Lower-case ASCII words; any other character becomes a space: "don't" is "don", "t"."""
    return _translate(texts, _ASCII_WORDS + b" " * 128)


def strip(texts: pa.StringArray) -> pa.StringArray:
    """Lower-case ASCII words; any other character is deleted: "don't" is "dont"."""
    return pc.ascii_lower(pc.replace_substring_regex(texts, r"[^\w\s\v]+", ""))


def unicode(texts: pa.StringArray) -> pa.StringArray:
    """As `split`, but the letters, marks and digits of every script are word characters."""
    texts = _rewrite_non_ascii(texts, _WORD_CHARACTERS)
    return _translate(texts, _ASCII_WORDS + bytes(range(128, 256)))


TOKENISERS: dict[str, Callable[[pa.StringArray], pa.StringArray]] = {
    "split": split,
    "strip": strip,
    "unicode": unicode,
}


def tokeniser(name: str) -> Callable[[pa.StringArray], pa.StringArray]:
    """The tokeniser of that name."""
    if name not in TOKENISERS:
        raise unknown_name("tokeniser", name, TOKENISERS)
    return TOKENISERS[name]
