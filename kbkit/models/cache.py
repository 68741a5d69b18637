"""Model outputs kept on disk, so that no text goes through the same model twice."""

import logging
import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from itertools import chain

from kbkit.errors import OptionError
from kbkit.folders import cache_folder

log = logging.getLogger(__name__)

_DEFAULT_MEGABYTES = 1024
_KEYS_A_QUERY = 500


class OutputCache:
    """Bytes by key, shared between processes. Past the size cap, the oldest entries go first.

    A cache only saves time: when it cannot be used, that is noted once and work goes on.
    """

    def __init__(self) -> None:
        self._path = cache_folder() / "outputs.sqlite"
        self._usable = True
        megabytes = os.environ.get("KBKIT_CACHE_MB") or str(_DEFAULT_MEGABYTES)
        if not megabytes.isdecimal():
            raise OptionError(f"KBKIT_CACHE_MB must be a whole number, not {megabytes!r}")
        self._cap = int(megabytes) << 20

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        found: dict[bytes, bytes] = {}
        if self._usable:
            with self._tolerantly(), self._connect() as database:
                for start in range(0, len(keys), _KEYS_A_QUERY):
                    some = keys[start : start + _KEYS_A_QUERY]
                    marks = ",".join("?" * len(some))
                    query = f"SELECT key, value FROM outputs WHERE key IN ({marks})"
                    found.update(database.execute(query, some))
        return found

    def put(self, entries: Mapping[bytes, bytes]) -> None:
        if self._usable and entries:
            with self._tolerantly(), self._connect() as database:
                database.executemany("INSERT OR IGNORE INTO outputs VALUES (?, ?)", entries.items())
                while _bytes_used(database) > self._cap and _drop_oldest_quarter(database):
                    pass

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self._path, timeout=30)) as database, database:
            database.execute("PRAGMA page_size = 16384")
            database.execute("CREATE TABLE IF NOT EXISTS outputs (key BLOB UNIQUE, value BLOB)")
            yield database

    @contextmanager
    def _tolerantly(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            self._usable = False
            log.warning(
                "Going on without the cache %s (%s). It is safe to delete.", self._path, error
            )


def _bytes_used(database: sqlite3.Connection) -> int:
    pragmas = ("page_count", "freelist_count", "page_size")
    pages, free, size = chain(*(database.execute(f"PRAGMA {name}").fetchone() for name in pragmas))
    return int((pages - free) * size)


def _drop_oldest_quarter(database: sqlite3.Connection) -> int:
    return database.execute(
        "DELETE FROM outputs WHERE rowid <= (SELECT (3 * min(rowid) + max(rowid)) / 4 FROM outputs)"
    ).rowcount
