"""The user's own settings for web search. None of them is ever read from a knowledge base."""

import math
import os
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from kbkit.errors import SearchError
from kbkit.store.manifest import Service

BRAVE_URL = "https://api.search.brave.com/res/v1/web/search"


@dataclass(frozen=True, slots=True)
class WebSettings:
    url: str = field(repr=False)
    """May hold a user name and a password, so messages name `host` instead."""
    key: str = field(repr=False)
    budget: int
    timeout: float
    cache_days: int | None
    """None keeps replies in memory only."""

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc.rpartition("@")[2]

    @property
    def endpoint(self) -> str:
        return self.host + urlsplit(self.url).path


def read_settings(service: Service) -> WebSettings:
    if service == "brave":
        url, key = _url("KBKIT_BRAVE_URL", BRAVE_URL), os.environ.get("KBKIT_BRAVE_KEY", "").strip()
        if not re.fullmatch(r"[!-~]+", key):
            raise SearchError(
                "searching with Brave needs your API key, and nothing else, in KBKIT_BRAVE_KEY"
            )
    else:
        url, key = _url("KBKIT_SEARXNG_URL", "").removesuffix("/search") + "/search", ""
    # Brave's terms allow only transient storage, but for plans with storage rights.
    may_store = service != "brave" or os.environ.get("KBKIT_WEB_CACHE_DAYS", "").strip()
    return WebSettings(
        url,
        key,
        budget=int(_number("KBKIT_WEB_BUDGET", 500, 0, 1e9)),
        timeout=_number("KBKIT_WEB_TIMEOUT", 20, 0.01, 3600),
        cache_days=math.ceil(_number("KBKIT_WEB_CACHE_DAYS", 7, 0, 3650)) if may_store else None,
    )


def _url(variable: str, default: str) -> str:
    written = os.environ.get(variable, "").strip() or default
    try:
        parts = urlsplit(written)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts._replace(query="", fragment="").geturl().rstrip("/")
    except ValueError:
        pass
    raise SearchError(f"set {variable} to the service's address, starting with http:// or https://")


def _number(variable: str, default: float, least: float, most: float) -> float:
    written = os.environ.get(variable, "").strip()
    try:
        if least <= (number := float(written or default)) <= most:
            return number
    except ValueError:
        pass
    raise SearchError(f"{variable} must be a number from {least:g} to {most:,.0f}, not {written!r}")
