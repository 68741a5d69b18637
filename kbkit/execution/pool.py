"""Tasks on this machine's cores."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from itertools import chain, islice
from multiprocessing import resource_tracker
from typing import Any, Protocol

from kbkit.errors import KbkitError, OptionError
from kbkit.execution.collector import uncollected

_WORKER_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",  # Huge pages for kernels' arrays, as NumPy's have.
}

_has_spare_core = ContextVar("has_spare_core", default=False)
_spawning = threading.Lock()


class Executor(Protocol):
    def run[Task, Result](
        self, function: Callable[[Task], Result], tasks: Iterable[Task]
    ) -> Iterator[Result]:
        """Give each task's result, in order. Tasks are drawn only a little ahead of their turn."""
        ...

    def for_models(self) -> Executor:
        """Where to run tasks that load a model."""
        ...

    def close(self) -> None:
        """Stop all work at once."""
        ...


def usable_cores() -> int:
    return os.process_cpu_count() or 1


def executor_for(workers: int | None, ray: str | None) -> Executor:
    """This machine's cores, or the Ray cluster at an address."""
    if workers is not None and workers < 1:
        raise OptionError(f"workers must be at least 1, not {workers}")
    if ray is None:
        return LocalPool(workers)
    from kbkit.execution.cluster import Cluster

    return Cluster(ray, workers)


class LocalPool:
    """Worker processes, started only once there is more than one task to share."""

    def __init__(self, workers: int | None = None) -> None:
        self._workers = workers or usable_cores()
        self._processes: Any = None

    def run[Task, Result](
        self, function: Callable[[Task], Result], tasks: Iterable[Task]
    ) -> Iterator[Result]:
        tasks = iter(tasks)
        first = list(islice(tasks, 2))
        if len(first) < 2 or self._workers == 1:
            for task in chain(first, tasks):
                context = copy_context()
                context.run(_has_spare_core.set, self._workers > 1)
                yield context.run(_uncollected, function, task)
            return
        running: deque[Future[Result]] = deque()
        try:
            for task in chain(first, tasks):
                running.append(self._started().submit(_uncollected, function, task))
                if len(running) > 2 * self._workers:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        except BrokenExecutor as error:
            raise KbkitError(
                "a worker process was killed, most often for lack of memory. "
                "Run the command again to resume, with fewer workers if it recurs"
            ) from error

    def _started(self) -> Any:
        if self._processes is None:
            self._processes = spawn(self._workers, _WORKER_ENVIRONMENT)
        return self._processes

    def for_models(self) -> Executor:
        # One model on all of this machine's cores is as fast as one a core, and far smaller.
        return LocalPool(workers=1)

    def close(self) -> None:
        if self._processes is not None:
            self._processes.shutdown(kill_workers=True)
            self._processes = None


@contextmanager
def meanwhile(work: Callable[[], None]) -> Iterator[None]:
    """Do `work` beside the block if this is a pool's only task, and else before it."""
    if _has_spare_core.get():
        with ThreadPoolExecutor(1) as thread:
            done = thread.submit(work)
            yield
            done.result()
    else:
        work()
        yield


def spawn(count: int, environment: dict[str, str]) -> Any:
    """A pool of processes that end with this one."""
    # loky spawns without importing the caller's script, which so needs no __main__ guard.
    from loky import ProcessPoolExecutor

    pool = ProcessPoolExecutor(count, initializer=_follow, initargs=(os.getpid(),), env=environment)
    with _allowing_children(), _holding_interrupts():
        pool.submit(int)  # Workers start with the first task.
    return pool


@contextmanager
def _allowing_children() -> Iterator[None]:
    """A `multiprocessing` pool's worker may start none, lest they outlive it. Ours do not."""
    with _spawning:
        process = multiprocessing.current_process()
        daemon, process.daemon = process.daemon, False
        try:
            yield
        finally:
            process.daemon = daemon


@contextmanager
def _holding_interrupts() -> Iterator[None]:
    """Workers inherit the mask, so Ctrl-C cannot hit them while they load."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # Starting it would lift the mask.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _uncollected[Task, Result](function: Callable[[Task], Result], task: Task) -> Result:
    with uncollected():
        return function(task)


def _follow(driver: int) -> None:
    """Leave Ctrl-C to the driver, and end when it ends, however that happens."""

    def watch() -> None:
        if sys.platform == "win32":  # There, `getppid` goes on giving a dead parent's id.
            multiprocessing.parent_process().join()
        else:
            while os.getppid() == driver:
                time.sleep(0.1)
        os._exit(1)

    from loky import process_executor

    # loky takes a worker that has grown by 300 MB for a leaking one, and replaces it.
    process_executor._MAX_MEMORY_LEAK_SIZE = float("inf")
    gc.set_threshold(100_000)  # Imports make many objects and free none.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
