"""Numbers with their scale and unit, in digits or in words."""

import re
import string
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from unicodedata import normalize

from kbkit.text.quantities import words
from kbkit.text.quantities.units import COUNT, CURRENCY_SIGNS, SHARE, TIMES, UNITS, Unit
from kbkit.text.quantities.words import any_of

_FOLDED = str.maketrans(
    string.ascii_uppercase + "‐‑–−’º·\n\t\xa0", string.ascii_lowercase + "----'°.   "
)
_END = r"(?![^\W_])"
_MONTH = rf"(?:{any_of(words.MONTHS)}|{any_of(month[:3] for month in words.MONTHS)}|sept)\b"
_DAY = r"[0-3]?\d(?:st|nd|rd|th)?\b"
_NO_AMOUNT = re.compile(
    rf"""(?<![\w.,$£€])(?:
        {_DAY}(?:\ ?(?:-|to|and)\ ?{_DAY})?\ (?:of\ )?{_MONTH}
      | {_MONTH}\.?\ {_DAY}(?:-{_DAY})?(?![,.]\d|\ ?%)
      | \d+(?:[-/]\d+){{2,}} | \d+(?:\.\d+){{2,}} | \d+(?::\d\d|\ :\ \d\d\b)+
      | \d+(?:\.\d\d)?\ ?(?:[ap]\.?m|bce?|ad|ce|o'clock)\b
      | \d+(?:\ to\ |-to-)\d+\ (?:ratio|margin|majority|vote\b)
      | (?:1\d|20)\d\d[-/]\d\d\b
      | {any_of(words.LABELS)}\ ?\d{{1,3}}(?:\.\d+)?\b(?![,.]\d|\ ?%)
      | {any_of(words.LABELS)}\ {any_of(words.ONES)}\b
      | {any_of(words.ORDERING)}[ -](?:half|quarter)
      | \[\d[\d,\ -]{{0,40}}\] | \(\d\d?(?:[-,]\d\d?)*\)
      | 9\d\ ?%\ ?(?:ci\b|confidence\ int|credible\ int)[^;()]{{0,60}}?\d[-\d.,%\ to]*
    )""",
    re.VERBOSE,
)

_DIGITS = (
    r"(?:\d{1,3}(?:(?:,\d\d){0,4}(?:,| , |[\u2009\u202f])\d{3}(?!\d)){1,6}(?:\.\d{1,15})?"
    r"|\d{1,3} \. \d\d?(?!\d)|\d{1,18}(?:\.\d{1,15})?|\.\d{1,15})(?![,.]?\d)"
)
_SMALL = rf"(?:{any_of(words.TENS)}(?:[ -]{any_of(words.ONES[1:10])})?|{any_of(words.ONES)})"
_SCALE = rf"{any_of(words.SCALES)}\b"
_REST = rf"(?: {_SMALL}\b| and {_SMALL}\b(?! (?:hundred|[mb]illion)))?"
_HALF = r"[ -]and[ -]a[ -]half"
_PART = r"[ -][1-9][/⁄](?:[2-9]|1[06])(?![\d/])"
_UNIT = rf"{any_of(UNITS)}{_END}"
_FIGURE = re.compile(
    rf"(?<![\w.,/])(?<![^\W\d]-)(?P<minus>(?<![\w%)])(?<![\d%] )-|minus )?"
    rf"(?:(?P<currency>{any_of(CURRENCY_SIGNS)}) ?)?(?:"
    rf"(?P<multiple>{any_of(words.MULTIPLES)}|half(?= as | what | that of ))"
    r"|(?P<most>(?<!the )(?<!'s )(?<!its )most(?= of | [a-z]+[^su]s )"
    r"|(?:the|a) majority(?= of [a-z]))"
    rf"|(?:(?P<parts>an?|{_SMALL})[ -]|(?=half))(?P<denominator>{any_of(words.DENOMINATORS)})s?"
    rf"(?:(?: of)? an?(?: (?P<whole>{_SCALE})|(?= {_UNIT})))?"
    rf"|(?P<over>\d)/(?P<under>[1-9]0?)(?![\d/])"
    rf"|(?P<number>(?:{_DIGITS}|{_SMALL}|an?(?= (?:{_SCALE}|{_UNIT})))(?:{_HALF}| ?[¼½¾]|{_PART})?"
    rf"(?:[ -]?{_SCALE}{_REST}){{0,4}})(?P<letter>[kmb]\b(?![/²³]))?"
    rf")(?:[ -]?(?:(?P<unit>{_UNIT})|(?P<times>times|fold|x))(?P<half> and a half)?)?{_END}"
)
_PIECE = re.compile(rf"\d[/⁄]\d+|{_DIGITS}|[a-z]+|[¼½¾]")
_NEXT_WORD = re.compile(r"[ -]([a-z]+)")
_WEIGHING = re.compile(r"weigh|heav|\bmass\b|\bk(?:g|ilo)")


@dataclass(slots=True)
class Figure:
    start: int
    end: int
    value: float
    step: float | None
    """The worth of the last digit written. A fraction or a multiple has none."""
    unit: Unit = COUNT
    scale: float = 1.0
    hedge: str = ""


def folded(text: str) -> str:
    """The text at the same offsets, in lower case, with dates, times and labels blanked."""
    return _NO_AMOUNT.sub(lambda found: "_" * len(found[0]), text.translate(_FOLDED))


def word_after(text: str, place: int) -> str:
    return found[1] if (found := _NEXT_WORD.match(text, place)) else ""


def is_plural(word: str) -> bool:
    regular = word.endswith("s") and word not in words.FUNCTION_WORDS
    return regular or word in words.IRREGULAR_PLURALS


def figures(text: str) -> Iterator[Figure]:
    """The figures of a folded text."""
    for found in _FIGURE.finditer(text):
        figure = Figure(found.start(), found.end(), *_value(found))
        figure.hedge = "more than" if found["most"] else ""
        if letter := found["letter"]:
            if letter == "m" and not (found["currency"] or _counts(found)):
                figure.unit = UNITS["m"]
            else:
                rescale(figure, words.SCALE_LETTERS[letter])
        if name := found["currency"] or found["unit"]:
            figure.unit = UNITS[name]
            if name.startswith("pound") and _WEIGHING.search(
                text, max(0, figure.start - 80), figure.end + 40
            ):
                figure.unit = UNITS["lb"]
            if found["currency"] and found["unit"] == "m":
                rescale(figure, words.SCALE_LETTERS["m"])
        elif found["times"] or found["multiple"]:
            figure.unit = TIMES
        elif figure.step is None and not found["whole"]:
            figure.unit = SHARE
        figure.value += 0.5 if found["half"] else 0
        figure.value *= -1 if found["minus"] else 1
        yield figure


def rescale(figure: Figure, scale: float) -> None:
    figure.value *= scale
    figure.scale = scale
    figure.step = figure.step and figure.step * scale


def _counts(found: re.Match[str]) -> bool:
    """Whether the m of "5m" is for million, as before "people" or "tonnes"."""
    return bool(found["unit"]) or is_plural(word_after(found.string, found.end()))


def _value(found: re.Match[str]) -> tuple[float, float | None, Unit, float]:
    if found["multiple"]:
        return words.MULTIPLES.get(found["multiple"], 0.5), None, COUNT, 1
    if found["most"]:
        return 0.5, None, COUNT, 1
    if found["over"]:
        return int(found["over"]) / int(found["under"]), None, COUNT, 1
    if found["denominator"]:
        share = _number(found["parts"] or "a")[0] / words.DENOMINATORS[found["denominator"]]
        return share * words.SCALES.get(found["whole"], 1), None, COUNT, 1
    value, step, scale = _number(found["number"])
    return value, step, COUNT, scale


def _number(written: str) -> tuple[float, float, float]:
    """The value, the worth of its last digit, and the scale word at its end."""
    parts, step, scale = [0.0], 1.0, 1.0
    for piece in _PIECE.findall(re.sub(_HALF, "½", written)):
        if piece in words.SCALES:
            # A scale word multiplies the smaller parts before it: two hundred and five thousand.
            scale, group = words.SCALES[piece], parts.pop()
            while parts and parts[-1] < scale:
                group += parts.pop()
            parts += [group * scale, 0.0]
            step *= 1 if piece == "dozen" else scale
        elif piece in "¼½¾" or piece[1:2] in ("/", "⁄"):
            parts[-1] += float(Fraction(normalize("NFKC", piece).replace("⁄", "/")))
            step = 0.1
        elif piece != "and":
            digits = re.sub(r"[^\d.]", "", piece)
            parts[-1] += float(digits) if digits else words.CARDINALS.get(piece, 1)
            step, scale = 10.0 ** -len(digits.partition(".")[2]), 1.0
    return sum(parts), step, scale
