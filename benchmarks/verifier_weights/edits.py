"""One change to a true claim or to its evidence, so that the verdict has to follow the evidence."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

from benchmarks.verifier_weights.rows import FALSE, NOT_TRUE, TRUE, Row, row, text_of

WORDING = tomllib.loads(Path(__file__).with_name("wording.toml").read_text(encoding="utf-8"))

_OPPOSITES: dict[str, list[str]] = {}
for _pair in WORDING["opposites"]:
    for _side, _other in (_pair.split(" / "), _pair.split(" / ")[::-1]):
        for _word in _side.split():
            _OPPOSITES.setdefault(_word, []).extend(_other.split())

_NUMBER = re.compile(r"(?<![\w.,/-])\d+(?:,\d{3})*(?:\.\d+)?(?![\w/-]|[.,]\d)")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}(?: [A-Z][a-z]+)*\b(?!-)")
_INEXACT = re.compile(
    r"\b(than|over|under|least|most|about|around|nearly|almost|approximately|before|after|since"
    r"|up to|between|by|until|prior)\b"
)
NEGATIVE = re.compile(r"\b(not|no|never|neither|without|only|cannot|nor|unable)\b|n't", re.I)
AUXILIARY = re.compile(r" (is|are|was|were|can|will|(?:has|have)(?= been)) ")
SUBCLAUSE = re.compile(r"\b(that|which|who|whose|when|where|while|if|because)\b|[,;:]", re.I)


def other_number(number: str, random: Random) -> str:
    if re.fullmatch(r"1[5-9]\d\d|20[0-2]\d", number):
        return str(int(number) + random.choice([-1, 1]) * random.choice([1, 2, 3, 5, 8, 11, 20]))
    value, decimals = float(number.replace(",", "")), len(number.partition(".")[2])
    changed = value * random.choice([0.3, 0.5, 0.7, 1.3, 1.6, 2, 3, 10])
    result = f"{changed:{',' * (',' in number)}.{decimals}f}"
    return result if result not in (number, "0") else f"{value + 3:.{decimals}f}"


def replaced(text: str, old: str, new: str) -> str:
    return re.sub(rf"(?<![\w.,]){re.escape(old)}(?!\w|[.,]\d)", lambda _: new, text)


def negated(claim: str) -> str | None:
    if NEGATIVE.search(claim):
        return None
    for verb in claim.split()[1:]:
        if SUBCLAUSE.search(claim.partition(f" {verb} ")[0]):
            break
        if AUXILIARY.fullmatch(f" {verb} "):
            return claim.replace(f" {verb} ", " cannot " if verb == "can" else f" {verb} not ", 1)
        if verb in WORDING["verbs"]:
            stem = re.sub(r"(?<=sh|ch|ss)es$|s$", "", verb)
            return claim.replace(f" {verb} ", f" does not {stem} ", 1)
    return None


def reversed_claim(claim: str, random: Random) -> str | None:
    """The claim with one word turned into its opposite."""
    words = [word for word in re.findall(r"(?<![\w-])\w+(?![\w-])", claim) if word in _OPPOSITES]
    if not words or NEGATIVE.search(claim):
        return None
    word = random.choice(words)
    return re.sub(rf"\b{word}\b", random.choice(_OPPOSITES[word]), claim, count=1)


def names_in(text: str) -> list[str]:
    return [name for name in _NAME.findall(text) if name not in WORDING["kinds"]["month"]]


def contrasts(true: Row, names: Sequence[str], random: Random) -> Iterator[Row]:
    """A detail that claim and evidence share, changed in one of them, and then in both."""
    claim, text = true["claim"], text_of(true)
    if NEGATIVE.search(claim):
        return
    swaps = [(name, random.choice(names), NOT_TRUE) for name in names_in(claim)][-1:]
    if not _INEXACT.search(claim):
        swaps += [(old, other_number(old, random), FALSE) for old in _NUMBER.findall(claim)] * 3
        for kind, words in WORDING["kinds"].items():
            label = FALSE if kind in ("month", "count", "rank") else NOT_TRUE
            found = [word for word in words if replaced(claim, word, "") != claim]
            swaps += [(old, random.choice(words), label) for old in found] * 2
    swaps = [s for s in swaps if replaced(text, s[0], "") != text and s[1] not in f"{claim} {text}"]
    if not swaps:
        return
    old, new, label = random.choice(swaps)
    title = true["sources"][0]["title"]
    new_claim, new_source = (
        replaced(claim, old, new),
        [replaced(x, old, new) for x in (text, title)],
    )
    yield random.choice([row(new_claim, label, text, title), row(claim, label, *new_source)])
    yield random.choice([row(new_claim, TRUE, *new_source), true])
