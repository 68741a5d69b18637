"""The passages that a claim's own row gives as its `sources`."""

import re
import reprlib
from collections import Counter
from collections.abc import Mapping
from typing import Any

from kbkit.errors import InputError
from kbkit.records import Claim, Document
from kbkit.sources.fields import as_object
from kbkit.sources.layouts.plain import plain_reader
from kbkit.sources.objects import as_record
from kbkit.sources.pieces import MalformedError, ReadOptions

_SHAPE = 'Give a text, or a list of texts or of {"title": ..., "text": ...}'
_OPENS_LIST = re.compile(r"""\[\s*(?:\{\s*["']|["'].*["']\s*(?:,\s*["']|\]\Z))|\{\s*".*"\s*:""")


def sources_of(claim: Claim) -> list[Document] | None:
    """None if the row has no such field. A source without an id gets its place, from 1."""
    if "sources" not in claim.meta:
        return None
    documents, seen = [], Counter[str]()
    try:
        for place, item in enumerate(_listed(claim.meta["sources"]), 1):
            found = _document(as_record(item), place)
            if found.text.strip():
                id_ = found.id or str(place)
                seen[id_] += 1  # Passages from one document often share its id.
                id_ = f"{id_}~{seen[id_]}" if seen[id_] > 1 else id_
                documents.append(Document(id_, found.title, found.text, found.meta))
    except MalformedError as error:
        raise InputError(
            f"The sources of claim {claim.id} ({reprlib.repr(claim.text)}): {error}. {_SHAPE}"
        ) from None
    return documents


def _listed(value: Any) -> list[Any] | tuple[Any, ...]:
    if isinstance(value, str):
        parsed = as_object(text := value.strip())
        items = parsed if isinstance(parsed, list) else [parsed]
        # "[1]" is a note's mark, and "[1] It rains." a text.
        if parsed is not text and all(isinstance(item, str | dict | None) for item in items):
            return items
        if _OPENS_LIST.match(text[:1000]):
            raise MalformedError("they open as JSON, but are not valid JSON, or are cut short")
    return value if isinstance(value, list | tuple) else [value]


def _document(item: Any, place: int) -> Document:
    if isinstance(item, Document):
        return item
    if item is None or isinstance(item, str):
        return Document("", "", item or "")
    if not isinstance(item, Mapping):
        raise MalformedError(f"number {place} is {reprlib.repr(item)}")
    fields = {"text" if name == "page_content" else str(name): v for name, v in item.items()}
    try:
        read = plain_reader(tuple(fields), ReadOptions())
    except MalformedError:
        raise MalformedError(f"number {place} has no text among {list(fields)[:20]}") from None
    return read(fields)
