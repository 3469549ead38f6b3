"""The class that a file's or folder's name gives it, among others that hold one class each."""

import os
import re
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

from weka_compact.files.labels import is_tone

_SPLITS = frozenset({"train", "training", "test", "testing", "dev", "val", "valid", "validation"})
_NOT_NAMES = frozenset({"txt", "text", "csv", "tsv", "gz", "bz2", "xz", "zip"})


def class_names(paths: Sequence[Path]) -> list[str] | None:
    """What tells the paths apart: `lines.pos` and `lines.neg`, or `pos/` and `neg/`.

    None if that is not a class, as in `train.txt` and `test.txt`.
    """
    parts = [Path(os.path.normpath(path.absolute())).parts[::-1] for path in paths]
    names = next((names for names in zip(*parts, strict=False) if len(set(names)) > 1), None)
    if names is None:
        return None
    words = [_words(name) for name in names]
    start = _shared(words)
    words = [name[start:] for name in words]
    end = _shared([name[::-1] for name in words])
    words = [name[: len(name) - end] for name in words]
    # Parts of one class, such as pos1 and pos2, or train.pos and test.pos, share its name.
    stems = [[re.sub(r"(?<=\D)\d+$", "", word) for word in name] for name in words]
    stems = [[w for w in name if not w.isdigit() and w.lower() not in _SPLITS] for name in stems]
    if all(len(name) == 1 and is_tone(name[0]) for name in stems):
        return [name[0] for name in stems]
    if not all(words) or any(word.lower() in _SPLITS for name in words for word in name):
        return None
    return ["_".join(name) for name in words]


def _shared(names: list[list[str]]) -> int:
    """How many words they all start with."""
    return len(list(takewhile(lambda words: len(set(words)) == 1, zip(*names, strict=False))))


def _words(name: str) -> list[str]:
    """Without the endings of formats. A number keeps its point and its minus: `-1`, `4.5`."""
    words = re.findall(r"(?<![^\W_])-?\d+(?:\.\d+)?(?![^\W_])|[^-_.\s]+", name)
    while len(words) > 1 and words[-1].lower() in _NOT_NAMES:
        words.pop()
    return words
