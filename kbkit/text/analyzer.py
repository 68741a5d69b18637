"""Text to words, and words to the terms that BM25 matches. Documents and queries share it.

Text is first cut into runs by a rule that needs ASCII alone, which `interning` repeats in a kernel.
All that needs Unicode happens in `spelled`, which the indexer calls on the distinct runs only.
"""

import re
import threading
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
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
_UNFOLDED = re.compile("[^\0-\x7f\u4e00-\u9fff]+")  # The usual Chinese characters never change.
_POSSESSIVE = re.compile(r"'s(?!\w)")
_THOUSANDS = re.compile(r",(?<=[0-9],)(?=[0-9]{3}(?![0-9]))")
_INNER_APOSTROPHE = re.compile(r"'(?<=[^\W\d]')(?=[^\W\d])")
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff]+"
)
_PLAIN_LETTERS = {"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i"}


class _Folding(dict[int, str]):
    """A table for `str.translate` that works each character out when it first meets it."""

    def __missing__(self, code: int) -> str:
        self[code] = folded = self._fold(chr(code))
        return folded

    @staticmethod
    def _fold(character: str) -> str:
        if character in "’ʼ":
            return "'"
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


def spelled(runs: str) -> str:
    """Runs as their words: lower case, without accents, possessives or thousands separators.

    Words are parted by spaces. Line breaks stay, so that many runs can be spelled in one call.
    """
    runs = (
        runs.lower() if runs.isascii() else _UNFOLDED.sub(_folded, runs).encode().lower().decode()
    )
    if "'" in runs:
        runs = _INNER_APOSTROPHE.sub("", _POSSESSIVE.sub(" ", runs)).replace("'", " ")
    if "," in runs:
        runs = _THOUSANDS.sub("", runs)
    return runs if runs.isascii() else _UNSPACED.sub(_in_pairs, runs)


def _folded(found: re.Match[str]) -> str:
    return unicodedata.normalize("NFC", found[0].translate(_folding))


def _in_pairs(found: re.Match[str]) -> str:
    """In a script without spaces, overlapping pairs stand in for words."""
    characters = found[0]
    return f" {' '.join(map(add, characters, characters[1:], strict=False)) or characters} "


def words(text: str) -> list[str]:
    """Every word of a text, unstemmed, stop words included."""
    return spelled(" ".join(_RUN.findall(text))).split()


def stems(unstemmed: Sequence[str]) -> list[str]:
    # A stemmer may not be shared between threads. Its own cache only slows it on distinct words.
    if not hasattr(_local, "stemmer"):
        _local.stemmer = Stemmer.Stemmer("english", 0)
    stemmed: list[str] = _local.stemmer.stemWords(unstemmed)
    return stemmed


def terms(text: str) -> list[str]:
    """The stems of a text's words, stop words left out."""
    return stems([word for word in words(text) if word not in STOP_WORDS])


def term_set(text: str) -> set[str]:
    """The distinct terms of a short text. Quick for many, since each token is analysed once."""
    return set(chain.from_iterable(map(_terms_of_token, text.split())))


@lru_cache(maxsize=1 << 17)
def _terms_of_token(token: str) -> tuple[str, ...]:
    return tuple(terms(token))
