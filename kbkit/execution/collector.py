"""A rest for Python's cycle collector."""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def uncollected() -> Iterator[None]:
    """For work that makes many objects and no cycles. Searching them took a fifth of a build.

    The switch is one for the whole process, so only the main thread uses it. Pauses that overlapped
    could leave it off, or in a busy server never all end.
    """
    if threading.current_thread() is not threading.main_thread() or not gc.isenabled():
        yield
        return
    try:
        gc.disable()
        yield
    finally:
        gc.enable()
