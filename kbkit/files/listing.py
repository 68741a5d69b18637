"""Paths, globs and standard input to the files that they name or hold."""

import glob
import os
import re
import sys
from collections.abc import Iterable, Iterator
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from kbkit.errors import InputError
from kbkit.files.inputs import PathName, SourceFile, blaming, is_hidden
from kbkit.files.unpacking import Reader, unpacked
from kbkit.progress import stage


class _Entry(NamedTuple):
    path: Path | None
    relative: str
    found: bool


def open_files(
    sources: Iterable[PathName], *, exclude: Path | None = None, label: str = "Reading"
) -> Iterator[SourceFile]:
    """Every file that the sources name or hold, in a fixed order. Progress is in bytes."""
    excluded = exclude.resolve() if exclude else None
    entries = [entry for source in sources for entry in _list(os.fspath(source), excluded)]
    sizes = [path.stat().st_size if path and path.is_file() else None for path, _, _ in entries]
    with stage(label, None if None in sizes else sum(filter(None, sizes))) as advance:
        for (path, relative, found), size in zip(entries, sizes, strict=True):
            name = str(path or "standard input")
            with blaming(name):
                raw = path.open("rb") if path else sys.stdin.buffer
            try:
                reader = Reader(raw, name, advance, seeks=size is not None)
                yield from unpacked(reader, relative, found)
            finally:
                if path:
                    raw.close()


def _list(source: str, excluded: Path | None) -> list[_Entry]:
    if source == "-":
        return [_Entry(None, "stdin", False)]
    if re.match(r"https?://", source):
        raise InputError(f"{source} is a URL. Download it, or list it in a recipe")
    path = Path(os.path.expanduser(source))  # noqa: PTH111  Path's raises for an unknown user.
    if not source or not os.path.exists(path):  # noqa: PTH110  Path's raises for a long name.
        matches = sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
        if not source or not matches:
            is_sentence = len(source.split()) > 3 and source.endswith((".", "?", "!"))
            hint = '. A string is a path; give a text as [{"text": ...}]' if is_sentence else ""
            raise InputError(f"{source[:300] or repr(source)}: no such file or folder{hint}")
        root = Path(*takewhile(lambda part: not glob.has_magic(part), path.parts))
    elif path.is_dir():
        root, matches = path, [path]
    else:
        return [_Entry(path, path.name, False)]
    seen: set[Path] = set()
    files = dict.fromkeys(file for match in matches for file in _walk(match, excluded, seen))
    entries = [
        _Entry(file, file.relative_to(root).as_posix(), True)
        for file in files
        if not is_hidden(file.name)
        and not (root != path and excluded and file.resolve().is_relative_to(excluded))
    ]
    if not entries:
        raise InputError(f"{source} holds no files")
    return entries


def _walk(path: Path, excluded: Path | None, seen: set[Path]) -> Iterator[Path]:
    if path.is_file():
        yield path
    elif path.is_dir() and (real := path.resolve()) != excluded and real not in seen:
        seen.add(real)  # Links may lead to a folder twice, or in a circle.
        with blaming(str(path)):
            children = sorted(path.iterdir())
        for child in children:
            if not is_hidden(child.name):
                yield from _walk(child, excluded, seen)
