"""Named tokenisers (thesis section 3.1.2). Each rewrites texts as tokens between spaces."""

import re
import unicodedata
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from weka_compact.errors import unknown_name
from weka_compact.text.arrays import SPACE, strings, text_bytes

_ASCII_WORDS = bytes(
    ord(c.lower()) if c.isalnum() or c == "_" else ord(" ") for c in map(chr, range(128))
)
_NON_ASCII = re.compile(r"[^\x00-\x7f]+")
_JOINERS = "\u200c\u200d"  # part of the spelling of Persian and Indic words


class _WordCharacters(dict[int, str]):
    """A `str.translate` table that keeps letters, digits and the marks on them, and writes any
    other character into the format `other`."""

    def __init__(self, other: str, special: dict[int, str]) -> None:
        super().__init__(special)
        self.other = other

    def __missing__(self, code: int) -> str:
        char = chr(code)
        if unicodedata.name(char, "").startswith(("VARIATION SELECTOR", "SOFT HYPHEN")):
            self[code] = ""
        elif char.isascii() or unicodedata.category(char)[0] in "LMN" or char in _JOINERS:
            self[code] = char
        else:
            self[code] = self.other.format(char if char.isprintable() else "")
        return self[code]


_WORD_CHARACTERS = _WordCharacters(" ", {})
_WORDS_AND_SIGNS = _WordCharacters(" {} ", {ord("’"): "'"})
_LOWER_CASE = bytes(c if 32 < c != 127 else 32 for c in range(256)).lower()
_IS_SIGN = bytes(c < 128 and _ASCII_WORDS[c] != _LOWER_CASE[c] for c in range(256))


def _translate(texts: pa.StringArray, table: bytes) -> pa.StringArray:
    offsets, data = text_bytes(texts)
    translated = pa.py_buffer(data.to_pybytes().translate(table))
    return pa.StringArray.from_buffers(len(texts), pa.py_buffer(offsets), translated)


def _where_not_ascii(
    texts: pa.StringArray, rewrite: Callable[[pa.StringArray], pa.StringArray]
) -> pa.StringArray:
    mask = pc.invert(pc.string_is_ascii(texts))
    if not mask.true_count:
        return texts
    return pc.replace_with_mask(texts, mask, rewrite(texts.filter(mask)))


def _rewrite_non_ascii(texts: pa.StringArray, table: dict[int, str]) -> pa.StringArray:
    """Compose accents, then lower the case of each run of non-ASCII and apply `table` to it.

    None of that reaches across a space, so Python sees only each distinct word, once.
    """

    def rewrite_run(run: re.Match[str]) -> str:
        return run[0].lower().translate(table)

    def rewrite_words(words: pa.StringArray) -> pa.StringArray:
        composed = (unicodedata.normalize("NFKC", word) for word in words.to_pylist())
        return strings(_NON_ASCII.sub(rewrite_run, word) for word in composed)

    def rewrite_texts(some: pa.StringArray) -> pa.StringArray:
        spaced = pc.split_pattern(some, " ")
        words = spaced.values.dictionary_encode()
        rewritten = _where_not_ascii(words.dictionary, rewrite_words).take(words.indices)
        return pc.binary_join(pa.ListArray.from_arrays(spaced.offsets, rewritten), SPACE)

    return _where_not_ascii(texts, rewrite_texts)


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


def punctuation(texts: pa.StringArray) -> pa.StringArray:
    """As `unicode`, but each sign or emoji is a token too, and "don't" stays whole."""
    offsets, buffer = text_bytes(_rewrite_non_ascii(texts, _WORDS_AND_SIGNS))
    lowered = buffer.to_pybytes().translate(_LOWER_CASE)
    data, sign = np.frombuffer(lowered, np.uint8), np.frombuffer(lowered.translate(_IS_SIGN), bool)
    in_word = np.append(~sign & (data != ord(" ")), False)
    at = np.flatnonzero(sign)
    at_edge = np.isin(at, np.concatenate([offsets, offsets - 1]))
    at = at[~((data[at] == ord("'")) & in_word[at - 1] & in_word[at + 1] & ~at_edge)]
    spaced = np.insert(data, np.column_stack([at, at + 1]).ravel(), ord(" "))
    offsets = (offsets + 2 * np.searchsorted(at, offsets)).astype(np.int32)
    return pa.StringArray.from_buffers(len(texts), pa.py_buffer(offsets), pa.py_buffer(spaced))


TOKENISERS: dict[str, Callable[[pa.StringArray], pa.StringArray]] = {
    "split": split,
    "strip": strip,
    "unicode": unicode,
    "punctuation": punctuation,
}


def tokeniser(name: str) -> Callable[[pa.StringArray], pa.StringArray]:
    """The tokeniser of that name."""
    if name not in TOKENISERS:
        raise unknown_name("tokeniser", name, TOKENISERS)
    return TOKENISERS[name]
