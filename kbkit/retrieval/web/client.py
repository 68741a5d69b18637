"""Pages of results from a search service: cached where its terms allow, and within a budget."""

import logging
import threading
import time
from collections.abc import Mapping
from typing import override

import httpx2
import msgspec
from xxhash import xxh3_128_digest

from kbkit.errors import SearchError
from kbkit.files.http import Endpoint, PassingError
from kbkit.models.cache import OutputCache
from kbkit.retrieval.web.services import Dialect, Page
from kbkit.retrieval.web.settings import WebSettings

_log = logging.getLogger(__name__)

_DAY_SECONDS = 86_400
_IN_MEMORY_SECONDS = 3600


class Client(Endpoint):
    error = SearchError
    timeout_advice = "Try later, or raise KBKIT_WEB_TIMEOUT"

    def __init__(self, dialect: Dialect, settings: WebSettings) -> None:
        headers = {"Accept": "application/json"}
        if dialect.key_header:
            headers[dialect.key_header] = settings.key
        name = f"{dialect.name} at {settings.host}"
        super().__init__(settings.url, name, settings.timeout, headers)
        self._dialect, self._settings = dialect, settings
        self._cache = OutputCache()
        self._recent: dict[tuple[str, int], tuple[float, Page]] = {}
        self._spent, self._spending = 0, threading.Lock()
        self._noted: set[str] = set()

    def page(self, query: str, number: int) -> Page:
        if self._settings.cache_days is not None:
            return self._through_disk(query, number, self._settings.cache_days)
        # So that the steps of one run do not each pay for the same query.
        until, page = self._recent.get((query, number), (0, None))
        if page is None or time.monotonic() > until:
            page = self._fresh(query, number)
            self._recent[query, number] = time.monotonic() + _IN_MEMORY_SECONDS, page
        return page

    def _through_disk(self, query: str, number: int, days: int) -> Page:
        asked = self._dialect.name, self._settings.endpoint, self._dialect.parameters(query, number)
        today = int(time.time() // _DAY_SECONDS)
        # A reply is filed under its day, so one that is too old is never looked for.
        keys = [xxh3_128_digest(msgspec.msgpack.encode([*asked, today - n])) for n in range(days)]
        cached = self._cache.get(keys)
        if latest := next((key for key in keys if key in cached), None):
            return msgspec.msgpack.decode(cached[latest], type=Page)
        page = self._fresh(query, number)
        if keys:
            self._cache.put({keys[0]: msgspec.msgpack.encode(page)})
        return page

    def _fresh(self, query: str, number: int) -> Page:
        parameters = self._dialect.parameters(query, number)
        page = self.retrying(lambda: self._ask(parameters, first=number == 0))
        for failure in set(page.failures) - self._noted:
            self._noted.add(failure)
            _log.warning("%s answered without one of its engines (%s)", self.name, failure)
        return page

    def _ask(self, parameters: Mapping[str, str | int], *, first: bool) -> Page:
        self._spend()
        try:
            page = self._dialect.read(self.fetch("GET", params=parameters))
        except msgspec.DecodeError, UnicodeError, RecursionError:
            raise SearchError(
                f"{self.name} did not answer with search results in JSON. Check its address"
            ) from None
        # An empty later page only ends the results: many engines have just the one.
        if first and page.failures and not page.documents:
            failures = "; ".join(page.failures)[:300]
            raise PassingError(f"found nothing while engines failed ({failures})")
        return page

    def _spend(self) -> None:
        with self._spending:
            if self._spent >= self._settings.budget:
                rerun = ", or run the command again: cached replies cost nothing"
                raise SearchError(
                    f"the budget of {self._settings.budget:,} requests to {self.name} is spent. "
                    f"Raise KBKIT_WEB_BUDGET{rerun if self._settings.cache_days else ''}"
                )
            if not self._spent:
                _log.info("Sending queries to %s", self.name)
            self._spent += 1

    @override
    def advice(self, reply: httpx2.Response) -> str:
        return self._dialect.advice.get(reply.status_code) or super().advice(reply)
