"""Pages of results from a search service: cached, paced, retried, and within a budget."""

import logging
import time
import weakref
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import cached_property
from http import HTTPStatus

import httpx2
import msgspec
from xxhash import xxh3_128_digest

from kbkit.errors import SearchError
from kbkit.models.cache import OutputCache
from kbkit.retrieval.web.services import Dialect, Page
from kbkit.retrieval.web.settings import WebSettings

_log = logging.getLogger(__name__)

_ATTEMPTS = 4
_FIRST_PAUSE_SECONDS = 1.0
_LONGEST_PAUSE_SECONDS = 120
_REPLY_BYTES = 16 << 20
_DAY_SECONDS = 86_400

_not_before: dict[str, float] = {}
"""When each endpoint may next be asked, which holds for all of this process's clients."""


class _PassingError(Exception):
    """A failure that another attempt may not meet."""


class Client:
    def __init__(self, dialect: Dialect, settings: WebSettings) -> None:
        self._dialect, self._settings = dialect, settings
        self._name = f"{dialect.name} at {settings.host}"
        self._cache = OutputCache()
        self._spent = 0
        self._noted: set[str] = set()

    def page(self, query: str, number: int) -> Page:
        parameters = self._dialect.parameters(query, number)
        asked = [self._dialect.name, self._settings.endpoint, parameters]
        today = int(time.time() // _DAY_SECONDS)
        # A reply is filed under its day, so one that is too old is never looked for.
        days = range(today, today - self._settings.cache_days, -1)
        keys = [xxh3_128_digest(msgspec.msgpack.encode([*asked, day])) for day in days]
        cached = self._cache.get(keys)
        if latest := next((key for key in keys if key in cached), None):
            return msgspec.msgpack.decode(cached[latest], type=Page)
        page = self._persistently(parameters, first=number == 0)
        for failure in set(page.failures) - self._noted:
            self._noted.add(failure)
            _log.warning("%s answered without one of its engines (%s)", self._name, failure)
        if keys:
            self._cache.put({keys[0]: msgspec.msgpack.encode(page)})
        return page

    def _persistently(self, parameters: Mapping[str, str | int], *, first: bool) -> Page:
        for attempt in range(_ATTEMPTS):
            self._await_turn(_FIRST_PAUSE_SECONDS * 2 ** (attempt - 1) if attempt else 0)
            try:
                page = self._ask(parameters)
            except _PassingError as error:
                cause = str(error)
                continue
            # An empty later page only ends the results: many engines have just the one.
            if page.documents or not page.failures or not first:
                return page
            cause = f"found nothing while engines failed ({'; '.join(page.failures)[:300]})"
        raise SearchError(f"{self._name} {cause}, at the last of {_ATTEMPTS} attempts. Try later")

    def _await_turn(self, at_least: float) -> None:
        if self._spent >= self._settings.budget:
            raise SearchError(
                f"the budget of {self._settings.budget:,} requests to {self._name} is spent. Raise "
                "KBKIT_WEB_BUDGET, or run the command again: cached replies cost nothing"
            )
        pause = _not_before.get(self._settings.endpoint, 0) - time.monotonic()
        if pause > _LONGEST_PAUSE_SECONDS:
            raise SearchError(
                f"{self._name} takes no more requests for {pause / 3600:,.1f} hours, as its "
                "quota is used up. Cached replies can still be used"
            )
        if not self._spent:
            _log.info("Sending queries to %s", self._name)
        time.sleep(max(pause, at_least))
        self._spent += 1

    def _ask(self, parameters: Mapping[str, str | int]) -> Page:
        deadline, body = time.monotonic() + self._settings.timeout, bytearray()
        too_slow = f"did not answer within {self._settings.timeout:g} s (KBKIT_WEB_TIMEOUT)"
        try:
            with self._http.stream("GET", self._url, params=parameters) as reply:
                _not_before[self._settings.endpoint] = time.monotonic() + _pause(reply.headers)
                self._check(reply.status_code)
                for block in reply.iter_bytes():
                    body += block
                    if time.monotonic() > deadline:
                        raise _PassingError(too_slow)
                    if len(body) > _REPLY_BYTES:
                        raise SearchError(f"{self._name} sent over {_REPLY_BYTES >> 20} MiB")
        except httpx2.TimeoutException:
            raise _PassingError(too_slow) from None
        except httpx2.HTTPError as error:
            # Other errors quote what the server sent, which could repeat the key.
            cause = error if isinstance(error, httpx2.NetworkError) else type(error).__name__
            raise _PassingError(f"could not be reached ({cause})") from None
        try:
            return self._dialect.read(bytes(body))
        except msgspec.DecodeError, UnicodeError, RecursionError:
            raise SearchError(
                f"{self._name} did not answer with search results in JSON. Check its address"
            ) from None

    def _check(self, status: int) -> None:
        answered = f"answered {status} {httpx2.codes.get_reason_phrase(status)}".strip()
        if status in (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS) or status >= 500:
            raise _PassingError(answered)
        if status != HTTPStatus.OK:
            moved = "Redirects are not followed, so give its final address" if status < 400 else ""
            advice = self._dialect.advice.get(status, moved)
            raise SearchError(f"{self._name} {answered}. {advice}".strip())

    @cached_property
    def _url(self) -> httpx2.URL:
        """Without the password, since the HTTP library logs every address."""
        return self._given.copy_with(username=None, password=None)

    @property
    def _given(self) -> httpx2.URL:
        try:
            return httpx2.URL(self._settings.url)
        except httpx2.InvalidURL:
            raise SearchError(f"the address of {self._name} is not a valid URL") from None

    @cached_property
    def _http(self) -> httpx2.Client:
        headers = {"Accept": "application/json", "User-Agent": "kbkit"}
        if self._dialect.key_header:
            headers[self._dialect.key_header] = self._settings.key
        given = self._given
        login = (given.username, given.password) if given.userinfo else None
        client = httpx2.Client(headers=headers, auth=login, timeout=self._settings.timeout)
        weakref.finalize(self, client.close)
        return client


def _pause(headers: Mapping[str, str]) -> float:
    """Seconds until the service takes another request.

    Each rate-limit header lists one figure a window, such as a second and a month. A window whose
    limit is 0 has none.
    """
    pauses = [0.0]
    limits, remaining, resets = (
        headers.get(f"X-RateLimit-{name}", "").split(",")
        for name in ("Limit", "Remaining", "Reset")
    )
    for window, (left, reset) in enumerate(zip(remaining, resets, strict=False)):
        unlimited = window < len(limits) and limits[window].strip() == "0"
        if left.strip() == "0" and reset.strip().isdecimal() and not unlimited:
            pauses.append(float(reset))
    if (after := headers.get("Retry-After", "").strip()).isdecimal():
        pauses.append(float(after))
    elif after:
        with suppress(ValueError):
            pauses.append(parsedate_to_datetime(after).timestamp() - time.time())
    return max(pauses)
