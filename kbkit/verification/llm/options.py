"""The settings of the language model verifier. This module imports no HTTP library."""

import os
import re
from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

from kbkit.errors import OptionError

_PATH = "/chat/completions"


def _setting(name: str, default: int) -> int:
    written = os.environ.get(f"KBKIT_LLM_{name}", "").strip() or str(default)
    if not re.fullmatch(r"[0-9]{1,18}", written):
        raise OptionError(f"KBKIT_LLM_{name} must be a whole number, not {written!r}")
    return int(written)


@dataclass(frozen=True, slots=True, kw_only=True)
class LlmOptions:
    """What is left unset comes from the environment: `url` from KBKIT_LLM_URL, and so on."""

    url: str | None = field(default=None, repr=False)
    """The server's base address, such as `http://localhost:8080/v1`. There is no default."""
    model: str | None = None
    key: str | None = field(default=None, repr=False)
    budget: int = field(default_factory=lambda: _setting("BUDGET", 1_000_000))
    """The most tokens, sent and received, that one verifier may use. 0 uses only the cache."""
    concurrency: int = field(default_factory=lambda: _setting("CONCURRENCY", 4))
    """The most requests under way at once."""
    timeout: float = field(default_factory=lambda: _setting("TIMEOUT", 120))
    """Seconds to wait for one reply."""
    reply_tokens: int = field(default_factory=lambda: _setting("REPLY_TOKENS", 1024))
    """The most tokens in one reply, a model's reasoning included."""

    def __post_init__(self) -> None:
        for name, least in (("budget", 0), ("concurrency", 1), ("reply_tokens", 1)):
            if not isinstance(value := getattr(self, name), int) or value < least:
                raise OptionError(
                    f"the language model's {name} must be a whole number of at least {least}, "
                    f"not {value!r}"
                )
        if not 0 < self.timeout <= 86_400:
            raise OptionError(
                f"the language model's timeout must be above 0 and up to a day, not {self.timeout}"
            )

    def resolved(self) -> LlmOptions:
        """With the environment's values filled in, and `url` the whole address to post to."""
        url, model, key = (
            (os.environ.get(f"KBKIT_LLM_{name}", "") if given is None else given).strip()
            for name, given in (("URL", self.url), ("MODEL", self.model), ("KEY", self.key))
        )
        url = _chat_url(url)
        if not model:
            raise OptionError("name the language model, with --llm-model or KBKIT_LLM_MODEL")
        if not re.fullmatch(r"[!-~]*", key):
            raise OptionError("KBKIT_LLM_KEY must hold your API key and nothing else")
        return replace(self, url=url, model=model, key=key)


def _chat_url(base: str) -> str:
    try:
        parts = urlsplit(base)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            path = (parts.path.rstrip("/") or "/v1").removesuffix(_PATH) + _PATH
            return parts._replace(path=path, fragment="").geturl()
    except ValueError:
        pass
    raise OptionError(
        "give the address of the language model's server, starting with http:// or https://, "
        "with --llm-url or KBKIT_LLM_URL. Claims and passages are sent there"
    )
