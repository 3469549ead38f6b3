"""Which words stand between an English negator and the next punctuation mark."""

import numpy as np

from weka_compact.text.keys import PADDING, ranges, word_hashes
from weka_compact.text.tokenisers import Cut

_NEGATORS = b"not no never cannot without nothing hardly"  # and any word that ends in n't
_IS_SIGN = np.array([c < 128 and not chr(c).isalnum() for c in range(256)])
_SLOT = np.uint64(52)


def _by_first_bits() -> np.ndarray:
    lengths = np.array([*map(len, _NEGATORS.split())])
    starts = np.cumsum(lengths + 1) - lengths - 1
    hashes = word_hashes(np.frombuffer(_NEGATORS + PADDING, np.uint8), starts, lengths)
    table = np.full(1 << (62 - int(_SLOT)), ~np.uint64(0))
    table[hashes >> _SLOT] = hashes
    return table


_NEGATOR_AT = _by_first_bits()


def negated(cut: Cut, hashes: np.ndarray) -> np.ndarray:
    """The places of those words."""
    text, starts, lengths, offsets = cut
    listed = (_NEGATOR_AT.take((hashes >> _SLOT).view(np.int64)) == hashes).nonzero()[0]
    marks = (text == ord("'")).nonzero()[0]
    marks = marks[(text[marks - 1] == ord("n")) & (text[marks + 1] == ord("t"))]
    holders = starts.searchsorted(marks, "right") - 1
    ends_so = (starts[holders] < marks) & (starts[holders] + lengths[holders] == marks + 2)
    opens = np.concatenate([listed, holders[ends_so]]) + 1
    if not len(opens):
        return opens
    opens.sort()
    initials, stops = text.take(starts), np.empty(len(starts) + 1, bool)
    _IS_SIGN.take(initials, out=stops[:-1], mode="clip")
    if len(foreign := (initials > 127).nonzero()[0]):
        stops[foreign] = _are_signs(text, starts[foreign])
    stops[offsets] = True
    ends = stops.nonzero()[0]
    closes = ends[ends.searchsorted(opens)]
    first = np.ones(len(opens), bool)
    np.not_equal(closes[1:], closes[:-1], out=first[1:])
    return ranges(opens[first], (closes - opens)[first])


def _are_signs(text: np.ndarray, starts: np.ndarray) -> np.ndarray:
    leads = np.ndarray(len(text) - 3, "S4", text, strides=(1,))[starts]
    kinds, which = np.unique(leads.view(np.uint32), return_inverse=True)
    initials = (lead.decode(errors="replace")[0] for lead in kinds.view("S4").tolist())
    return np.array([not initial.isalnum() for initial in initials])[which]
