"""What lets the host program's threads use models at once, and find torch as they left it."""

import threading
from collections.abc import Callable
from functools import lru_cache, wraps

_thread_count = threading.Lock()


def loaded_once[**Key, Loaded](
    kept: int,
) -> Callable[[Callable[Key, Loaded]], Callable[Key, Loaded]]:
    """As `lru_cache`, but a thread waits for another's result in place of loading a second copy."""

    def decorate(load: Callable[Key, Loaded]) -> Callable[Key, Loaded]:
        cached: Callable[..., Loaded] = lru_cache(maxsize=kept)(load)
        lock = threading.Lock()

        @wraps(load)
        def locked(*arguments: Key.args, **options: Key.kwargs) -> Loaded:
            with lock:
                return cached(*arguments, **options)

        return locked

    return decorate


def own_cores() -> int:
    """This thread's count. The first call fixes it at the program's, so call it before any work."""
    import torch

    with _thread_count:
        return torch.get_num_threads()


def use_cores(count: int) -> None:
    """Set the count of a new thread of ours, and of no other."""
    import torch

    with _thread_count:
        of_program = torch.get_num_threads()
        if count != of_program:
            # This also sets what later threads start with, which a spare thread then puts back.
            torch.set_num_threads(count)
            (spare := threading.Thread(target=torch.set_num_threads, args=[of_program])).start()
            spare.join()
