"""Telling whether a file has changed: by its stamp where that can be trusted, else by its bytes."""

import os
import sys
from contextlib import suppress

from xxhash import xxh3_64_intdigest

_MOST_HASHED_BYTES = 64 << 20
_TICK_NS = 20_000_000
_COARSE_TICK_NS = 3_000_000_000  # FAT counts in steps of two seconds.


def _identity(status: os.stat_result) -> int:
    # A program can set the time of modification back, but not that of the last change.
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)) | 1


def stamp(status: os.stat_result, now_ns: int) -> int:
    """A number that any later change to the file alters, or zero if there is none.

    `now_ns` is a time from before `status` was taken. A file written just then could be written
    again within the same tick of the clock. Windows gives no time of the last change.
    """
    changed = status.st_ctime_ns
    tick = _TICK_NS if changed % 10_000_000 else _COARSE_TICK_NS
    return 0 if changed + tick > now_ns or sys.platform == "win32" else _identity(status)


def digest(path: str, status: os.stat_result) -> int:
    """A hash of a file's bytes. Zero if it is large, unreadable or no longer as `status` has it."""
    if status.st_size <= _MOST_HASHED_BYTES:
        with suppress(OSError), open(path, "rb", buffering=0) as file:  # noqa: PTH123
            content = file.readall()
            if _identity(os.fstat(file.fileno())) == _identity(status):
                return xxh3_64_intdigest(content) | 1
    return 0
