import datetime

import pytest

from weka_compact.errors import InputError
from weka_compact.files.dates import NO_DATE, UNREADABLE, read_dates, settle_dates
from weka_compact.text.arrays import strings


def read(*cells, order=None):
    """Each cell is a chunk of its own, as if they were far apart in a file."""
    days, _ = settle_dates([read_dates(strings([cell])) for cell in cells], "when", order)
    epoch = datetime.date(1970, 1, 1)
    return [
        day if day <= NO_DATE else str(epoch + datetime.timedelta(day)) for day in days.tolist()
    ]


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-03-25", " 2024/3/25 ", "2024.03.25", "20240325", "20240325233000", "2024年3月25日"),
        *("2024-03-25T23:30:00Z", "2024-03-25 23:30:00.123-08:00", "2024-03-25 00:30:00 +0900"),
        *("2024-03-25 23:30:00 UTC", "20240325T233000Z", "'2024-03-25", "2024-W13-1"),
        *("25/03/2024", "3/25/2024", "3/25/24 11:30 PM", "25.03.2024 23:30", "03 25, 2024"),
        *("25 March 2024", "March 25th, 2024", "25-Mar-24", "25MAR2024", "Monday, March 25, 2024"),
        *("Mon, 25 Mar 2024 23:30:00 GMT", "Mon Mar 25 23:30:00 +0000 2024", "Mon 25/03/2024"),
        *("25 mars 2024", "25. März 2024", "25 de marzo de 2024", "Reviewed on March 25, 2024"),
        *("45376", "45376.98", "45376,98", "1711409400", "1711409400.5", "1711409400000"),
        *("1.7114094e+12", "1711409400000000000", "20240325.0"),
    ],
)
def test_one_day_in_every_spelling(cell):
    assert read(cell) == ["2024-03-25"]


@pytest.mark.parametrize(
    "cell", ["2024-04", "April 2024", "Apr-24", "202404", "04/2024", "2024Q2", "Q2 2024", "2024.04"]
)
def test_a_month_or_a_quarter_is_its_first_day(cell):
    assert read(cell) == ["2024-04-01"]


@pytest.mark.parametrize(
    "cell", ["1970-01-01", "1969-12-31 16:00", "01/01/1970", "0", "1900-01-01", "9999-12-31"]
)
def test_what_an_export_writes_for_no_date_is_in_no_period(cell):
    assert read("2024-03-25", "2024-03-26", cell)[2] == UNREADABLE


def test_a_later_date_settles_the_order_of_earlier_ones():
    assert read("03/04/2024", "2024-03-04", "13/04/2024")[:2] == ["2024-04-03", "2024-03-04"]
    assert read("03/04/2024", "04/13/2024")[0] == "2024-03-04"


def test_an_order_that_nothing_settles_needs_the_option():
    with pytest.raises(InputError, match=r"'03/04/2024'.*--day-first or --month-first"):
        read("01/01/2024", "03/04/2024")
    assert read("03/04/2024", "2024-03-04", order="day-first") == ["2024-04-03", "2024-03-04"]
    assert read("03/04/2024", order="month-first") == ["2024-03-04"]


def test_two_digit_years_that_may_come_first_need_the_option():
    with pytest.raises(InputError, match="--year-first"):
        read("24-03-04", "24-05-28")
    assert read("24-03-04", order="year-first") == ["2024-03-04"]
    assert read("04-03-24", "28-05-24") == ["2024-03-04", "2024-05-28"]


def test_contradictions_are_refused():
    with pytest.raises(InputError, match=r"day first in '13/04/2024'.*month first in '04/13/2024'"):
        read("13/04/2024", "04/13/2024")
    with pytest.raises(InputError, match="'04/13/2024', which is not day-first"):
        read("04/13/2024", order="day-first")


@pytest.mark.parametrize(
    "cell", ["3 weeks ago", "March 25", "31/02/2024", "0000-00-00", "0", "4.5", "9" * 99]
)
def test_nothing_is_made_up_for_a_cell_that_is_no_date(cell):
    assert read("2024-01-01", "2024-01-02", cell, "", "#N/A")[2:] == [UNREADABLE, NO_DATE, NO_DATE]


def test_a_column_of_something_else_is_refused():
    with pytest.raises(InputError, match="holds 'good', but --when needs dates"):
        read("good", "bad", "2024")
    with pytest.raises(InputError, match="has no dates"):
        read("", "")
