"""Totals, footers and other exports' headers, wherever they stand, that would become a class."""

import re
from collections.abc import Collection, Mapping

from weka_compact.errors import InputError
from weka_compact.files.labels import is_blank, is_tone
from weka_compact.files.words import fold, is_usual_name, label_key, listing, number

_TOTAL = re.compile(r"(grand |sub-? ?)?(totals?|sum|count|average|avg|mean|median)\b\S*( \S+){0,2}")
_FOOTER = re.compile(r"(exported|generated|printed|downloaded) (by|on|from|at) .*\d.*|source: .*")
_FEW = 4  # rows, or one in a hundred


def refuse_summaries(
    name: str, counts: Mapping[str, int], first_texts: Mapping[str, str], named: Collection[str]
) -> None:
    """A rare label is judged by the text of its first row, unless the user `named` its key."""
    few = max(_FEW, sum(counts.values()) // 100)
    suspects = [
        label
        for label, rows in counts.items()
        if rows <= few and not is_blank(label) and not is_tone(label)
        if _is_summary(fold(first_texts[label]), label)
    ]
    others = [label for label in counts if label not in suspects and not is_blank(label)]
    known = {*named, *map(label_key, others)}
    strays = [s for s in suspects if label_key(s) not in known and not _is_rating(s, others)]
    if strays and len(others) > 1:
        options = " ".join(f"--drop-label {listing([label])}" for label in strays[:10])
        raise InputError(
            f"{name} has the label {listing(strays[:1])} on a row whose text is "
            f"{listing([first_texts[strays[0]]])}, and on hardly any other. If that is a total, a "
            f"footer or a header, use {options}. If it is data, reword that text."
        )


def _is_summary(text: str, label: str) -> bool:
    is_total = number(label) is not None and _TOTAL.fullmatch(text)
    is_header = is_usual_name(text) and is_usual_name(label)
    return bool(is_total or is_header or _FOOTER.fullmatch(text))


def _is_rating(label: str, others: Collection[str]) -> bool:
    """As the one "Total junk" is, with the only single star."""
    value, ratings = number(label), [n for n in map(number, others) if n is not None]
    if value is None or not ratings:
        return False
    is_on_steps = value % 1 in {0, *(rating % 1 for rating in ratings)}
    return is_on_steps and min(ratings) - 2 <= value <= max(ratings) + 2
