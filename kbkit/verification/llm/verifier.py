"""`LlmVerifier`: pairs judged side by side, cached, and held to their quotations."""

import logging
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from typing import NamedTuple

import msgspec
from msgspec import Struct
from xxhash import xxh3_128_digest

from kbkit.errors import ModelError
from kbkit.models.cache import OutputCache
from kbkit.progress import stage
from kbkit.records import Label
from kbkit.verification.llm import prompt
from kbkit.verification.llm.chat import Chat
from kbkit.verification.llm.options import LlmOptions

_log = logging.getLogger(__name__)

type _Pair = tuple[str, str]

_UNSETTLED = {label: float(label is Label.NOT_ENOUGH_INFO) for label in Label}


class QuotedProbabilities(dict[str, float]):
    """Each label's probability. `quotation` is verbatim in the passage, or else empty."""

    def __init__(self, probabilities: Mapping[Label, float], quotation: str) -> None:
        super().__init__(probabilities.items())
        self.quotation = quotation


class LlmUsage(NamedTuple):
    """What a verifier has done so far."""

    requests: int
    tokens: int
    unquoted: int
    """Pairs whose verdict was set aside, since its quotation was twice not in the passage."""


class _Outcome(Struct, frozen=True, array_like=True):
    """It holds the quotation's place, so that the cache holds none of the user's text."""

    probabilities: dict[Label, float]
    span: tuple[int, int] = (0, 0)
    unquoted: bool = False


class LlmVerifier:
    """Judges pairs of claim and passage with a language model. Threads may share one."""

    def __init__(self, options: LlmOptions | None = None) -> None:
        self._options = (options or LlmOptions()).resolved()
        self._chat = Chat(self._options, prompt.SCHEMA)
        self._cache = OutputCache()
        self._unquoted, self._counting = 0, threading.Lock()
        self.name: str = self._options.model or ""

    @property
    def usage(self) -> LlmUsage:
        return LlmUsage(self._chat.budget.requests, self._chat.budget.spent, self._unquoted)

    def judge(self, pairs: Sequence[tuple[str, str]]) -> list[QuotedProbabilities]:
        """Raises `ModelError` if a pair gets no whole, readable reply. The others stay cached."""
        keys = {(claim, passage): self._key(claim, passage) for claim, passage in pairs}
        cached = self._cache.get(list(keys.values()))
        outcomes = {
            pair: msgspec.msgpack.decode(cached[key], type=_Outcome)
            for pair, key in keys.items()
            if key in cached
        }
        if missing := {pair: key for pair, key in keys.items() if pair not in outcomes}:
            outcomes |= self._ask_all(missing)
        self._note(sum(outcome.unquoted for outcome in outcomes.values()), len(outcomes))
        found = ((outcomes[claim, passage], passage) for claim, passage in pairs)
        return [
            QuotedProbabilities(outcome.probabilities, passage[slice(*outcome.span)])
            for outcome, passage in found
        ]

    def _key(self, claim: str, passage: str) -> bytes:
        asked = str(self._chat.url), self.name, prompt.SCHEMA, prompt.question(claim, passage)
        return xxh3_128_digest(msgspec.msgpack.encode(asked))

    def _ask_all(self, keys: Mapping[_Pair, bytes]) -> dict[_Pair, _Outcome]:
        stop = threading.Event()

        def ask(pair: _Pair) -> _Outcome | None:
            try:
                outcome = self._ask(*pair, stop)
            except CancelledError:
                return None
            except BaseException:
                stop.set()
                raise
            self._cache.put({keys[pair]: msgspec.msgpack.encode(outcome)})
            return outcome

        outcomes = {}
        with (
            stage(f"Asking {self.name}", len(keys)) as advance,
            ThreadPoolExecutor(self._options.concurrency) as threads,
        ):
            try:
                asked = {threads.submit(ask, pair): pair for pair in keys}
                for future in as_completed(asked):
                    if outcome := future.result():
                        outcomes[asked[future]] = outcome
                        advance(1)
            finally:
                stop.set()
                threads.shutdown(cancel_futures=True)
        _log.info("%s has used %s tokens so far", self.name, f"{self.usage.tokens:,}")
        return outcomes

    def _ask(self, claim: str, passage: str, stop: threading.Event) -> _Outcome:
        messages = prompt.question(claim, passage)
        for _ in range(2):
            text, tokens = self._chat.complete(messages, stop)
            try:
                answer = msgspec.json.decode(text, type=prompt.Answer)
            except msgspec.DecodeError, RecursionError:
                raise ModelError(
                    f"{self._chat.name} did not reply with a quotation and a label in JSON, for "
                    f"the claim {claim[:80]!r}. Use a model and a server with structured output"
                ) from None
            if answer.label is Label.NOT_ENOUGH_INFO:
                return _Outcome(_UNSETTLED)
            if span := prompt.find_quotation(answer.quotation, passage):
                return _Outcome(prompt.probabilities(answer, tokens), span)
            messages += prompt.correction(answer)
        return _Outcome(_UNSETTLED, unquoted=True)

    def _note(self, unquoted: int, pairs: int) -> None:
        if unquoted:
            with self._counting:
                self._unquoted += unquoted
            _log.warning(
                "For %d of %d passages, %s twice quoted words that are not in them. "
                "Those settle nothing", unquoted, pairs, self.name,
            )  # fmt: skip
