"""Progress of long jobs. The library reports it; only a listener, such as the CLI, shows it."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

type Advance = Callable[[int], None]
type Listener = Callable[[str, int | None], AbstractContextManager[Advance]]

_listener: ContextVar[Listener | None] = ContextVar("progress", default=None)


def stage(label: str, total: int | None = None) -> AbstractContextManager[Advance]:
    """Open a stage of `total` steps, and give the function that advances it."""
    listener = _listener.get()
    return listener(label, total) if listener else nullcontext(lambda steps: None)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Send the stages opened inside this block to `listener`."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
