"""How much of some text a model knows, and which texts are the same."""

import numpy as np
import pyarrow.compute as pc

from weka_compact.features.base import Encoder
from weka_compact.text.arrays import where
from weka_compact.text.counts import Counts, common_terms


def known_words(encoder: Encoder, counts: Counts) -> np.ndarray:
    """How many of the documents' words the encoder knows, and how many there are."""
    occurrences = counts.matrix.sum(axis=0)
    occurrences[where(pc.match_substring_regex(counts.terms, r" |^[^\pL\pN]$"))] = 0
    known = common_terms(encoder.terms, counts.terms)[1]
    return np.array([occurrences[known].sum(), occurrences.sum()])


def mostly_unknown(known: int, total: int) -> str | None:
    """A warning, if most words are unknown."""
    if 2 * known >= total:
        return None
    return (
        f"Most words are unknown to the model ({1 - known / total:.0%}), so its predictions are "
        "weak. Train on more text, of the same language and subject."
    )


def fingerprints(counts: Counts) -> np.ndarray:
    """One number per document, shared only by documents with the very same counts."""
    keys = np.random.RandomState(0).randint(2**63, size=len(counts.terms), dtype=np.uint64)
    return counts.matrix.astype(np.uint64) @ keys
