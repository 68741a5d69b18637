"""Fact-checks as their publishers give them, for knowledge bases and claim sets alike.

They come as schema.org's ClaimReview (bare, in a `@graph` or in Data Commons's feed), as replies
of Google's Fact Check API, and as tables flattened from either.
"""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from msgspec import Struct

from kbkit.records import Label
from kbkit.sources.fields import Fields, as_label, as_object, field_key
from kbkit.sources.markup import host, plain_text, squeezed
from kbkit.sources.ratings import rating_label, scale_label

# Where each part may be, in order of preference. A nested field and a flattened column have the
# same key: `reviewRating` holding `alternateName` is `reviewRating.alternateName`.
_KEYS = {
    "claim": "claimreviewed claimtext claim statement text",
    "rating": """reviewratingalternatename textualrating reviewratingname alternatename ratingname
        ratingalternatename reviewrating rating verdict""",
    "claimant": """itemreviewedauthorname itemreviewedauthor claimant claimauthorname claimauthor
        statementoriginator speaker""",
    "claim_date": "itemrevieweddatepublished claimdate statementdate",
    "reviewer": """authorname publishername reviewername reviewer factchecker author publisher
        publishersite""",
    "date": "datepublished reviewdate factcheckdate date datecreated",
    "url": "url reviewurl factcheckurl factcheckanalysislink link",
    "headline": "name headline title reviewtitle",
    "explanation": "reviewratingratingexplanation ratingexplanation reviewbody explanation",
    "language": "inlanguage languagecode language",
    "id": "id",
    "value": "reviewratingratingvalue ratingvalue",
    "best": "reviewratingbestrating bestrating",
    "worst": "reviewratingworstrating worstrating",
}
_PLACES = {part: keys.split() for part, keys in _KEYS.items()}
_CONTAINERS = ("@graph", "dataFeedElement", "item")
_NESTED = ("reviewrating", "itemreviewed", "author", "publisher", "claimreview")
_REVIEWERS = {"reviewer", "reviewername", "factchecker"}


class ClaimReview(Struct, frozen=True):
    """One reviewer's rating of one claim. What the record does not give is empty."""

    claim: str
    rating: str
    """In the reviewer's words, or as `2 of 5` if there are none."""
    label: Label | None
    """`SUPPORTED` or `REFUTED`. A mixed or unknown rating has none."""
    claimant: str
    claim_date: str
    reviewer: str
    date: str
    url: str
    headline: str
    explanation: str
    language: str
    id: str


@lru_cache(maxsize=256)
def may_hold_reviews(names: tuple[str, ...]) -> bool:
    """Whether a record with these fields can be a fact-check, or a list of them."""
    keys = {_key(name) for name in names}
    if keys & {"claimreviewed", "textualrating", "claimreview"}:
        return True
    if "@graph" in names or ("@type" in names and not set(_CONTAINERS).isdisjoint(names)):
        return True
    if keys.isdisjoint(("reviewrating", "rating", "verdict")):
        return False
    if keys.isdisjoint(("claim", "claimtext", "statement")):  # Products have ratings too.
        return "text" in keys and not keys.isdisjoint(("claimant", "factchecker"))
    # A claim with a label and nothing more is a claim set's, which would prove itself.
    signs = {*_REVIEWERS, "reviewrating"}
    if "rating" in keys:
        signs |= {"claimant", "publisher", *_PLACES["url"]}
    return not keys.isdisjoint(signs)


def claim_reviews(fields: Fields) -> list[ClaimReview] | None:
    """The fact-checks in a record, or `None` if it is a record of another kind."""
    if not may_hold_reviews(tuple(fields)):
        return None
    if set(_CONTAINERS).isdisjoint(fields) or "claimReviewed" in fields:
        return list(_reviews(fields, {}))
    nodes = list(_nodes(fields))
    by_id = {node["@id"]: node for node in nodes if isinstance(node.get("@id"), str)}
    found = [one for node in nodes if "claimReviewed" in node for one in _reviews(node, by_id)]
    return found if found or fields.get("@type") in ("DataFeed", "DataFeedItem") else None


def _nodes(value: Any) -> Iterator[Fields]:
    for node in value if isinstance(value, list) else [value]:
        if isinstance(node, dict):
            yield node
            for name in _CONTAINERS:
                yield from _nodes(node.get(name))


def _reviews(fields: Fields, by_id: Mapping[str, Fields]) -> Iterator[ClaimReview]:
    """Google's API gives a claim with a list of its reviews."""
    own = {_key(name): value for name, value in fields.items()}
    listed = as_object(own.pop("claimreview", None))
    for review in listed if isinstance(listed, list) and listed else [listed]:
        yield _review(_flattened(own | review if isinstance(review, dict) else own, by_id))


@lru_cache(maxsize=1024)
def _key(name: str) -> str:
    """Flattening Google's list of reviews gives columns such as `claimReview.0.url`."""
    key = field_key(name)
    if key.startswith("claimreview") and key not in ("claimreview", "claimreviewed"):
        return key.removeprefix("claimreview").removeprefix("0")
    return key


def _flattened(fields: Fields, by_id: Mapping[str, Fields], depth: int = 2) -> dict[str, str]:
    flat: dict[str, str] = {}
    for name, value in fields.items():
        key = _key(name)
        value = as_object(value) if key in _NESTED else value
        value = value[0] if isinstance(value, list) and value else value
        if isinstance(value, dict) and "@value" in value:
            value = value["@value"]
        if isinstance(value, dict) and depth and key in _NESTED:
            whole = by_id.get(str(value.get("@id")), {}) | value
            inner = _flattened(whole, by_id, depth - 1)
            flat |= {key + part: text for part, text in inner.items()}
        elif isinstance(value, str | int | float):
            flat[key] = as_label(value, name).strip()
    return flat


def _review(flat: Mapping[str, str]) -> ClaimReview:
    parts = {part: next(filter(None, map(flat.get, keys)), "") for part, keys in _PLACES.items()}
    value, best, worst = map(parts.pop, ("value", "best", "worst"))
    for part in ("claim", "rating", "headline", "explanation"):
        parts[part] = squeezed(plain_text(parts[part]))
    parts["reviewer"] = parts["reviewer"] or host(parts["url"])
    # Words come first: reviewers put "misleading" and "unproven" at the foot of their scales too.
    if parts["rating"]:
        return ClaimReview(label=rating_label(parts["rating"]), **parts)
    parts["rating"] = value and f"{value} of {best or 5}"
    return ClaimReview(label=scale_label(value, best, worst), **parts)
