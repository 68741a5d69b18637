import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kbkit.records import Stance
from kbkit.verification.quantities import Probe, probes, settle

SUPPORTS, REFUTES, NEUTRAL = Stance.SUPPORTS, Stance.REFUTES, Stance.NEUTRAL
YES, NO, OPEN = np.array([[0.98, 0.01, 0.01], [0.01, 0.98, 0.01], [0.01, 0.01, 0.98]])

CUT = "Fares were cut from £8 to £6."
RATE = "Turnout fell to 48% from 60%."
DATED = "Year: 2019, Visits: 400. Year: 2021, Visits: 500. Year: 2023, Visits: 1,000."
TOWNS = "Eastby has 12 schools and Westby has 4."


@pytest.mark.parametrize(
    ("claim", "passage", "rewritten", "stance"),
    [
        ("It is over 2 miles long.", "It is 4 km long.", "It is 4 km long.", SUPPORTS),
        ("It is 4 miles long.", "Length (km): 4.", "It is 4 km long.", REFUTES),
        ("Over 90 cows died.", "At least 60 cows died.", "At least 60 cows died.", NEUTRAL),
        ("Fares fell by a quarter.", CUT, "Fares fell from £8 to £6.", SUPPORTS),
        ("Fares fell by £6.", CUT, "Fares fell from £8 to £6.", REFUTES),
        ("Fares rose by £2.", CUT, "Fares decreased from £8 to £6.", REFUTES),
        ("Fares halved.", CUT, "Fares decreased from £8 to £6.", REFUTES),
        ("Fares fell to £8.", CUT, "Fares fell to £6.", REFUTES),
        ("Turnout fell 12 points.", RATE, "Turnout fell from 60% to 48%.", SUPPORTS),
        ("Turnout fell by 20%.", RATE, "Turnout fell from 60% to 48%.", SUPPORTS),
        ("Turnout fell by 20 points.", RATE, "Turnout fell from 60% to 48%.", REFUTES),
        ("Turnout fell by 12%.", RATE, "Turnout fell from 60% to 48%.", NEUTRAL),
        ("Pay fell by 20%.", "Pay fell by £3 to £12.", "Pay fell by £3 to £12.", SUPPORTS),
        ("Pay fell by over a third.", "Pay rose 40%.", "Pay increased by 40%.", REFUTES),
        ("Pay rose to £2m.", "Pay rose by £2m to £5m.", "Pay rose to £5m.", REFUTES),
        ("Pay grew by £6.", "£2 in 2019, £6 in 2021.", "Pay grew from £2 to £6.", REFUTES),
        ("Half quit.", "Of the 400 staff, 120 quit.", "120 of 400 quit.", REFUTES),
        ("It is no longer than 2 m.", "It is 90 cm.", "It is 90 cm.", SUPPORTS),
        ("Pay rose by 100%.", "Pay doubled to £3m.", "Pay doubled.", SUPPORTS),
        ("Pay more than doubled.", "Pay rose 60%.", "Pay increased by 60%.", REFUTES),
        ("30% quit.", "Of the staff, 120 of 400 quit.", "120 of 400 quit.", SUPPORTS),
        ("Rent is €960 a year.", "Rent is €80 a month.", "Rent is €80 a month.", SUPPORTS),
        ("Rent is €80 a week.", "Rent is €80 a month.", "Rent is €80 a month.", REFUTES),
        ("It ran for 20 years.", "Active: 1964-1974.", "It ran from 1964 to 1974.", REFUTES),
        (
            "Visits doubled in 2019-2021.", DATED,
            "Visits increased from 400 to 500 in 2019-2021.", REFUTES,
        ),
        (
            "It cost over £1m and has 30 beds.", "It cost £2m and has 45 beds.",
            "It cost £2m and has 45 beds.", REFUTES,
        ),
    ],
)  # fmt: skip
def test_a_claim_is_rewritten_in_the_passages_words(claim, passage, rewritten, stance):
    assert probes(claim, passage) == [Probe(rewritten, stance)]


def test_two_things_are_compared():
    made = probes("Eastby has three times as many schools as Westby.", TOWNS)
    assert Probe("Eastby has 12 schools, against 4 for Westby.", SUPPORTS) in made


@pytest.mark.parametrize(
    ("claim", "passage"),
    [
        ("The hall is old.", "The hall has 300 seats."),
        ("The hall is 30 metres long.", "The hall cost £30."),
        ("The hall has 300 seats.", "The hall has 300 seats and 4 doors."),
        ("The hall does not have over 400 seats.", "The hall has 300 seats."),
        ("The hall had 300 seats in 2020.", "It had 200 seats in 2010 and 300 seats in 2020."),
    ],
)
def test_no_probe_is_needed(claim, passage):
    assert probes(claim, passage) == []


def settled(claim, passage, reading, *believed):
    """The label from a model that supports only the probes with one of the `believed` words."""
    made = probes(claim, passage)
    rows = [YES if any(word in one.claim for word in believed) else NO for one in made]
    return [SUPPORTS, REFUTES, NEUTRAL][settle(claim, passage, reading, made, rows).argmax()]


def test_the_supported_probe_overrules_the_models_guess():
    assert settled("It is 4 miles long.", "It is 4 km long.", YES, "4 km") == REFUTES
    assert settled("It is 4,000 m long.", "It is 4 km long.", NO, "4 km") == SUPPORTS
    assert settled("Over 90 cows died.", "At least 60 cows died.", NO, "60") == NEUTRAL


def test_with_no_supported_probe_the_reading_stands():
    assert settled("The lane is over 3 km long.", "The road is 4 km long.", OPEN) == NEUTRAL
    assert settled("The lane is 9 km long.", "The road is 4 km long.", NO) == REFUTES
    assert (
        settled("It has two lanes.", "It has a bus lane, a car lane and 9 lamps.", YES) == SUPPORTS
    )


@pytest.mark.parametrize(
    ("claim", "passage"),
    [
        ("The queue fell to 300.", "The queue fell by 300."),
        ("It cost $40.", "It cost £40."),
        ("Tax rose by 5 percentage points.", "Tax rose by 5%."),
        ("It hurt 19 people.", "It hurt 9 people, not 19."),
    ],
)
def test_a_figure_that_the_passage_does_not_give_is_never_supported(claim, passage):
    assert settled(claim, passage, YES) == NEUTRAL


def test_a_figure_that_belongs_to_something_else():
    assert settled("Westby has 12 schools.", TOWNS, OPEN, "4") == REFUTES
    assert settled("Westby has 12 schools.", TOWNS, YES, "4") == NEUTRAL


PIECES = st.sampled_from(
    """0 1 7 40 2019 2021 3.5 1,200 .5 1/2 ½ - – % £ $ ( ) : , . one twenty hundred million m k a
    half third and of in to from by for than as times doubled halved rose fell more over about
    nearly up between km years old °F points per day not most İ ſ ٣""".split()  # noqa: SIM905
)
TEXTS = st.lists(st.tuples(PIECES, st.sampled_from([" ", " ", " ", ""])), max_size=14).map(
    lambda pairs: "".join(map("".join, pairs))
)


@settings(derandomize=True, deadline=None, max_examples=400)
@given(TEXTS, TEXTS, st.randoms(use_true_random=False))
def test_any_text_gives_few_probes_and_a_distribution(claim, passage, random):
    made = probes(claim, passage)
    rows = [random.choice([YES, NO, OPEN, np.eye(3)[0]]) for _ in made]
    found = settle(claim, passage, YES, made, rows)
    assert len(made) <= 4
    assert found.min() >= 0
    assert found.sum() == pytest.approx(1)
    assert probes(claim.replace(" ", "  "), passage.replace(" ", "\n")) == made
