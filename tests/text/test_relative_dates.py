from datetime import date

import pytest

from kbkit.text.dates import date_of
from kbkit.text.relative_dates import with_absolute_dates

WEDNESDAY = date(2020, 1, 1)


@pytest.mark.parametrize(
    ("text", "resolved"),
    [
        ("It shut last year.", "It shut in 2019."),
        ("Last year, it shut.", "In 2019, it shut."),
        ("IT SHUT LAST YEAR", "IT SHUT in 2019"),
        ("It opens next year.", "It opens in 2021."),
        ("It shut earlier this year.", "It shut in 2020."),
        ("It shut late last year.", "It shut in late 2019."),
        ("It shut in May last year.", "It shut in May 2019."),
        ("It shut on 4 May last year.", "It shut on 4 May 2019."),
        ("Shut since last year.", "Shut since 2019."),
        ("Up on last year's sales.", "Up on 2019's sales."),
        ("More than last year.", "More than in 2019."),
        ("It shut last month.", "It shut in December 2019."),
        ("It shut last March.", "It shut in March 2019."),
        ("It shut yesterday.", "It shut on 31 December 2019."),
        ("It shut yesterday morning.", "It shut on 31 December 2019."),
        ("It shut last Wednesday.", "It shut on 25 December 2019."),
        ("It opens next Monday.", "It opens on 6 January 2020."),
        ("It shut two years ago.", "It shut in 2018."),
        ("It shut 3 days ago.", "It shut on 29 December 2019."),
        ("Up from a year ago.", "Up from 2019."),
    ],
)
def test_relative_dates_are_resolved(text, resolved):
    assert with_absolute_dates(text, WEDNESDAY) == resolved
    assert with_absolute_dates(text, None) == text


@pytest.mark.parametrize(
    "text",
    [
        "In the last year of the war.", "In its last year.", "In Ada's last year.",
        "Over the last year.", "On the last Friday.", "Her last night in Rome.",
        "More than two years ago.", "Two or three years ago.", "Twenty-five years ago.",
        "Twenty five years ago.", "Some 2.5 years ago.", "10,000 years ago.", "This may help.",
        "They sang Yesterday twice.", "A last march on Rome.",
    ],
)  # fmt: skip
def test_what_names_no_one_date_is_left(text):
    assert with_absolute_dates(text, WEDNESDAY) == text


@pytest.mark.parametrize(
    ("meta", "resolved"),
    [
        ({"Published At": "9 June 2022"}, "in 2021, in May 2022, on 8 June 2022"),
        ({"date": "2022-06"}, "in 2021, in May 2022, yesterday"),
        ({"date": "soon", "year": 2022}, "in 2021, last month, yesterday"),
        ({"date": "01/02/2022"}, "in 2021, last month, yesterday"),
        ({"source": "2022"}, "last year, last month, yesterday"),
    ],
)
def test_a_vague_date_resolves_only_what_it_can(meta, resolved):
    assert with_absolute_dates("last year, last month, yesterday", date_of(meta)) == resolved
