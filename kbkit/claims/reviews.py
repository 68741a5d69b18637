"""Fact-checks as a claim set: what was reviewed is the claim, and the rating gives its label."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from msgspec.structs import replace

from kbkit.claims.labels import DISPUTED, meaning_of
from kbkit.claims.options import ClaimOptions
from kbkit.claims.rows import Row
from kbkit.records import Label
from kbkit.sources.claim_reviews import ClaimReview, claim_reviews
from kbkit.sources.fields import Fields, field_key, find_field, known

_MARKUP = ("claimreview", "textualrating", "reviewrating")


def with_reviews(rows: Iterable[Row], options: ClaimOptions) -> Iterator[Row]:
    """A row for each reviewed claim. Rows of other kinds pass unchanged."""
    for row in rows:
        if not _is_marked_up(tuple(row.fields)) or (reviews := claim_reviews(row.fields)) is None:
            yield row
            continue
        by_claim: dict[str, list[ClaimReview]] = {}
        for review in reviews:
            by_claim.setdefault(review.claim, []).append(review)
        # A table keeps its own columns, as does a record in which the user names a field.
        chosen = options.claim_field, options.label_field, options.id_field
        is_kept = len(by_claim) == 1 and (
            not any(isinstance(value, dict | list) for value in row.fields.values())
            or any(find_field(list(row.fields), name, []) for name in chosen)
        )
        for found in by_claim.values():
            fields = row.fields if is_kept else _fields(found)
            name = None if options.label_field else _label_name(found)
            yield replace(row, fields=fields, label_name=name, graded=True)


@lru_cache(maxsize=256)
def _is_marked_up(names: tuple[str, ...]) -> bool:
    """A user's own `claim,rating,url` table is no such record: its ratings must all be known."""
    return any(name.startswith("@") or field_key(name).startswith(_MARKUP) for name in names)


def _fields(reviews: Sequence[ClaimReview]) -> Fields:
    first = reviews[0]
    rating, reviewer, url = (
        "; ".join(dict.fromkeys(filter(None, (getattr(review, part) for review in reviews))))
        for part in ("rating", "reviewer", "url")
    )
    claim = {"id": first.id, "claimant": first.claimant, "claim_date": first.claim_date}
    review = {"reviewer": reviewer, "review_date": first.date, "url": url}
    return {"claim": first.claim, "rating": rating} | known(claim | review)


def _label_name(reviews: Sequence[ClaimReview]) -> str:
    """Reviewers who rate a claim differently leave it without a plain label."""
    names = {one.label or meaning_of(one.rating) or one.rating for one in reviews if one.rating}
    if {Label.SUPPORTED, Label.REFUTED} <= names:
        return DISPUTED
    return " and ".join(sorted(names))
