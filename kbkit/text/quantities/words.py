"""The English words of amounts, in lower case. `_` stands for a space inside a phrase."""

import re
from collections.abc import Iterable


def listed(words: str) -> list[str]:
    return [word.replace("_", " ") for word in words.split()]


def table[T](groups: dict[str, T]) -> dict[str, T]:
    return {word: value for words, value in groups.items() for word in listed(words)}


def any_of(words: Iterable[str]) -> str:
    """A pattern for the longest of the words that stands at a place."""
    return f"(?:{'|'.join(map(re.escape, sorted(words, key=len, reverse=True)))})"


ONES = listed("""zero one two three four five six seven eight nine ten eleven twelve thirteen
    fourteen fifteen sixteen seventeen eighteen nineteen""")
TENS = listed("twenty thirty forty fifty sixty seventy eighty ninety")
CARDINALS = {word: n for n, word in enumerate(ONES)} | {w: 10 * n for n, w in enumerate(TENS, 2)}
SCALES = table({
    "dozen": 12.0, "hundred": 1e2, "thousand": 1e3, "lakh lakhs": 1e5, "million mn mln": 1e6,
    "crore crores": 1e7, "billion bn bln": 1e9, "trillion tn trn": 1e12,
})  # fmt: skip
SCALE_LETTERS = {"k": 1e3, "m": 1e6, "b": 1e9}
DENOMINATORS = table({
    "half": 2, "third": 3, "quarter fourth": 4, "fifth": 5, "sixth": 6, "seventh": 7, "eighth": 8,
    "ninth": 9, "tenth": 10, "twentieth": 20,
})  # fmt: skip
MULTIPLES = table({
    "halved halve halves halving cut_in_half": 0.5, "doubled doubles doubling double twice": 2.0,
    "tripled triples tripling triple trebled treble thrice": 3.0, "quadrupled quadruple": 4.0,
    "quintupled": 5.0,
})  # fmt: skip

HEDGES = table({
    """about around approximately approx. roughly some circa ca. c. an_estimated ~ ≈
       close_to""": "about",
    "nearly almost just_under just_below just_short_of slightly_under slightly_less_than"
    " a_little_under a_little_less_than slightly_fewer_than": "nearly",
    "just_over just_above slightly_over slightly_more_than a_little_over a_little_more_than"
    " just_more_than": "just over",
    """more_than over above greater_than higher_than larger_than bigger_than longer_than taller_than
       older_than heavier_than deeper_than wider_than faster_than further_than farther_than
       in_excess_of upwards_of well_over >
       exceed exceeds exceeded exceeding topped surpassed""": "more than",
    """less_than fewer_than under below lower_than smaller_than shorter_than younger_than
       lighter_than slower_than cheaper_than well_under <""": "less than",
    "at_least a_minimum_of ≥ >=": "at least",
    "at_most within ≤ <=": "at most",
    "up_to as_many_as as_much_as as_high_as a_maximum_of": "up to",
    "exactly precisely": "exactly",
    "only just": "",
})  # fmt: skip
_NEGATED_BOUNDS = {"more than": "at most", "less than": "at least"}
HEDGES |= {
    f"{negation} {words}": _NEGATED_BOUNDS[hedge]
    for words, hedge in HEDGES.items()
    for negation in ("no", "not")
    if words.endswith(" than") and hedge in _NEGATED_BOUNDS
}
HEDGES_AFTER = table({
    "or_more or_over or_older or_above or_higher or_longer and_over and_older": "at least",
    "or_less or_fewer or_under or_younger or_below or_lower and_under": "at most",
    "or_so": "about",
})  # fmt: skip

DIRECTIONS = table({
    """rise rises rose risen rising increase increases increased increasing grow grows grew grown
       growing growth climb climbs climbed jump jumps jumped gain gains gained surge surged soared
       raise raises raised raising expanded boosted hike hiked up more higher larger greater
       longer""": 1,
    """fall falls fell fallen falling decrease decreases decreased decreasing drop drops dropped
       decline declines declined declining shrink shrinks shrank shrunk reduce reduces reduced
       reducing reduction cut cuts lowers lowered slashed plunged slumped dipped contracted down
       fewer less lower smaller shorter cheaper""": -1,
})  # fmt: skip
BASELINES = listed("from compared_with compared_to against versus vs vs.")
NEGATIONS = listed("not no never n't cannot neither nor without")

MONTHS = listed("""january february march april may june july august september october november
    december""")
LABELS = listed("""type phase stage grade class level version release chapter section article page
    figure fig. table no. # route room season episode series volume part act category group
    tier form model line platform gate junction district ward top""")
"""A number after one of these is a name."""
ORDERING = listed("first second third fourth last latter other back front")
"""After one of these, a half or a quarter is a stretch of something and no share."""
YEAR_LEADS = listed("in since until till by before after during the a an its their his her")
FUNCTION_WORDS = frozenset(listed("""a an the of in on at to by for from with and or but as than
    that which who while when is are was were be been has have had it its this these those there
    they their he she his her we all another each every per between after before during since
    until last next will would did does do"""))  # fmt: skip
IRREGULAR_PLURALS = listed("people children men women staff sheep cattle fish police personnel")
