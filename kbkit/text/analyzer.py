"""Text to words, and words to the terms that BM25 matches. Documents and queries share it.

Text is first cut into runs by a rule that needs ASCII alone, which `lexicon` repeats in a kernel.
All that needs Unicode happens in `words_of_run`, once for each distinct run.
"""

import re
import threading
import unicodedata
from collections.abc import Sequence
from operator import add

import Stemmer

NAME = "english-1"
"""Recorded in each manifest. Any change to this module's output needs a new name."""

# Words that are also names or acronyms (US, WHO, May, Can, I) are left out of the list.
STOP_WORDS = frozenset(
    """a an and are as at be been being but by did do does for from had has have he her his if in
    into is it its no not of on or she such than that the their then there these they this those
    to was were which will with""".split()  # noqa: SIM905
)

_RUN = re.compile(r"(?:[0-9A-Za-z'\x80-\U0010ffff]+|(?<=[0-9])[.,](?=[0-9]))+")
_POSSESSIVE = re.compile(r"'s(?!\w)")
_THOUSANDS = re.compile(r"(?<=[0-9]),(?=[0-9]{3}(?![0-9]))")
_INNER_APOSTROPHE = re.compile(r"(?<=[^\W\d])'(?=[^\W\d])")
_UNSPACED = re.compile(
    "([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff]+)"
)
_PLAIN_LETTERS = {"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i"}


class _Folding(dict[int, str]):
    """A table for `str.translate` that works each character out when it first meets it."""

    def __missing__(self, code: int) -> str:
        self[code] = folded = self._fold(chr(code))
        return folded

    @staticmethod
    def _fold(character: str) -> str:
        if character in "'’ʼ":
            return "'"
        if character in ".,":
            return character
        if character in "\u00ad\u200c\u200d\u2060\ufeff":  # Invisible, and found inside words.
            return ""
        if unicodedata.category(character)[0] not in "LMN":
            return " "
        parts = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
        return "".join(
            _PLAIN_LETTERS.get(part, part) if unicodedata.category(part)[0] in "LMN" else " "
            for part in parts
            if not _is_accent(part)
        )


def _is_accent(character: str) -> bool:
    """Marks that writers often leave off. In Indic and Thai scripts, marks spell the word."""
    return unicodedata.category(character) == "Mn" and (
        character < "\u0700" or "\ufe00" <= character <= "\ufe2f"
    )


_folding = _Folding()
_local = threading.local()


def words_of_run(run: str) -> list[str]:
    """The words in one run: lower case, without accents, possessives or thousands separators."""
    if run.isascii() and run.isalnum():
        return [run.lower()]
    run = run.lower() if run.isascii() else unicodedata.normalize("NFC", run.translate(_folding))
    if "'" in run:
        run = _INNER_APOSTROPHE.sub("", _POSSESSIVE.sub(" ", run)).replace("'", " ")
    if "," in run:
        run = _THOUSANDS.sub("", run)
    if run.isascii():
        return run.split()
    found: list[str] = []
    for index, part in enumerate(_UNSPACED.split(run)):
        if index % 2:  # A script without spaces: overlapping pairs stand in for words.
            found += map(add, part, part[1:]) if len(part) > 1 else part
        else:
            found += part.split()
    return found


def words(text: str) -> list[str]:
    """Every word of a text, unstemmed, stop words included."""
    return [word for run in _RUN.findall(text) for word in words_of_run(run)]


def stems(unstemmed: Sequence[str]) -> list[str]:
    # A stemmer may not be shared between threads. Its own cache only slows it on distinct words.
    if not hasattr(_local, "stemmer"):
        _local.stemmer = Stemmer.Stemmer("english", 0)
    stemmed: list[str] = _local.stemmer.stemWords(unstemmed)
    return stemmed


def terms(text: str) -> list[str]:
    """The stems of a text's words, stop words left out."""
    return stems([word for word in words(text) if word not in STOP_WORDS])
