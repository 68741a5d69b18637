"""Edges read as sentences: to search a graph like any text, and to give its concepts vectors."""

import re
from functools import lru_cache

from kbkit.records import Document, Edge

_PHRASES = {
    "Antonym": "is the opposite of",
    "AtLocation": "can be found at",
    "CapableOf": "can",
    "Causes": "causes",
    "CreatedBy": "is created by",
    "Desires": "wants",
    "HasProperty": "is",
    "HasSubevent": "involves",
    "IsA": "is a",
    "MadeOf": "is made of",
    "NotCapableOf": "cannot",
    "NotDesires": "does not want",
    "PartOf": "is part of",
    "ReceivesAction": "can be",
    "RelatedTo": "is related to",
    "UsedFor": "is used for",
}


@lru_cache(maxsize=1 << 14)
def _phrase(relation: str) -> str:
    """A user's own relation is spelled out: `bornIn` and `born_in` both give "born in"."""
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|_", " ", relation)
    return _PHRASES.get(relation) or " ".join(spaced.lower().split())


def sentence(edge: Edge) -> str:
    """It starts with the head and ends with the tail and a full stop, letter for letter."""
    return f"{edge.head} {_phrase(edge.relation)} {edge.tail}.".replace("_", " ")


def edge_id(edge: Edge) -> str:
    """Only the relation can hold a space, so no two edges share an id."""
    return f"{edge.head} {edge.relation} {edge.tail}"


def as_document(edge: Edge) -> Document:
    meta = {"head": edge.head, "relation": edge.relation, "tail": edge.tail, "weight": edge.weight}
    return Document(edge_id(edge), "", sentence(edge), meta)
