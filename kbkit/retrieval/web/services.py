"""What each search service is asked, and how its reply is read."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

import msgspec
from msgspec import Struct, field

from kbkit.records import Document
from kbkit.sources.fields import known
from kbkit.sources.markup import host, plain_text, squeezed
from kbkit.store.manifest import Service
from kbkit.text.dates import readings


class Page(Struct, frozen=True):
    documents: list[Document]
    more: bool
    failures: list[str] = []
    """The engines behind the service that did not answer."""


@dataclass(frozen=True, slots=True)
class Dialect:
    name: str
    parameters: Callable[[str, int], dict[str, str | int]]
    """For a query and a page number from 0."""
    read: Callable[[bytes], Page]
    key_header: str | None
    advice: Mapping[int, str]
    """What to do about each HTTP status."""


def _documents(results: Iterable[tuple[str | None, str, str, str | None]]) -> list[Document]:
    """A result without a snippet holds no evidence, and is left out."""
    documents = []
    for url, title, snippet, written in results:
        if url and snippet and url.lower().startswith(("http://", "https://")):
            days = readings(written or "")
            exact = len(days) == 1 and days[0].first == days[0].last
            date = days[0].first.isoformat() if exact else None
            meta = known({"url": url, "source": host(url), "date": date})
            documents.append(Document(url, title, snippet, meta))
    return documents


class _SearxngResult(Struct):
    url: str | None = None
    title: str | None = None
    content: str | None = None
    published: str | None = field(default=None, name="publishedDate")


class _SearxngReply(Struct):
    results: list[_SearxngResult]
    unresponsive_engines: list[list[str]] = []


def _read_searxng(body: bytes) -> Page:
    reply = msgspec.json.decode(body, type=_SearxngReply)
    documents = _documents(
        (each.url, squeezed(each.title or ""), squeezed(each.content or ""), each.published)
        for each in reply.results
    )
    return Page(documents, bool(reply.results), list(map(": ".join, reply.unresponsive_engines)))


class _BraveResult(Struct):
    url: str | None = None
    title: str | None = None
    description: str | None = None
    page_age: str | None = None


class _BraveWeb(Struct):
    results: list[_BraveResult]


class _BraveQuery(Struct):
    more_results_available: bool | None = None


class _BraveReply(Struct):
    type: Literal["search"]
    query: _BraveQuery | None = None
    web: _BraveWeb | None = None


def _read_brave(body: bytes) -> Page:
    reply = msgspec.json.decode(body, type=_BraveReply)
    documents = _documents(
        (each.url, plain_text(each.title or ""), plain_text(each.description or ""), each.page_age)
        for each in (reply.web.results if reply.web else ())
    )
    return Page(documents, bool(reply.query and reply.query.more_results_available))


_LIMITER = (
    "Its limiter, if that is on, takes programs for bots. Add this machine to "
    "botdetection.ip_lists.pass_ip in its limiter.toml, or use an instance of your own"
)
_CHECK_KEY = "Check KBKIT_BRAVE_KEY, and that its plan includes web search"

DIALECTS: dict[Service, Dialect] = {
    "searxng": Dialect(
        "SearXNG",
        lambda query, page: {"q": query, "format": "json", "pageno": page + 1},
        _read_searxng,
        None,
        {
            302: f"Redirects are not followed, so give its final address. {_LIMITER}",
            401: "Give KBKIT_SEARXNG_URL as https://USER:PASSWORD@HOST",
            403: "Add json to search.formats in its settings.yml",
            404: "Check KBKIT_SEARXNG_URL",
            429: _LIMITER,
        },
    ),
    "brave": Dialect(
        "Brave",
        # Full pages cost the same as short ones, and then one cached reply serves any k up to 20.
        lambda query, page: {
            "q": query,
            "count": 20,
            "offset": page,
            "result_filter": "web,query",
            "text_decorations": "false",
            "operators": "false",
            "spellcheck": "false",
        },
        _read_brave,
        "X-Subscription-Token",
        {401: _CHECK_KEY, 403: _CHECK_KEY, 422: _CHECK_KEY, 404: "Check KBKIT_BRAVE_URL"},
    ),
}
