"""How well the words around a passage's quantity match a claim."""

import re

from kbkit.text.quantities.roles import Mention
from kbkit.text.quantities.words import FUNCTION_WORDS

_WORD = re.compile(r"[^\W\d_]{2,}|\d{4}|[,;]")
_REACH = 200
_CLAUSE = 4
"""A comma puts a word this many places further off."""
_HEADER = re.compile(r"([^,.:;]*): $")


def stems(text: str) -> list[str]:
    lower = _WORD.findall(text.lower())
    return [word.removesuffix("s")[:5] for word in lower if word not in FUNCTION_WORDS]


def counted(text: str, mention: Mention) -> set[str]:
    """The words for what a number counts: those that follow it, or its header."""
    start, end = mention.quantity.start, mention.quantity.end
    header = _HEADER.search(text, max(0, start - 60), start)
    following = re.split(r"[,.;:()]", text[end : end + 40])[0]
    return {*stems(following)[:2], *stems(header[1] if header else "")}


def nearness(claim: str, claimed: Mention, passage: str, stated: Mention) -> float:
    """Each word of the claim counts for more the nearer it stands to the passage's quantity."""
    start, end = stated.quantity.start, stated.quantity.end
    first, last = stated.sentence
    sides = (
        stems(passage[max(first, start - _REACH) : start])[::-1],
        stems(passage[end : min(last, end + _REACH)]),
    )
    weights: dict[str, float] = {}
    for side in sides:
        distance = 0
        for word in side:
            weights[word] = max(weights.get(word, 0), 3 / (3 + distance))
            distance += _CLAUSE if word in ",;" else 1
    wanted = {*stems(claim[: claimed.quantity.start]), *stems(claim[claimed.quantity.end :])}
    score = sum(weights.get(word, 0) for word in sorted(wanted - {",", ";"}))
    return score + bool(counted(claim, claimed) & counted(passage, stated))
