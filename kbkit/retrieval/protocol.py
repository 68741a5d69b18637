"""What can be asked of a search, and what kbkit needs from anything that can be searched."""

from collections.abc import Iterable, Mapping, Sequence, Set
from datetime import date
from typing import Any, Literal, Protocol

from kbkit.records import Document, Hit

Method = Literal["bm25", "dense", "hybrid"]
"""How stored documents are ranked: by terms, by vectors, or by both."""

Value = str | float | date

Where = Mapping[str, Value | Sequence[Value] | Set[Value]]
"""Meta fields and the values that they must have: every field, and any of a field's values."""

Before = date | str | int | Sequence[date | str | None] | None
"""One cut-off date or year for all queries, or one for each."""


def accepted(wanted: Value | Sequence[Value] | Set[Value]) -> list[Value]:
    """The values that one field of a `Where` lets through."""
    return [wanted] if isinstance(wanted, str) or not isinstance(wanted, Iterable) else [*wanted]


class Retriever(Protocol):
    """Your own search engine. It goes wherever a knowledge base is only searched.

    A mapping has `text`, and perhaps `id`, `title` and `score`. Its other keys are its `meta`.
    """

    @property
    def name(self) -> str: ...

    def search(self, query: str, k: int) -> Iterable[Document | Hit | Mapping[str, Any]]:
        """Up to `k` documents, best first."""
