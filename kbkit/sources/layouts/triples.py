"""A user's own graph: a head, a relation, a tail and perhaps a weight."""

import math
from functools import lru_cache

from kbkit.records import Edge, Meta
from kbkit.sources.fields import RELATION_FIELDS, Fields, as_label, find_field
from kbkit.sources.pieces import MalformedError, ReadOptions

_ROLES = {
    "head": ["head", "subject", "source"],
    "relation": RELATION_FIELDS,
    "tail": ["tail", "object", "target"],
    "weight": ["weight"],
}


def read(fields: Fields, options: ReadOptions) -> Edge:
    *names, weight = _columns(tuple(fields))
    parts = []
    for role, name in zip(_ROLES, names, strict=False):
        if name is None or not (part := as_label(fields[name], role).strip()):
            raise MalformedError(f"the edge has no {role}")
        parts.append(part)
    head, relation, tail = parts
    return Edge(_concept(head), relation, _concept(tail), _weight(weight and fields[weight]))


def is_edge(meta: Meta) -> bool:
    """Whether this is the `meta` of a line in a graph's export."""
    return meta.keys() == _ROLES.keys()


def exported_edge(meta: Meta) -> Edge:
    head, relation, tail = (as_label(meta[role], role) for role in ("head", "relation", "tail"))
    return Edge(head, relation, tail, _weight(meta["weight"]))


@lru_cache(maxsize=256)
def _columns(names: tuple[str, ...]) -> list[str | None]:
    return [find_field(names, None, usual) for usual in _ROLES.values()]


def _concept(name: str) -> str:
    return "_".join(name.lower().split())


def _weight(value: object) -> float:
    text = as_label(value, "weight").strip() or "1"
    whole, comma, decimals = text.partition(",")
    if comma and (len(decimals) != 3 or whole == "0"):  # 1,500 could be either kind of comma.
        text = f"{whole}.{decimals}"
    try:
        if math.isfinite(weight := float(text)):
            return weight
    except ValueError:
        pass
    raise MalformedError(f"the weight {text[:40]!r} is not a plain number, such as 1.5")
