"""The reading options that a later command takes over from the build. Those it is given win."""

import dataclasses
from contextlib import suppress
from functools import cache, cached_property
from itertools import combinations
from pathlib import PurePosixPath
from typing import Any

from kbkit.errors import InputError
from kbkit.files.inputs import without_compression
from kbkit.files.listing import Entry
from kbkit.sources.pieces import Piece, ReadOptions
from kbkit.sources.reading import first_piece, suits
from kbkit.store.provenance import STREAM, Options, Provenance

_FIELDS = ("text_field", "id_field", "title_field")
_DEFAULTS = dataclasses.asdict(ReadOptions())


def changes(options: ReadOptions) -> Options:
    return {k: v for k, v in dataclasses.asdict(options).items() if v != _DEFAULTS[k]}


def as_options(stored: Options) -> ReadOptions:
    return _made(tuple(stored.items()))


@cache
def _made(items: tuple[tuple[str, Any], ...]) -> ReadOptions:
    return ReadOptions(**_DEFAULTS | {name: value for name, value in items if name in _DEFAULTS})


def _suffix(path: str) -> str:
    return PurePosixPath(without_compression(path)).suffix.lower()


class Inheritance:
    def __init__(self, provenance: Provenance, given: Options) -> None:
        self._files, self.given = list(provenance.files), given
        self._built = provenance.options or {}

    @cached_property
    def _formatted(self) -> set[str]:
        """The kinds of file that were read in the build's format."""
        wanted = self._built.get("format")
        files = (f for f in self._files if f.root != STREAM and f.options.get("format") == wanted)
        return {_suffix(file.path) for file in files}

    def for_folder(self) -> Options:
        return self._built | self.given

    def for_stream(self, name: str) -> Options:
        is_first = bool(self._files) and (self._files[0].root, self._files[0].path) == (
            STREAM,
            name,
        )
        return self._inherited(self._built, with_format=is_first)

    def for_file(self, entry: Entry, folder: Options | None) -> Options:
        """For a file that is new. `folder` has the options of the source that it turned up in."""
        inherited = self._built if folder is None else folder
        if inherited.keys() <= self.given.keys():
            return self.given
        with_format = inherited != self._built or _suffix(entry.relative) in self._formatted
        options = self._inherited(inherited, with_format=with_format)
        return self.fitted(options, entry)

    def _inherited(self, options: Options, *, with_format: bool) -> Options:
        return {k: v for k, v in options.items() if k != "format" or with_format} | self.given

    def fitted(self, options: Options, first: Entry | Piece) -> Options:
        """Without any inherited name of a field that the first records lack."""
        inherited = [name for name in _FIELDS if name in options and name not in self.given]
        for count in range(len(inherited) + 1 if inherited else 0):
            for dropped in combinations(reversed(inherited), count):
                tried = {name: value for name, value in options.items() if name not in dropped}
                with suppress(InputError):
                    reading = as_options(tried)
                    piece = first_piece(first, reading) if isinstance(first, Entry) else first
                    if piece and suits(piece, reading):
                        return tried
        return options
