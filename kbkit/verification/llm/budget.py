"""Tokens counted against a limit, for requests whose cost is known only once they end."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from kbkit.errors import ModelError


class Budget:
    def __init__(self, limit: int) -> None:
        self.spent = self.requests = 0
        self._limit, self._reserved = limit, 0
        self._changed = threading.Condition()

    @contextmanager
    def reserving(self, most: int) -> Iterator[Callable[[int], None]]:
        """Hold `most` tokens for a request, and give the function that records what it cost."""
        with self._changed:
            # Requests under way cost less than they hold, so there may be room once they end.
            self._changed.wait_for(lambda: self._fits(most) or not self._reserved)
            if not self._fits(most):
                raise ModelError(
                    f"the language model's budget of {self._limit:,} tokens has "
                    f"{max(0, self._limit - self.spent):,} left, and the next request may take "
                    f"{most:,}. Raise --llm-budget, or run the command again: cached replies "
                    "cost nothing"
                )
            self._reserved += most
        try:
            yield self._record
        finally:
            with self._changed:
                self._reserved -= most
                self._changed.notify_all()

    def _fits(self, tokens: int) -> bool:
        return self.spent + self._reserved + tokens <= self._limit

    def _record(self, tokens: int) -> None:
        with self._changed:
            self.spent += tokens
            self.requests += 1
