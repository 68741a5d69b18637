"""Where a folder is, in a form that a knowledge base can keep without giving a path away.

Each name in a path is replaced by its hash. That is enough to know the path again, to tell what
lies under it, and to find it by listing folders.
"""

import os
import posixpath
from contextlib import suppress
from pathlib import Path
from typing import Self

from msgspec import Struct
from msgspec.structs import replace
from xxhash import xxh3_64_hexdigest


def _hashed_name(name: str) -> str:
    return xxh3_64_hexdigest(os.fsencode(os.path.normcase(name)))[:12]


def hashed(path: Path) -> str:
    """An absolute path with each of its names hashed."""
    return "/" + "/".join(map(_hashed_name, path.parts))


def as_typed(path: Path) -> Path:
    """The absolute path with its links not followed."""
    return Path(os.path.abspath(path))  # noqa: PTH100  Path's keeps each "..".


class Location(Struct, frozen=True):
    real: str
    typed: str
    """With links not followed, since they may come to lead elsewhere."""
    relative: str
    """From the knowledge base, for when the two are moved together."""

    @classmethod
    def of(cls, path: Path, kb: Path) -> Self:
        real = hashed(path.resolve())
        return cls(real, hashed(as_typed(path)), posixpath.relpath(real, hashed(kb.resolve())))

    def beside(self, kb: Path) -> str:
        """The hashed path that it has if it was moved along with the knowledge base."""
        return posixpath.normpath(posixpath.join(hashed(kb.resolve()), self.relative))

    def rebased(self, old: Path, new: Path) -> Self:
        """As another knowledge base keeps it."""
        return replace(self, relative=posixpath.relpath(self.beside(old), hashed(new.resolve())))

    def find(self, kb: Path) -> Path | None:
        found = (find(each, kb) for each in (self.beside(kb), self.real, self.typed))
        return next(filter(None, found), None)


def find(wanted: str, near: Path) -> Path | None:
    """The existing path with this hashed form. Folders above a known one need not be listable."""
    drives = map(Path, os.listdrives()) if hasattr(os, "listdrives") else ()
    known = [near.resolve(), Path.cwd(), Path(os.path.expanduser("~")), *drives]  # noqa: PTH111
    starts = [
        folder
        for path in known
        for folder in (path, *path.parents)
        if f"{wanted}/".startswith(f"{hashed(folder)}/")
    ]
    if not starts:
        return None
    start = max(starts, key=lambda folder: len(folder.parts))
    path = start.joinpath(*named(start, wanted.split("/")[1 + len(start.parts) :]))
    return path if os.path.exists(path) else None  # noqa: PTH110  Path's may raise.


def named(folder: Path, hashes: list[str]) -> list[str]:
    """The names that these hashes stand for below a folder. One that is not there stays a hash."""
    names: list[str] = []
    for wanted in hashes:
        name = wanted
        with suppress(OSError):
            children = (child.name for child in folder.joinpath(*names).iterdir())
            name = next((each for each in children if _hashed_name(each) == wanted), wanted)
        names.append(name)
    return names
