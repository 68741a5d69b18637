from datetime import date

import pytest

from kbkit.text.dates import is_day_first, readings


@pytest.mark.parametrize(
    "written",
    [
        "2016-09-26", "2016/9/26", "20160926", "2016-09-26T23:10:00-05:00", "26.09.2016",
        "9/26/2016", "26/9/16", "26 September 2016", "Sept. 26, 2016", "26-Sep-16",
        "Mon, 26 Sep 2016 21:00:00 EST", "1474848000", "1474848000000",
    ],
)  # fmt: skip
def test_spellings_of_one_day(written):
    assert readings(written) == ((date(2016, 9, 26), date(2016, 9, 26)),)


def test_a_year_of_two_digits_is_not_in_the_future():
    assert readings("23/4/71")[0].first == date(1971, 4, 23)
    assert readings("23/4/2071")[0].first == date(2071, 4, 23)


def test_a_vague_date_is_a_period():
    assert readings("2016") == readings("2016.0") == ((date(2016, 1, 1), date(2016, 12, 31)),)
    assert readings("February 2016") == ((date(2016, 2, 1), date(2016, 2, 29)),)


def test_an_ambiguous_date_has_both_readings():
    assert [period.first for period in readings("01/02/2024")] == [
        date(2024, 1, 2),
        date(2024, 2, 1),
    ]


@pytest.mark.parametrize("written", ["", "None", "soon", "May", "12", "2016-13-01", "9" * 40])
def test_what_is_no_date(written):
    assert readings(written) == ()


@pytest.mark.parametrize(
    ("column", "month"),
    [(["13/01/2021", ""], 1), (["1/13/21 10:00", "2021-05-20"], 8), (["13/1/21", "1/13/21"], None)],
)
def test_a_column_settles_the_order_of_day_and_month(column, month):
    found = readings("08/01/2021", is_day_first(column))
    assert [each.first.month for each in found] == ([month] if month else [1, 8])
