"""What a reader yields and what a caller gets."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import numpy as np


class CorpusUnavailable(Exception):
    """No usable copy is at hand. The message says how to supply one."""


class Document(NamedTuple):
    text: str
    label: int
    positive: bool
    test: bool = False


@dataclass(frozen=True, eq=False)
class Corpus:
    """Labelled documents, in an order that depends on their contents alone."""

    name: str
    texts: list[str] = field(repr=False)
    classes: tuple[str, ...]
    """The whole ordinal scale, lowest first, including classes with no document."""
    labels: np.ndarray = field(repr=False)
    """Each document's position in `classes`."""
    positive: np.ndarray = field(repr=False)
    """Each document's side in the binary task, which is also the side that scores its words."""
    test: np.ndarray | None = field(repr=False)
    """The test documents, where the corpus has a fixed split."""
    tokeniser: str
    """The tokeniser that gives Table 2.1's word counts: "split", "strip" or "unicode"."""
    digest: str
    """The first 16 hex digits of a SHA-256 over the labels and tokens."""
    intact: bool
    """False when a digest is on record and this copy has another."""
    stand_in: str | None
    """What takes the place of the thesis's data, or None for an original."""
