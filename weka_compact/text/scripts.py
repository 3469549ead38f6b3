"""Rewriting text beyond ASCII, so that a tokeniser can take every such byte as part of a word."""

import re
import unicodedata

import numpy as np
import pyarrow as pa

from weka_compact.text.arrays import strings, take, text_bytes, to_numpy

_NON_ASCII = re.compile(r"[^\x00-\x7f]+")
_JOINERS = "\u200c\u200d"  # part of the spelling of Persian and Indic words
_UNSPACED = re.compile(r"(CJK|IDEOGRAPHIC|HIRAGANA|KATAKANA|BOPOMOFO|THAI|LAO|KHMER|MYANMAR)\b")
_ATTACHED = "\x01"  # takes the space before it away
# The spaces inside an emoji of several characters: a joined one, a skin tone or a flag.
_JOINED_EMOJI = re.compile(" (\u200d) |  ([\U0001f3fb-\U0001f3ff])")
_FLAG = re.compile("([\U0001f1e6-\U0001f1ff])  ([\U0001f1e6-\U0001f1ff])")


class Rewriting(dict[int, str]):
    """Composes accents, lowers the case, and keeps letters, digits and the marks on them.

    With `signs`, any other character stands between spaces, and else it goes. With `unspaced`, so
    does each letter, with its marks, of a script that is written without spaces. With `emoji`, one
    of several characters stays whole. The dictionary is the table for `str.translate`.
    """

    def __init__(self, signs: bool = False, unspaced: bool = False, emoji: bool = False) -> None:
        super().__init__({ord("’"): "'"} if signs else {})
        self.signs, self.unspaced, self.emoji = signs, unspaced, emoji

    def __missing__(self, code: int) -> str:
        char = chr(code)
        name, kind = unicodedata.name(char, ""), unicodedata.category(char)[0]
        if name.startswith(("VARIATION SELECTOR", "SOFT HYPHEN")):
            self[code] = ""
        elif self.unspaced and kind in "LM" and _UNSPACED.match(name):
            self[code] = f" {char} " if kind == "L" else f"{_ATTACHED}{char} "
        elif char.isascii() or kind in "LMN" or char in _JOINERS:
            self[code] = char
        else:
            self[code] = f" {char} " if self.signs and char.isprintable() else " "
        return self[code]

    def __call__(self, texts: pa.StringArray) -> pa.StringArray:
        """Python sees only the pieces beyond ASCII, and each distinct one once."""
        offsets, buffer = text_bytes(texts)
        text = np.frombuffer(buffer, np.uint8)
        if text.max(initial=0) < 128:
            return texts
        cuts = _cuts(text, offsets)
        pieces = pa.StringArray.from_buffers(len(cuts) - 1, pa.py_buffer(cuts), buffer)
        foreign = (text[cuts[1:] - 1] > 127).nonzero()[0]
        distinct = take(pieces, foreign).dictionary_encode()
        composed = (unicodedata.normalize("NFKC", word) for word in distinct.dictionary.to_pylist())
        rewritten = strings(_NON_ASCII.sub(self._run, word) for word in composed)
        chosen = np.arange(len(pieces))
        chosen[foreign] = len(pieces) + to_numpy(distinct.indices)
        starts, joined = text_bytes(take(pa.concat_arrays([pieces, rewritten]), chosen))
        offsets = starts[cuts.searchsorted(offsets)]
        return pa.StringArray.from_buffers(len(texts), pa.py_buffer(offsets), joined)

    def _run(self, run: re.Match[str]) -> str:
        text = run[0].lower().translate(self).replace(f" {_ATTACHED}", "").replace(_ATTACHED, "")
        return _FLAG.sub(r"\1\2", _JOINED_EMOJI.sub(r"\1\2", text)) if self.emoji else text


def _cuts(text: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Where the texts part into pieces that are ASCII, or else end beyond it.

    An accent belongs with the letter before it, and nothing reaches across a space.
    """
    foreign = (text > 127).nonzero()[0]
    gaps = (foreign[1:] - foreign[:-1] > 1).nonzero()[0]
    starts = np.maximum(foreign[np.append(0, gaps + 1)] - 1, 0)
    ends = foreign[np.append(gaps, -1)] + 1
    apart = (starts[1:] > ends[:-1]) | (text[starts[1:]] == ord(" "))
    apart |= offsets.take(offsets.searchsorted(starts[1:] + 1), mode="clip") == starts[1:] + 1
    cuts = [offsets, starts[np.append(True, apart)], ends[np.append(apart, True)]]
    ascending = np.sort(np.concatenate(cuts).astype(np.int32))
    return ascending[np.append(True, ascending[1:] > ascending[:-1])]
