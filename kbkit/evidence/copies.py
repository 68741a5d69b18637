"""Telling copies of a sentence or a story, which count once, from sources that say it anew."""

from collections.abc import Set
from typing import NamedTuple

from kbkit.evidence.outlines import Outline
from kbkit.text.analyzer import words

_SAME_SENTENCE = 0.75
_SAME_STORY = 0.5
_NEGATIONS = frozenset("no not never none nor neither without cannot false untrue".split())  # noqa: SIM905


class Wording(NamedTuple):
    words: frozenset[str]
    telling: frozenset[str]
    """The words in which a copy may not differ: figures, negations, and the claim's terms."""

    def is_copy_of(self, other: Wording) -> bool:
        if self.telling != other.telling:
            return False
        return len(self.words & other.words) >= _SAME_SENTENCE * len(self.words | other.words)


def wording_of(text: str, claim_terms: Set[str]) -> Wording:
    present = frozenset(words(text))
    telling = {word for word in present if word in _NEGATIONS or not word.isalpha()}
    contracted = {"not"} if "n't" in text or "n’t" in text else set()
    return Wording(present, frozenset(telling | contracted | claim_terms))


def are_one_source(one: Outline, other: Outline) -> bool:
    """Whether two documents are parts of one, or have half of their sentences in common."""
    first, second = one.hit, other.hit
    if first.kb == second.kb and first.id.partition("#")[0] == second.id.partition("#")[0]:
        return True
    sentences = set(one.terms), set(other.terms)
    return len(sentences[0] & sentences[1]) >= _SAME_STORY * min(map(len, sentences))
