from math import inf

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kbkit.text.quantities.parsing import quantities
from kbkit.text.quantities.roles import Role, mentions

YEAR = 365.25 * 86400


def only(text):
    (found,) = quantities(text)
    return found


@pytest.mark.parametrize("case", [str, str.upper, str.lower])
@pytest.mark.parametrize(
    ("text", "value", "dimension"),
    [
        ("It has 12,480 seats.", 12480, "count"),
        ("It has 12 , 480 seats .", 12480, "count"),
        ("It has 12\u202f480 seats.", 12480, "count"),
        ("It has 1,20,000 seats.", 120000, "count"),
        ("It has 1800 seats.", 1800, "count"),
        ("It has forty-two seats.", 42, "count"),
        ("It has two dozen seats.", 24, "count"),
        ("It has a hundred and six seats.", 106, "count"),
        ("It has two hundred and five thousand seats.", 205000, "count"),
        ("It has three million four hundred thousand seats.", 3.4e6, "count"),
        ("It has half a million seats.", 5e5, "count"),
        ("It has a quarter of a million seats.", 2.5e5, "count"),
        ("It has 3.5m readers.", 3.5e6, "count"),
        ("It has 40k readers.", 4e4, "count"),
        ("She won three times.", 3, "count"),
        ("It is 3.5m long.", 3.5, "length"),
        ("It is a 26-mile race.", 41842.944, "length"),
        ("He is 5 ft 11 in tall.", 1.8034, "length"),
        ("It covers 3 km 2 .", 3e6, "area"),
        ("It cost $ 1.7 billion .", 1.7e9, "money $"),
        ("It cost US$17m.", 1.7e7, "money $"),
        ("It cost €17 m.", 1.7e7, "money €"),
        ("It cost 80p.", 0.8, "money £"),
        ("It cost nine pounds.", 9, "money £"),
        ("It weighs two pounds.", 907.18474, "mass"),
        ("It took two and a half hours.", 9000, "time"),
        ("It took 2 1/2 hours.", 9000, "time"),
        ("It took 2¼ hours.", 8100, "time"),
        ("It took 2 hours and 30 minutes.", 9000, "time"),
        ("It took half an hour.", 1800, "time"),
        ("It took an hour and a half.", 5400, "time"),
        ("She is 41 years old.", 41 * YEAR, "age"),
        ("She died aged 41.", 41 * YEAR, "age"),
        ("It was −40 °F.", -40, "temperature"),
        ("It was minus 4 degrees Celsius.", -4, "temperature"),
        ("It was 12.5 per cent.", 0.125, "share"),
        ("Three-quarters agreed.", 0.75, "share"),
        ("One in eight agreed.", 0.125, "share"),
        ("Seven out of 10 agreed.", 0.7, "share"),
        ("It rose by 25 basis points.", 0.0025, "share points"),
        ("Tower: Ansel, Height (ft): 100.", 30.48, "length"),
        ("Cost (£m): 4.5.", 4.5e6, "money £"),
        ("Population (thousands): 85.", 85000, "count"),
    ],
)
def test_spellings_of_an_amount(text, value, dimension, case):
    found = only(case(text))
    assert (found.amount.stated, found.dimension) == (pytest.approx((value, value)), dimension)


@pytest.mark.parametrize(
    "text",
    [
        "It opened in 1987, on 3 May.", "It opened on May 3, 1987.", "On 1987-05-03 at 10:30.",
        "In 2019 sales began.", "The 2016 elections.", "The 1998-99 season.", "In the 1970s.",
        "It came 3rd.", "Her third novel.", "A third novel.", "In the second half.",
        "His half-brother.", "Release v2.1 and 3.0.1.", "COVID-19 and H5N1.", "Type 2 diabetes.",
        "Phase three began.", "The Boeing 747 flew.", "One of them left.", "As shown [12].",
        "A double album.", "The most visited parks.", "Doors open at 7 pm.", "Built in 300 BC.",
    ],
)  # fmt: skip
def test_what_is_no_amount(text):
    assert quantities(text) == []


@pytest.mark.parametrize(
    ("text", "low", "high"),
    [
        ("between 3 and 5 million people", 3e6, 5e6),
        ("between two hundred and three hundred people", 200, 300),
        ("£3-5 million", 3e6, 5e6),
        ("10–20%", 0.1, 0.2),
        ("eight to 14 minutes", 480, 840),
        ("no fewer than 30 people", 30, inf),
        ("30 or more people", 30, inf),
        ("at most 30 people", -inf, 30),
        ("most voters agreed", 0.5, inf),
    ],
)
def test_ranges_and_bounds(text, low, high):
    assert only(text).amount.stated == pytest.approx((low, high))


@pytest.mark.parametrize(
    ("stated", "claimed", "holds"),
    [
        ("6,120", "over 6,000", True), ("6,120", "under 6,120", False),
        ("6,120", "at most 6,120", True), ("6,120", "about 6,000", True),
        ("6,120", "nearly 6,000", False), ("6,120", "just over 6,000", True),
        ("6,120", "6,000", None), ("6,012", "6,000", True), ("6,123", "6,124", False),
        ("42", "40", False), ("4.1%", "4%", True), ("4.1%", "4.2%", False),
        ("$2.4bn", "$2 billion", None), ("$2.4bn", "$2.43bn", None), ("$0.35bn", "$350m", True),
        ("at least 70", "over 60", True), ("at least 70", "over 80", None),
        ("at least 70", "70", None), ("at least 70", "under 70", False),
        ("about 70", "over 70", None), ("about 70", "about 700", False),
        ("up to 16 feet", "up to 50 feet", False), ("16 feet", "up to 50 feet", None),
        ("30 to 40", "35", None), ("35", "30 to 40", True), ("100 °C", "212 °F", True),
        ("24.6%", "a quarter", True), ("40%", "a quarter", False),
    ],
)  # fmt: skip
def test_one_amount_against_another(stated, claimed, holds):
    assert only(stated).amount.bears_out(only(claimed).amount) is holds


@pytest.mark.parametrize(
    ("text", "roles"),
    [
        ("Rents fell by £20, to £400.", [(Role.CHANGE, -1), (Role.TO, -1)]),
        ("Rents went from £420 to £400.", [(Role.FROM, 0), (Role.TO, 0)]),
        ("Rents saw a 5% rise.", [(Role.CHANGE, 1)]),
        ("Rents more than halved.", [(Role.CHANGE, -1)]),
        ("It was seen by 300 people.", [(Role.LEVEL, 0)]),
    ],
)
def test_roles(text, roles):
    assert [(one.role, one.direction) for one in mentions(text)] == roles


def test_years_go_with_amounts_in_their_order():
    found = mentions("In 2011 it sold 40 boats, and in 2014 it sold 55. It sold 70 in 2020.")
    assert [one.year for one in found] == [2011, 2014, 2020]


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 10**9), st.integers(1, 10**9))
def test_bounds_agree_with_arithmetic(value, bound):
    stated = only(f"exactly {value:,} boats").amount
    truths = {"more than": value > bound, "at least": value >= bound, "under": value < bound}
    for hedge, truth in truths.items():
        if abs(value - bound) != 1 or bound < 10**8:
            assert stated.bears_out(only(f"{hedge} {bound:,} boats").amount) is truth
