"""How much of some text a model knows."""

import numpy as np
import pyarrow.compute as pc

from weka_compact.features.base import Encoder
from weka_compact.features.compact import Lexicon
from weka_compact.models.model import Model
from weka_compact.text.arrays import where
from weka_compact.text.counts import Counts

_SHORTER = 8  # times


def known_words(encoder: Encoder, counts: Counts) -> np.ndarray:
    """How many of the documents' words the encoder knows, and how many there are."""
    words = counts.columns(np.flatnonzero(counts.terms.orders == 1))
    occurrences = words.matrix.sum(axis=0)
    occurrences[where(pc.match_substring_regex(words.terms.spelt(), r"^[^\pL\pN]?$"))] = 0
    known = encoder.index.find(words.terms) >= 0
    return np.array([occurrences[known].sum(), occurrences.sum()])


def mostly_unknown(known: int, total: int) -> str | None:
    """A warning, if most words are unknown."""
    if 2 * known >= total:
        return None
    return (
        f"Most words are unknown to the model ({1 - known / total:.0%}), so its predictions are "
        "weak. Train on more text, of the same language and subject."
    )


def median_words(counts: Counts) -> int:
    """The usual length of these documents, which a model keeps for `too_short`."""
    return int(np.median(counts.occurrences()))


def too_short(model: Model, counts: Counts) -> np.ndarray:
    """The texts that are far shorter than those the thesis's features were learnt from.

    A few words fill a bin or two with shares that no training text had, and leave the rest empty.
    """
    if not isinstance(model.encoder, Lexicon):
        return np.zeros(len(counts), bool)
    return _SHORTER * counts.occurrences() < model.about.get("median_words", 0)


def short_advice(model: Model) -> str:
    """The end of a warning about such texts."""
    return (
        f"far shorter than the training texts (typically {model.about['median_words']:,} words). "
        "The thesis's features can be badly wrong there, above all for ratings. Train on texts of "
        "that length, or with --preset plus."
    )
