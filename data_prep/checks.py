"""Identify a corpus by its labels and tokens, however it was packed, ordered or encoded."""

import hashlib
import re
import string
from collections.abc import Iterable

from data_prep.corpus import Document

_WORD = (string.ascii_lowercase + string.digits + "_").encode()
_TO_SPACES = bytes(byte if byte in _WORD else ord(" ") for byte in range(256))
_DELETED = bytes(byte for byte in range(256) if byte not in _WORD + string.whitespace.encode())


def tokens(text: str, tokeniser: str) -> list[bytes]:
    """Lower-case words. A non-word character separates (`split`) or is deleted (`strip`)."""
    if tokeniser == "unicode":
        return " ".join(re.findall(r"\w+", text.lower())).encode().split()
    # Any other character becomes "?", which is no word character either.
    plain = text.lower().encode("ascii", "replace")
    if tokeniser == "split":
        return plain.translate(_TO_SPACES).split()
    return plain.translate(None, _DELETED).split()


def canonical(documents: Iterable[Document], tokeniser: str) -> tuple[list[Document], str]:
    """Put documents in their canonical order, training before test, and digest them.

    The order is that of a hash of each document's word characters. Leaving the spaces out of it
    keeps a document in place in a copy that breaks its words differently.
    """
    keyed = []
    for document in documents:
        words = b" ".join(tokens(document.text, tokeniser))
        place = hashlib.sha256(words.translate(None, b" ")).digest()
        labels = b"%d %d %d " % (document.label, document.positive, document.test)
        content = hashlib.sha256(labels + words).digest()
        keyed.append((document.test, place, labels, content, document))
    keyed.sort()
    digest = hashlib.sha256(b"".join(content for *_, content, _ in keyed))
    return [document for *_, document in keyed], digest.hexdigest()[:16]
