"""The New York Times's Article Search and Archive APIs, which give the opening of each article."""

from collections.abc import Callable
from typing import Any

from kbkit.records import Document
from kbkit.sources.fields import (
    BODY_FIELDS,
    Fields,
    as_label,
    as_object,
    field_key,
    known,
    simple_fields,
)
from kbkit.sources.markup import plain_text
from kbkit.sources.pieces import ReadOptions

_TEXTS = ("abstract", "leadparagraph", "snippet")
_TAKEN = {*_TEXTS, *BODY_FIELDS, "id", "weburl", "pubdate", "headline", "headlinemain"}
_TAKEN |= {"byline", "bylineoriginal", "multimedia", "keywords"}


def read(fields: Fields, options: ReadOptions) -> Document:
    """In a table, what the API nests is a cell of JSON or Python, or has columns of its own."""
    get = {field_key(name): value for name, value in fields.items()}.get
    texts = [plain_text(get(name) or "") for name in _TEXTS]
    # Someone may have added the whole article.
    parts = list(dict.fromkeys([*texts, *filter(None, map(get, BODY_FIELDS))]))
    whole = [part for part in parts if part and not any(_repeats(part, other) for other in parts)]
    taken = [name for name in fields if field_key(name) in _TAKEN]
    stamp = get("pubdate") or ""
    meta = simple_fields(fields, *taken) | {
        "date": stamp[:10] if stamp[4:5] == "-" else stamp,
        "url": get("weburl"),
        "source": get("source") or "The New York Times",
        "byline": _part(get, "byline", "original"),
    }
    id_ = as_label(get("id") or get("weburl"), "id")
    return Document(
        id_, plain_text(_part(get, "headline", "main")), "\n\n".join(whole), known(meta)
    )


def _part(get: Callable[[str], Any], name: str, part: str) -> str:
    value = as_object(get(name))
    if isinstance(value, dict):
        return value.get(part) or ""
    return get(name + part) or (value and get(name)) or ""


def _repeats(part: str, other: str) -> bool:
    """Whether `other` says all of `part`, which may be a snippet that was cut short."""
    stem, other_stem = (text.removesuffix("...").rstrip() for text in (part, other))
    return part != other and stem in other and (len(other_stem) > len(stem) or other == stem)
