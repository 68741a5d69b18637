"""What the rest of kbkit needs from anything that can be searched."""

from collections.abc import Iterable, Mapping, Sequence, Set
from datetime import date
from typing import Literal, Protocol

from kbkit.records import Hit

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
    @property
    def name(self) -> str: ...

    @property
    def kind(self) -> str:
        """text, graph, union, lucene or web."""
        ...

    @property
    def version(self) -> str:
        """Changes whenever the content does."""
        ...

    @property
    def members(self) -> Sequence[Retriever]:
        """What a union points at, nested unions unfolded. Anything else is its own one member."""
        ...

    def search_many(
        self,
        queries: Sequence[str],
        k: int = 10,
        *,
        where: Where | None = None,
        before: Before = None,
    ) -> list[list[Hit]]: ...

    def idf(self, terms: Sequence[str]) -> list[float]:
        """How rare each term of `kbkit.text.analyzer.terms` is here, as BM25 weighs it."""
        ...
