"""Claims to queries that a search service takes as plain text, and its pages to a ranking."""

import logging
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from textwrap import shorten
from typing import TYPE_CHECKING, Final

from kbkit.errors import StoreError
from kbkit.records import Document
from kbkit.retrieval.bm25 import Weighting
from kbkit.retrieval.outside import Results
from kbkit.retrieval.web.services import DIALECTS
from kbkit.retrieval.web.settings import read_settings
from kbkit.store.manifest import Service
from kbkit.text import analyzer

if TYPE_CHECKING:
    from kbkit.retrieval.web.client import Client

_log = logging.getLogger(__name__)

# Brave's limits. SearXNG hands a query on to engines whose limits are alike.
_MOST_WORDS = 50
_MOST_CHARACTERS = 400
_MOST_PAGES = 10
_RARE = 20.0

# Phrases and `site:`, then SearXNG's commands and the signs that demand or exclude a word.
_SYNTAX = re.compile(r'["“”|\x00-\x1f\ud800-\udfff]|(?<![0-9]):|:(?![0-9])')
_PREFIX = re.compile(r"(?<!\S)[!<+-]+")
_CONNECTIVE = re.compile(r"\b(?:AND|OR|NOT)\b")


def plain_query(claim: str) -> str:
    text = _PREFIX.sub("", _SYNTAX.sub(" ", claim))
    words = _CONNECTIVE.sub(lambda word: word[0].lower(), text).split()
    if len(words) > _MOST_WORDS or len(" ".join(words)) > _MOST_CHARACTERS:
        content = [word for word in words if word.lower() not in analyzer.STOP_WORDS]
        query = " ".join(content[:_MOST_WORDS])
        if len(query) > _MOST_CHARACTERS:
            query = query[: _MOST_CHARACTERS + 1].rsplit(" ", 1)[0][:_MOST_CHARACTERS]
        _log.warning(
            "Too long for web search, so it is searched by %d of its %d words: %s",
            len(query.split()), len(words), shorten(claim[:200], 60, placeholder=" …"),
        )  # fmt: skip
        return query
    return " ".join(words)


class WebSearch:
    """Reads the user's settings at its first search, and has one budget for as long as it lives."""

    kind: Final = "web"
    count = size = 0
    reach = 20

    def __init__(self, service: Service) -> None:
        self._service = service
        self.source = self.version = DIALECTS[service].name

    @cached_property
    def _client(self) -> Client:
        from kbkit.retrieval.web.client import Client

        return Client(DIALECTS[self._service], read_settings(self._service))

    def rank(self, queries: Sequence[str], k: int, weighting: Weighting) -> list[Results]:
        found = {query: self._results(plain_query(query), k) for query in dict.fromkeys(queries)}
        return [found[query] for query in queries]

    def _results(self, query: str, k: int) -> Results:
        distinct: dict[str, Document] = {}
        for number in range(_MOST_PAGES if analyzer.terms(query) else 0):
            page, known = self._client.page(query, number), len(distinct)
            for document in page.documents:  # Pages can overlap.
                distinct.setdefault(document.id, document)
            if len(distinct) >= k or len(distinct) == known or not page.more:
                break
        documents = list(distinct.values())[:k]
        return Results([1 / rank for rank in range(1, len(documents) + 1)], documents.__getitem__)

    def idf(self, terms: Sequence[str]) -> list[float]:
        """A service shares no statistics, so all terms weigh the same."""
        return [_RARE] * len(terms)

    def get(self, id: str) -> Document | None:
        return None

    def documents(self) -> Iterator[Document]:
        raise StoreError(
            f"a web search with {self.source} has no documents to list. To keep its results, "
            "save the output of `kbkit search --json`"
        )

    def check(self) -> None:
        read_settings(self._service)
