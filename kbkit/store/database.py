"""Reading a shard's LMDB file, from any number of threads and open knowledge bases.

LMDB refuses to open one file twice in a process. So all readers of a file share one environment,
which is counted, and opened and closed under one lock.
"""

import threading
import weakref
from collections import Counter, deque
from collections.abc import Callable
from pathlib import Path

import lmdb

_COPIED_BYTES = 1 << 17
"""A file up to this size is read at once, so that hundreds of them hold no file open."""

type _Identity = tuple[int, int]

_lock = threading.Lock()
_environments: dict[_Identity, lmdb.Environment] = {}
_readers: Counter[_Identity] = Counter()
_released: deque[_Identity] = deque()


class Database:
    """Keeps working after its file is deleted."""

    def __init__(self, path: Path) -> None:
        self._values: dict[bytes, bytes] = {}
        self._environment: lmdb.Environment | None = None
        with _lock:
            status = path.stat()
            if status.st_size <= _COPIED_BYTES:
                with _opened(path, status.st_size) as environment, environment.begin() as reading:
                    self._values = dict(reading.cursor())
            else:
                identity = status.st_dev, status.st_ino
                if identity not in _environments:
                    _environments[identity] = _opened(path, status.st_size)
                self._environment = _environments[identity]
                _readers[identity] += 1
                weakref.finalize(self, _release, identity).atexit = False
        _close_unused()

    def read[Result](
        self, key: bytes, part: slice, use: Callable[[bytes | memoryview], Result]
    ) -> Result:
        """Call `use` on part of a value, which is valid only during the call."""
        if self._environment is None:
            return use(self._values.get(key, b"")[part])
        with self._environment.begin(buffers=True) as reading:
            return use(reading.get(key, b"")[part])


def _opened(path: Path, size: int) -> lmdb.Environment:
    return lmdb.open(str(path), size, subdir=False, readonly=True, lock=False)


def _release(identity: _Identity) -> None:
    _released.append(identity)
    _close_unused()


def _close_unused() -> None:
    # Never waits: the garbage collector may call this in the very thread that holds the lock.
    while _released and _lock.acquire(blocking=False):
        try:
            while _released:
                identity = _released.popleft()
                _readers[identity] -= 1
                if not _readers[identity]:
                    del _readers[identity]
                    _environments.pop(identity).close()
        finally:
            _lock.release()
