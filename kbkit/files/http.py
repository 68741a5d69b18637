"""Requests to one address, for downloads, web search and language models: paced and retried."""

import random
import time
import weakref
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from typing import Any, ClassVar

import httpx2
from socksio import SOCKSError

from kbkit.errors import KbkitError

_ATTEMPTS = 4
_FIRST_PAUSE_SECONDS = 1.0
_LONGEST_PAUSE_SECONDS = 120
_REPLY_BYTES = 16 << 20
_PASSING = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.CONFLICT, HTTPStatus.TOO_MANY_REQUESTS)

_not_before: dict[str, float] = {}
"""When each address may next be asked, which holds for all of this process's threads."""


class PassingError(Exception):
    """A failure that another attempt may not meet. Its message follows the endpoint's name."""

    def __init__(self, cause: str, advice: str = "") -> None:
        super().__init__(cause)
        self.advice = advice


class Endpoint:
    """Threads may share one. `name` is what messages call it, so it holds no password or key."""

    error: ClassVar[type[KbkitError]]
    follows_redirects: ClassVar[bool] = False
    """If not, a key in a header can reach no other host."""
    timeout_advice: ClassVar[str] = ""

    def __init__(self, url: str, name: str, timeout: float, headers: Mapping[str, str]) -> None:
        self.name, self._timeout = name, timeout
        try:
            given = httpx2.URL(url)
        except httpx2.InvalidURL, UnicodeError:  # Their messages can quote a password.
            raise self.error(f"the address of {name} is not a valid URL") from None
        # The HTTP library logs every address, so the password goes apart from it.
        self.url = given.copy_with(username=None, password=None)
        try:
            self._http = httpx2.Client(
                headers={"User-Agent": "kbkit", **headers},
                auth=(given.username, given.password) if given.userinfo else None,
                timeout=timeout,
                follow_redirects=self.follows_redirects,
            )
        except ValueError, httpx2.InvalidURL:
            raise self.error(
                f"{name} cannot be reached through the proxy in ALL_PROXY, HTTP_PROXY or "
                "HTTPS_PROXY. Give it as http://, https://, socks5:// or socks5h://HOST:PORT, "
                "and only host names in NO_PROXY"
            ) from None
        weakref.finalize(self, self._http.close)

    def advice(self, reply: httpx2.Response) -> str:
        """What the user can do about a reply that is no success."""
        return "Redirects are not followed, so give its final address" * reply.is_redirect

    def is_passing(self, reply: httpx2.Response) -> bool:
        return reply.status_code in _PASSING or reply.is_server_error

    def retrying[Result](self, attempt: Callable[[], Result]) -> Result:
        """Call `attempt` until it raises no `PassingError`, with ever longer pauses."""
        for number in range(_ATTEMPTS):
            asked = _not_before.get(str(self.url), 0) - time.monotonic()
            if asked > _LONGEST_PAUSE_SECONDS:
                span = f"{asked / 3600:,.1f} hours" if asked > 7200 else f"{asked / 60:.0f} minutes"
                raise self.error(
                    f"{self.name} takes no more requests for {span}, as its quota is used up"
                )
            # The spread keeps threads that failed together from trying again together.
            pause = _FIRST_PAUSE_SECONDS * 2 ** (number - 1) * random.uniform(1, 1.25)
            time.sleep(max(asked, pause if number else 0))
            try:
                return attempt()
            except PassingError as error:
                last = error
        raise self.error(
            f"{self.name} {last}, at the last of {_ATTEMPTS} attempts. {last.advice or 'Try later'}"
        )

    @contextmanager
    def stream(self, method: str, **request: Any) -> Iterator[httpx2.Response]:
        """One attempt, whose successful reply is yet to be read."""
        try:
            with self._http.stream(method, self.url, **request) as reply:
                if pause := _pause(reply.headers):
                    _not_before[str(self.url)] = time.monotonic() + pause
                if not reply.is_success:
                    self.refuse(reply)
                yield reply
        except httpx2.TimeoutException:
            raise self._too_slow() from None
        except (httpx2.HTTPError, httpx2.InvalidURL, SOCKSError, UnicodeError) as error:
            # Other errors quote what the server sent, which could repeat the key.
            cause = error if isinstance(error, httpx2.NetworkError) else type(error).__name__
            if isinstance(error, httpx2.RemoteProtocolError):
                cause = "the connection broke"
            elif isinstance(error, httpx2.ProxyError | SOCKSError):
                cause = "the proxy refused"
            raise PassingError(f"could not be reached ({cause})") from None

    def refuse(self, reply: httpx2.Response) -> None:
        """Raise the error for a reply that is no success."""
        phrase = httpx2.codes.get_reason_phrase(reply.status_code)
        answered = f"answered {reply.status_code} {phrase}".strip()
        if self.is_passing(reply):
            raise PassingError(answered, self.advice(reply))
        raise self.error(f"{self.name} {answered}. {self.advice(reply)}".strip())

    def fetch(self, method: str, **request: Any) -> bytes:
        """One attempt, whose whole reply must come within the time-out."""
        deadline = time.monotonic() + self._timeout
        with self.stream(method, **request) as reply:
            return self.read(reply, deadline)

    def read(self, reply: httpx2.Response, deadline: float) -> bytes:
        body = bytearray()
        for block in reply.iter_bytes():
            body += block
            if time.monotonic() > deadline:
                raise self._too_slow()
            if len(body) > _REPLY_BYTES:
                raise self.error(f"{self.name} sent over {_REPLY_BYTES >> 20} MiB")
        return bytes(body)

    def _too_slow(self) -> PassingError:
        return PassingError(f"did not answer within {self._timeout:g} s", self.timeout_advice)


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
            pauses.append(_from_now(float(reset)))
    for name, unit in (("Retry-After-Ms", 1000), ("Retry-After", 1)):
        with suppress(ValueError):
            return max(*pauses, float(headers.get(name, "")) / unit)
    with suppress(ValueError):
        pauses.append(
            parsedate_to_datetime(headers.get("Retry-After", "")).timestamp() - time.time()
        )
    return max(pauses)


def _from_now(reset: float) -> float:
    """Services give a window's end as seconds to go, or since 1970 in seconds or milliseconds."""
    return reset if reset < 1e9 else (reset if reset < 1e12 else reset / 1000) - time.time()
