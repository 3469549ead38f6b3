"""A digest of the code that makes predictions, so that no fold outlives a change to it."""

import functools
import hashlib
import inspect
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import scipy

_PACKAGE = Path(__file__).parent.parent
ROOMS = ("adaptation", "bridge", "features", "files", "measures", "models", "text")


def digest_of(files: Iterable[Path], *more: str) -> str:
    digest = hashlib.sha256(repr(more).encode())
    for file in sorted(files):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:16]


@functools.cache
def code_digest() -> str:
    """Covers the rooms that methods are made of, the helper jars and the numerical libraries."""
    files = [f for r in ROOMS for kind in ("*.py", "*.jar") for f in (_PACKAGE / r).rglob(kind)]
    return digest_of([*files, _PACKAGE / "defaults.py"], np.__version__, scipy.__version__)


def outside_code(kind: type) -> dict[str, str]:
    """The digest of the file that defines a part of a method, if it is in none of those rooms."""
    file = Path(inspect.getfile(kind))
    covered = any(file.is_relative_to(_PACKAGE / room) for room in ROOMS)
    return {} if covered else {"code": digest_of([file])}
