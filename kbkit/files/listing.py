"""Paths, globs and standard input to the files that they name or hold."""

# Paths are strings here, since making a Path takes longer than asking the disk about the file.
# ruff: noqa: PTH110, PTH111, PTH114, PTH116, PTH123, PTH207

import glob
import logging
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import takewhile
from operator import attrgetter
from pathlib import Path
from stat import S_ISDIR, S_ISREG
from typing import Literal, NamedTuple

from kbkit.errors import InputError
from kbkit.files.inputs import PathName, SourceFile, blaming, is_hidden
from kbkit.files.unpacking import Reader, unpacked
from kbkit.progress import Advance, stage

_log = logging.getLogger(__name__)

STDIN = "standard input"


class Entry(NamedTuple):
    path: str | None
    """`None` is standard input."""
    relative: str
    found: bool
    status: os.stat_result | None = None
    """Only a regular file has one."""
    mounted: bool = False
    """Its folder is on another drive than the source's own."""


class Listing(NamedTuple):
    source: str
    kind: Literal["file", "folder", "glob", "stream"]
    root: Path
    """The folder that the entries' relative paths start from."""
    entries: list[Entry]
    pattern: str = ""
    """What a glob asks for, from the root."""


def open_files(sources: Iterable[PathName], *, label: str = "Reading") -> Iterator[SourceFile]:
    """Every file that the sources name or hold, in a fixed order."""
    entries = [entry for source in sources for entry in list_source(source).entries]
    with reading(entries, label) as advance:
        for entry in entries:
            yield from open_entry(entry, advance)


def reading(entries: Sequence[Entry], label: str = "Reading") -> AbstractContextManager[Advance]:
    """The stage of reading these entries, whose progress is in bytes."""
    sizes = [entry.status.st_size for entry in entries if entry.status]
    return stage(label, sum(sizes) if len(sizes) == len(entries) else None)


def open_entry(entry: Entry, advance: Advance | None = None) -> Iterator[SourceFile]:
    """The file, or those that it holds if it is an archive."""
    name = entry.path or STDIN
    with blaming(name):
        raw = open(entry.path, "rb") if entry.path else sys.stdin.buffer  # noqa: SIM115
    try:
        reader = Reader(raw, name, advance, seeks=entry.status is not None)
        yield from unpacked(reader, entry.relative, entry.found)
    finally:
        if entry.path:
            raw.close()


def list_source(given: PathName, exclude: Path | None = None) -> Listing:
    """Nothing under the folder `exclude` is listed."""
    if (source := os.fspath(given)) == "-":
        return Listing(source, "stream", Path(), [Entry(None, "stdin", False)])
    if re.match(r"https?://", source):
        raise InputError(f"{source} is a URL. Download it, or list it in a recipe")
    path, pattern = Path(os.path.expanduser(source)), ""
    if not source or not os.path.exists(path):
        matches = sorted(map(Path, glob.glob(str(path), recursive=True)))
        if not source or not matches or matches == [path]:
            is_sentence = len(source.split()) > 3 and source.endswith((".", "?", "!"))
            hint = '. A string is a path; give a text as [{"text": ...}]' if is_sentence else ""
            raise InputError(f"{source[:300] or repr(source)}: no such file or folder{hint}")
        root = Path(*takewhile(lambda part: not glob.has_magic(part), path.parts))
        pattern = path.relative_to(root).as_posix()
        excluded = exclude and exclude.resolve()
        matches = [m for m in matches if not (excluded and m.resolve().is_relative_to(excluded))]
    elif path.is_dir():
        root, matches = path, [path]
    else:
        status = path.stat() if path.is_file() else None
        entry = Entry(str(path), path.name, False, status)
        return Listing(source, "file" if status else "stream", path.parent, [entry])
    walk = _Walk(root, exclude)
    for match in matches:
        if match.is_dir() or not is_hidden(match.name):
            walk.visit(str(match), "/".join(match.relative_to(root).parts), False)
    if links := walk.dangling:
        _log.warning("Passed over %d link(s) that lead nowhere: %s", len(links), _some(links))
    if not walk.entries:
        raise InputError(f"{source} holds no files")
    entries = list(walk.entries.values())
    return Listing(source, "glob" if pattern else "folder", root, entries, pattern)


def _some(names: list[str]) -> str:
    return ", ".join(names[:10]) + (" and more" if len(names) > 10 else "")


class _Walk:
    def __init__(self, root: Path, exclude: Path | None) -> None:
        self.entries: dict[str, Entry] = {}
        self.dangling: list[str] = []
        self._device = root.stat().st_dev
        # Links may lead to a folder twice, or in a circle.
        self._seen = {os.path.realpath(exclude)} if exclude else set()

    def visit(self, path: str, relative: str, mounted: bool) -> None:
        try:
            status = os.stat(path)
        except PermissionError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}") from error
        except OSError:
            if not os.path.islink(path):
                with blaming(path):
                    raise
            self.dangling.append(path)
            return
        if S_ISREG(status.st_mode):
            self.entries[relative] = Entry(path, relative, True, status, mounted)
        elif S_ISDIR(status.st_mode) and (real := os.path.realpath(path)) not in self._seen:
            self._seen.add(real)
            with blaming(path):
                children = sorted(os.scandir(path), key=attrgetter("name"))
            mounted, prefix = status.st_dev != self._device, f"{relative}/" if relative else ""
            for child in children:
                if not is_hidden(name := child.name):
                    self.visit(name if path == "." else child.path, prefix + name, mounted)
