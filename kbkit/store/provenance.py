"""Provenance: the files that documents came from, how they were read, and their state then."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct

from kbkit.files.locations import Location
from kbkit.store.arrays import Arrays, as_array, write_arrays
from kbkit.store.manifest import Part
from kbkit.store.spans import Spans

type Options = dict[str, Any]
"""The reading options that are not at their defaults."""

STREAM = -1
"""The root of what is no file: standard input, or documents given in Python."""


class Root(Struct):
    """A folder that was a source, or that a named file or a glob's files lay in."""

    location: Location
    name: str = ""
    is_source: bool = False
    options: Options = {}
    guessed: bool = False
    """Worked out from the file names that format 1 kept."""


class File(Struct, array_like=True, gc=False):
    root: int
    path: str
    """From its root. It is also the id, where the file is one document."""
    batch: int = 0
    """The same for files that were first read by one command, and whose ids are thus unrelated."""
    options: Options = {}
    stamp: int = 0
    digest: int = 0
    """Both are zero unless the knowledge base has exactly what the file then held."""
    mounted: bool = False
    has_rejected: bool = False
    is_linked: bool = False
    """By their format's rules, its records revise or complete those of other files."""
    unattributed: bool = False
    """Rows may have come from it with no span to say so: a graph's, or those of format 1."""

    @property
    def is_mirrored(self) -> bool:
        return bool(self.stamp or self.digest)


@dataclass(slots=True)
class Provenance:
    roots: list[Root] = field(default_factory=list)
    files: list[File] = field(default_factory=list)
    options: Options | None = None
    """Those of the build, which format 1 did not keep."""
    spans: Spans = field(default_factory=Spans.none)

    @classmethod
    def of(cls, arrays: Arrays) -> Provenance:
        kind = tuple[list[Root], list[File], Options | None]
        roots, files, options = msgspec.json.decode(arrays["files"].data, type=kind)
        return cls(roots, files, options, Spans(arrays["starts"], arrays["ends"]))

    def write(self, folder: Path) -> Part:
        files = as_array([self.roots, self.files, self.options])
        return write_arrays(folder, "provenance", {"files": files, **self.spans._asdict()})

    def label(self, number: int) -> str:
        """A file's name for people, from its source's own name on."""
        file = self.files[number]
        name = "" if file.root == STREAM else self.roots[file.root].name
        return f"{name}/{file.path}" if name else file.path

    def unite(self, aliases: dict[int, int]) -> None:
        """Give each key's rows to its value. A merge lists a file once for each member."""
        numbers = np.arange(len(self.files))
        for alias, number in aliases.items():
            numbers[alias], file, other = number, self.files[number], self.files[alias]
            file.unattributed, other.unattributed = file.unattributed or other.unattributed, False
            file.stamp = file.digest = other.stamp = other.digest = 0
        self.spans = Spans.none().joined(*self.spans.renumbered(numbers))

    def keep(self, numbers: list[int]) -> None:
        """Forget all files but these, which are ascending and include all that have spans."""
        self.spans = self.spans.renumbered(np.searchsorted(numbers, np.arange(len(self.files))))
        self.files = [self.files[number] for number in numbers]
        used = sorted({file.root for file in self.files} - {STREAM})
        places = {root: place for place, root in enumerate(used)}
        self.roots = [self.roots[root] for root in used]
        for file in self.files:
            file.root = places.get(file.root, STREAM)
