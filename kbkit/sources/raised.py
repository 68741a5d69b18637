"""Raised text in any format: a footnote's mark, an exponent, a numerator or an ordinal's ending.

A reader wraps it with `raised`. `resolved` then decides, with the document's notes in view.
"""

import re

# Unicode keeps these two for a program's own use.
START, END = "\ufdd0", "\ufdd1"

EXPONENT = re.compile(r"[-−–+]?[0-9]")
"""How raised text starts if, after a digit, it is an exponent."""

_RAISED = re.compile(f"{START}([^{START}{END}]*){END}")
_STRAY = re.compile(f"[{START}{END}]")
_TYPED = re.compile("[⁰¹²³⁴-⁹]+")
_TYPED_NOTE = re.compile("\n[¹²³⁴-⁹]")
_DIGITS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
# What follows the label is no denominator, and no element as in ¹⁴C.
_LABEL = re.compile(
    rf"(\n(?:- )?){START}(\w{{1,3}}|[*†‡§]+)[.)]?{END}(?![/⁄]|(?!A |In )[A-Z][a-z]?\b) ?", re.M
)
_LIST_OF = re.compile(
    r"\n#* ?(?:((?:foot|end)?notes?)|references|sources|bibliography):?$", re.I | re.M
)
_ENTRY = re.compile(r"^(?:- )?[\[(]?([0-9]{1,3})[.)\]]? ", re.M)
_NUMBERS = re.compile(r"[0-9]{1,3}(?: ?[,–-] ?[0-9]{1,3})*,?")
_SIGN = re.compile(r"[*†‡§¶]+|\[[\w ,–-]*\]|\(?[0-9]{1,3}\)")
_DENOMINATOR = re.compile(f"[/⁄∕]{END}?[0-9₀-₉]")
_TEN = re.compile(r"(?<![0-9.,])10\Z")
_TIMES_TEN = re.compile(r"[×x*·⋅] ?10\Z")
_NO_BASE = re.compile(r"(?:\b(?:19|20)[0-9]{2}|[0-9],[0-9]{3}|[%:;!?”’\"]|[^\s.][.,])\Z")
_UNIT = re.compile(r"(?:\b|[0-9])(?:[kcdmµμn]?m|ft|in|yd|mi|[^\W\daAI])\Z")
_WORD = re.compile(r"[a-z]{4}\Z")


def raised(text: str) -> str:
    words = text.strip()
    return text.replace(words, f"{START}{_STRAY.sub('', words)}{END}", 1) if words else text


def resolved(text: str) -> str:
    """The text without its footnote marks, and with exponents as in `10^5`."""
    if _TYPED_NOTE.search(text):
        text = _TYPED.sub(lambda digits: raised(digits[0].translate(_DIGITS)), text)
    if START not in text:
        return text
    # A pattern that opens with a plain character is searched for many times faster.
    text = "\n" + text.replace(END + START, "").replace(f"{END},{START}", ",")
    notes = {label[2] for label in _LABEL.finditer(text)}
    references: set[str] = set()
    text = _LABEL.sub(r"\1[\2] ", text)
    for heading in reversed(list(_LIST_OF.finditer(text))[-2:]):
        (notes if heading[1] else references).update(_ENTRY.findall(text, heading.end()))
    # A note whose mark stands elsewhere does not explain a power of ten.
    marked = {each[1] for each in _RAISED.finditer(text) if not _TEN.search(_before(each))}
    unmarked, listed = notes - marked, notes | references
    return _STRAY.sub("", _RAISED.sub(lambda each: _reading(each, listed, unmarked), text))[1:]


def _before(found: re.Match[str]) -> str:
    return found.string[max(found.start() - 8, 0) : found.start()]


def _reading(found: re.Match[str], listed: set[str], unmarked: set[str]) -> str:
    text, before = found[1], _before(found)
    follows_digit = before[-1:].isdigit()
    if text.isdigit() and _DENOMINATOR.match(found.string, found.end()):
        return " " * follows_digit + text
    if not before[-1:].strip():
        return text
    if _SIGN.fullmatch(text):
        return ""
    if _TEN.search(before) and EXPONENT.match(text):
        return "" if text in unmarked and not _TIMES_TEN.search(before) else f"^{text}"
    if _NUMBERS.fullmatch(text):
        if _UNIT.search(before) and text.isdigit():
            return text
        if text in listed or not text.isdigit() or _NO_BASE.search(before):
            return ""
        return f"^{text}" if follows_digit or before[-1] == ")" or _WORD.search(before) else text
    if text in listed or (follows_digit and text in ("a", "b", "c")):
        return ""
    is_exponent = EXPONENT.match(text) or text in ("n", "x", "k", "t")
    return f"^{text}" if follows_digit and is_exponent else text
