"""One structured reply from a server that speaks OpenAI's chat protocol."""

import logging
import threading
import time
from concurrent.futures import CancelledError
from contextlib import suppress
from http import HTTPStatus
from textwrap import shorten
from typing import Annotated, Any, override

import httpx2
import msgspec
from msgspec import Meta, Struct

from kbkit.errors import ModelError
from kbkit.files.http import Endpoint, PassingError
from kbkit.verification.llm.budget import Budget
from kbkit.verification.llm.options import LlmOptions

_log = logging.getLogger(__name__)

type Message = dict[str, str]

_BYTES_A_TOKEN = 3  # English has about four, so this errs on the side of the budget.
_CHECK_KEY = "Check KBKIT_LLM_KEY"
_ADVICE: dict[int, str] = {
    HTTPStatus.UNAUTHORIZED: _CHECK_KEY,
    HTTPStatus.FORBIDDEN: _CHECK_KEY,
    HTTPStatus.NOT_FOUND: "Check the model's name, and the address, which often ends in /v1",
}


class Token(Struct):
    token: str
    logprob: float | None = None
    top_logprobs: list[Token] | None = None


class _Logprobs(Struct):
    content: list[Token] | None = None


class _Content(Struct):
    content: str | None = None
    refusal: str | None = None


class _Choice(Struct):
    message: _Content
    finish_reason: str | None = None
    logprobs: _Logprobs | None = None


class _Usage(Struct):
    total_tokens: Annotated[int, Meta(ge=0)] | None = None


class _Completion(Struct):
    choices: Annotated[list[_Choice], Meta(min_length=1)]
    usage: _Usage | None = None


class _UnsupportedError(Exception):
    """The server refused a request for a parameter that it can do without."""


class Chat(Endpoint):
    error = ModelError
    timeout_advice = "Raise KBKIT_LLM_TIMEOUT, or lower KBKIT_LLM_CONCURRENCY"

    def __init__(self, options: LlmOptions, schema: dict[str, Any]) -> None:
        """`options` are resolved ones."""
        url, model = options.url or "", options.model
        host = url.split("/")[2].rpartition("@")[2]
        headers = {"Authorization": f"Bearer {options.key}"} if options.key else {}
        super().__init__(url, f"{model} at {host}", options.timeout, headers)
        self.budget, self._options = Budget(options.budget), options
        self._slots = threading.Semaphore(options.concurrency)
        self._first = threading.Lock()
        shape = {"name": "verdict", "strict": True, "schema": schema}
        self._parameters: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {
            "max_tokens": (
                {"max_tokens": options.reply_tokens},
                {"max_completion_tokens": options.reply_tokens},
            ),
            "temperature": ({"temperature": 0}, {}),
            "logprobs": ({"logprobs": True, "top_logprobs": 5}, {}),
            "response_format": (
                {"response_format": {"type": "json_schema", "json_schema": shape}},
                {"response_format": {"type": "json_object"}},
            ),
        }
        """What is asked for, and what takes its place with a server that refuses it by name."""
        self._refused: set[str] = set()

    def complete(self, messages: list[Message], stop: threading.Event) -> tuple[str, list[Token]]:
        """A whole reply's text, and its tokens if the server gives their probabilities."""
        with self._slots:
            while True:
                with suppress(_UnsupportedError):
                    choice = self.retrying(lambda: self._ask(messages, stop))
                    break
        if choice.finish_reason == "length":
            raise ModelError(
                f"{self.name} was cut off before its reply ended. It may write "
                f"{self._options.reply_tokens:,} tokens: raise KBKIT_LLM_REPLY_TOKENS, or "
                "the server's context size"
            )
        if choice.finish_reason == "content_filter" or choice.message.refusal:
            raise ModelError(f"{self.name} refused to judge a passage")
        return choice.message.content or "", (choice.logprobs and choice.logprobs.content) or []

    def _ask(self, messages: list[Message], stop: threading.Event) -> _Choice:
        request = {"model": self._options.model, "messages": messages}
        for name, (wanted, fallback) in self._parameters.items():
            request |= fallback if name in self._refused else wanted
        prompt = len(msgspec.json.encode(messages)) // _BYTES_A_TOKEN
        with self.budget.reserving(prompt + self._options.reply_tokens) as record:
            if stop.is_set():
                raise CancelledError
            if self._first.acquire(blocking=False):
                _log.info("Sending claims and passages to %s", self.name)
            try:
                completion = msgspec.json.decode(self.fetch("POST", json=request), type=_Completion)
            except msgspec.DecodeError, UnicodeError, RecursionError:
                raise ModelError(
                    f"{self.name} did not answer with a chat completion. Check its address"
                ) from None
            choice = completion.choices[0]
            written = len((choice.message.content or "").encode()) // _BYTES_A_TOKEN
            record((completion.usage and completion.usage.total_tokens) or prompt + written)
        return choice

    @override
    def refuse(self, reply: httpx2.Response) -> None:
        said = self.read(reply, time.monotonic() + self._options.timeout).decode(errors="replace")
        status, sent = reply.status_code, msgspec.json.decode(reply.request.content)
        if "insufficient_quota" in said:  # It comes as a 429, but no wait mends it.
            raise ModelError(f"{self.name} says that the account's quota is used up")
        if status in (
            HTTPStatus.BAD_REQUEST,
            HTTPStatus.FORBIDDEN,
            HTTPStatus.UNPROCESSABLE_CONTENT,
        ):
            for name, (wanted, _) in self._parameters.items():
                if name in said and wanted.items() <= sent.items():
                    self._refused.add(name)
                    raise _UnsupportedError
        try:
            super().refuse(reply)
        except (ModelError, PassingError) as error:
            if status in _ADVICE or not (reason := self._reason(said)):  # A 401 quotes the key.
                raise
            if isinstance(error, ModelError):
                raise ModelError(f"{error} It said: {reason}") from None
            raise PassingError(f"{error} ({reason})") from None

    def _reason(self, said: str) -> str:
        try:
            reason = str(msgspec.json.decode(said)["error"]["message"])
        except msgspec.DecodeError, LookupError, TypeError, RecursionError:
            return ""
        key = self._options.key
        return shorten((reason.replace(key, "…") if key else reason)[:1000], 300, placeholder=" …")

    @override
    def is_passing(self, reply: httpx2.Response) -> bool:
        told = reply.headers.get("X-Should-Retry")
        return told == "true" if told in ("true", "false") else super().is_passing(reply)

    @override
    def advice(self, reply: httpx2.Response) -> str:
        return _ADVICE.get(reply.status_code) or super().advice(reply)
