"""A column of dates, as spreadsheets and exports write them.

A date is the day as it is written: the time and the zone are left aside. Unix times are in UTC.
"""

import datetime
import functools
import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser

from weka_compact.errors import InputError, unknown_name
from weka_compact.files.words import fold, is_missing, listing
from weka_compact.text.arrays import to_numpy

DATE_ORDERS = ("day-first", "month-first", "year-first")
NO_DATE, UNREADABLE = -(10**6), -(10**6) - 1  # among days since 1970

_EPOCH = datetime.date(1970, 1, 1)
_SERIAL_OF_EPOCH = 25_569  # in a spreadsheet
_YEARS = range(1901, 2100)
_TIME = (
    r"(?i)(?:t|\b)\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?\s*(?:[ap]\.?m\b\.?)?"
    r"\s*(?:z\b|utc|gmt)?\s*(?:[+-]\d\d(?::?\d\d)?\b)?(?:\[.*\])?"
    r"|t\d{6}(?:[.,]\d+)?(?:z|[+-]\d{2,4})?$"
)
_NUMBER = re.compile(r"\d{4,19}(?:[.,]0*)?|\d{5,19}[.,]\d+|\d(?:\.\d+)?e\+?\d\d?")
_TRIPLE = re.compile(r"(?<!\d)(\d{1,2})[-/., ]+(\d{1,2})[-/., ]+(\d{4}|\d\d)(?!\d)")
_QUARTER = re.compile(r"(\d{4})[-/ ]?q([1-4])|q([1-4])[-/ ]?(\d{4})")
_OTHER_MONTHS = (
    "janvier janv januar enero ene", "février févr fevrier februar febrero", "mars märz mär marzo",
    "avril avr abril abr", "mai mayo", "juin juni junio", "juillet juil juli julio",
    "août aout agosto", "septembre septiembre", "octobre oktober okt octubre",
    "novembre noviembre", "décembre déc decembre dezember dez diciembre dic",
)  # fmt: skip


class _Names(parser.parserinfo):
    """Months in French, German and Spanish too."""

    MONTHS = [  # noqa: RUF012
        (*english, *others.split())
        for english, others in zip(parser.parserinfo.MONTHS, _OTHER_MONTHS, strict=True)
    ]


_PARSER = parser.parser(_Names())


class DatedCells(NamedTuple):
    """Each cell's day under each of `DATE_ORDERS`, and some cells to quote, by their kind."""

    days: np.ndarray
    examples: dict[str, str]


def read_dates(cells: pa.StringArray) -> DatedCells:
    # Without their times, a file's dates are few, and each is parsed once.
    short = pc.replace_substring_regex(pc.utf8_slice_codeunits(cells, 0, 100), _TIME, " ")
    distinct = short.dictionary_encode()
    readings = [_readings(cell) for cell in distinct.dictionary.to_pylist()]
    days = np.array(readings, np.int32).reshape(-1, 3)[to_numpy(distinct.indices)]
    days[(days == 0) | (days == -1)] = UNREADABLE  # a Unix time of 0, in any zone, stands for none
    by_day, by_month, by_year = days.T
    kinds = {
        "unreadable": (days == UNREADABLE).all(axis=1),
        "not day-first": (by_day == UNREADABLE) & (by_month != UNREADABLE),
        "not month-first": (by_month == UNREADABLE) & (by_day != UNREADABLE),
        "not year-first": (by_year == UNREADABLE) & (np.maximum(by_day, by_month) != UNREADABLE),
        "swappable": (by_day != by_month) & (np.minimum(by_day, by_month) != UNREADABLE),
        "short": (by_year != by_day) & (by_year != UNREADABLE),
    }
    found = {kind: cells[int(rows.argmax())].as_py() for kind, rows in kinds.items() if rows.any()}
    return DatedCells(days, found)


def check_order(order: str | None) -> None:
    if order not in (None, *DATE_ORDERS):
        raise unknown_name("order of dates", str(order), DATE_ORDERS)


def settle_dates(
    parts: list[DatedCells], column: str, order: str | None = None
) -> tuple[np.ndarray, str | None]:
    """Each row's day since 1970, in the one order that fits, and a cell that is no date."""
    days = np.concatenate([part.days for part in parts])
    seen = {kind: cell for part in reversed(parts) for kind, cell in part.examples.items()}
    quoted = {kind: listing([cell]) for kind, cell in seen.items()}
    if order and f"not {order}" in seen:
        raise InputError(
            f"The column {column!r} holds {quoted[f'not {order}']}, which is not {order}. "
            f"Correct it, or leave out --{order}."
        )
    chosen = days[:, DATE_ORDERS.index(order or _only_order(days, quoted, column))]
    dated, unreadable = (chosen > NO_DATE).sum(), (chosen == UNREADABLE).sum()
    if dated <= unreadable:
        holds = f"holds {quoted['unreadable']}" if "unreadable" in seen else "has no dates"
        raise InputError(
            f"The column {column!r} {holds}, but --when needs dates with a year, such as "
            "2024-03-31, 31/03/2024 or March 2024. Name another column, or leave out --when."
        )
    return chosen, seen.get("unreadable")


def _only_order(days: np.ndarray, quoted: dict[str, str], column: str) -> str:
    fitting = [order for order in DATE_ORDERS[:2] if f"not {order}" not in quoted]
    if "short" in quoted and "not year-first" not in quoted:
        # Days taken for years scatter the dates over three decades.
        spans = [np.ptp(own[own > NO_DATE]) if (own > NO_DATE).any() else 0 for own in days.T]
        if all(spans[2] < spans[DATE_ORDERS.index(order)] for order in fitting):
            raise InputError(
                f"In the column {column!r}, the year of {quoted['short']} could come first or "
                "last. Add --year-first, --day-first or --month-first."
            )
    if not fitting:
        raise InputError(
            f"The column {column!r} has the day first in {quoted['not month-first']} and the month "
            f"first in {quoted['not day-first']}. Write all its dates one way, such as 2024-03-31."
        )
    if len(fitting) == 2 and "swappable" in quoted:
        raise InputError(
            f"In the column {column!r}, the day and month of {quoted['swappable']} could be "
            "either way round, and no other date settles it. Add --day-first or --month-first."
        )
    return fitting[0]


@functools.lru_cache(maxsize=1 << 15)
def _readings(cell: str) -> tuple[int, ...]:
    text = fold(cell).lstrip("'")
    if _NUMBER.fullmatch(text):
        return (_from_number(float(text.replace(",", "."))),) * 3
    if is_missing(text) or text in ("-", "nat", "none"):
        return (NO_DATE,) * 3
    if found := _TRIPLE.search(text):
        a, b, c = map(int, found.groups())
        short = len(found[1]) == len(found[3]) == 2
        return _day(c, b, a), _day(c, a, b), _day(a, b, c) if short else UNREADABLE
    return (_from_words(text),) * 3


def _day(year: int, month: int, day: int) -> int:
    year += 0 if year > 99 else 2000 if year < 69 else 1900  # as POSIX has it
    try:
        return (datetime.date(year, month, day) - _EPOCH).days if year in _YEARS else UNREADABLE
    except ValueError:
        return UNREADABLE


def _from_number(value: float) -> int:
    """2024, 202403, 20240331, a spreadsheet's serial number, or Unix time in any usual unit."""
    whole = int(value)
    if whole in _YEARS:
        return _day(whole, 1, 1)
    if 10_000 <= whole < 73_000:
        return whole - _SERIAL_OF_EPOCH
    if whole // 100 in _YEARS:
        return _day(*divmod(whole, 100), 1)
    for time in (1, 10**6):
        if (date := whole // time) // 10_000 in _YEARS:
            return _day(date // 10_000, *divmod(date % 10_000, 100))
    for unit in (1, 10**3, 10**6, 10**9):
        if 3e8 <= value / unit < 4e9:
            return whole // (86_400 * unit)
    return UNREADABLE


def _from_words(text: str) -> int:
    if found := _QUARTER.fullmatch(text):
        return _day(int(found[1] or found[4]), 3 * int(found[2] or found[3]) - 2, 1)
    text = re.sub(r"^([^\W\d]+)[-/](\d\d)$", r"\1 20\2", text)  # a spreadsheet's Mar-24
    text = re.sub(r"^(\d{4})[.年] ?(\d\d?)(?:[.月] ?|$)", r"\1-\2-", text).rstrip("-.日")
    try:
        if re.fullmatch(r"\d{4}-?w\d\d(-?\d)?", text):
            dates = [parser.isoparse(text.upper())] * 2
        else:  # a year or a month that the cell lacks would be taken from the default
            defaults = datetime.datetime(2000, 1, 1), datetime.datetime(2004, 3, 1)
            dates = [_PARSER.parse(text, d, ignoretz=True, fuzzy=True) for d in defaults]
    except (ValueError, ArithmeticError):
        return UNREADABLE
    return _day(*dates[0].timetuple()[:3]) if dates[0] == dates[1] else UNREADABLE
