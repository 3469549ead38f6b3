"""Label cells that are not what they seem: several labels at once, or codes that look alike."""

import re
from collections import Counter
from collections.abc import Mapping

from weka_compact.errors import InputError
from weka_compact.files.words import fold, is_missing, listing, number

_PAIR = re.compile(r"(\d+),(\d+)")
_LIST = re.compile(r"""[\[({] ?["'].*["'][, ]+["'].*["'] ?[\])}]|.+__label__.+""")
_BRACKETS = "[](){}\"' "
_FRACTIONS = ("0", "00", "5", "50", "25", "75")  # as ratings have them


def refuse_combinations(counts: Mapping[str, int], *, too_many: bool) -> None:
    """Each combination would be a class of its own, or a rating that nobody gave.

    `too_many` if there are more combinations than a task may have classes.
    """
    rows = Counter[str]()
    for raw, count in counts.items():
        if count and len(raw) < 500 and not is_missing(raw):
            rows[fold(raw)] += count
    named = _named_combinations(rows)
    pairs = [cell for cell in rows if _PAIR.fullmatch(cell)]
    several = named + pairs if named or _are_ids(pairs, rows) else []
    if several:
        ratings = "" if named else " If they are decimal ratings, write them with a point."
        accept = "" if too_many else ", or use --unordered to make each combination a class"
        raise InputError(
            f"{sum(rows[cell] for cell in several):,} of {rows.total():,} rows have "
            f"{'several' if named else 'two'} labels, such as {listing(several, 3)}. Keep one "
            f"label in each row{accept}.{ratings}"
        )


def _named_combinations(rows: Counter[str]) -> list[str]:
    """Lists, and cells whose parts are labels in other rows."""
    alone = {cell.strip(_BRACKETS) for cell in rows}
    words = [cell for cell in rows if number(cell) is None]
    listed = {cell: _parts(cell, "[,;|]") for cell in words}
    mentions = Counter(part for parts in listed.values() if len(parts) > 1 for part in parts)
    sure, likely = set(), []
    for cell, parts in listed.items():
        # Signs that also stand inside a name count only if every part is a label by itself.
        loose = _parts(cell, "[,;|/+ ]")
        if _LIST.fullmatch(cell) or (len(loose) > 1 and loose <= alone):
            sure.add(cell)
        elif len(parts) > 1 and parts & alone:
            likely.append(cell)
            if all(part in alone or mentions[part] > 1 for part in parts):
                sure.add(cell)
    return sorted(sure.union(likely)) if sure else []


def _parts(cell: str, signs: str) -> set[str]:
    return {part.strip(_BRACKETS) for part in re.split(signs, cell)} - {""}


def _are_ids(pairs: list[str], rows: Counter[str]) -> bool:
    """Whether cells such as "1,3" are two labels, and not ratings with a decimal comma."""
    parts = [cell.split(",") for cell in pairs]
    if any(first == second != "5" and second != "0" for first, second in parts):
        return False
    of_labels = [second for first, second in parts if first in rows and second in rows]
    if all(second in _FRACTIONS for second in of_labels):
        return False
    are_few = 2 * sum(rows[cell] for cell in pairs) < rows.total()
    return len(of_labels) == len(pairs) or (are_few and 2 * len(of_labels) >= len(pairs))


def refuse_lookalikes(counts: Mapping[str, int]) -> None:
    """Nobody writes one rating as both 2.1 and 2.10, but sections are numbered so."""
    cells = {fold(raw) for raw, count in counts.items() if count}
    for cell in sorted(cells):
        if re.fullmatch(r"\d+\.[1-46-9]", cell) and f"{cell}0" in cells:
            raise InputError(
                f"The labels have both {cell} and {cell}0. If they are different codes, use "
                "--unordered. If they are one rating, write it in one way."
            )
