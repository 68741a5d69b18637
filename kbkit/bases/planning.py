"""What a command is to read: each file with its number in the provenance and its options."""

import os
import time
from collections.abc import Generator
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from kbkit.bases.draft import Draft
from kbkit.bases.file_index import FileIndex
from kbkit.bases.ingest import Tag
from kbkit.bases.inheriting import Inheritance, as_options, changes
from kbkit.errors import InputError
from kbkit.files import stamps
from kbkit.files.listing import STDIN, Entry, Listing, list_source
from kbkit.files.unpacking import ARCHIVE, encodable
from kbkit.sources.paper_titles import dataset_of
from kbkit.sources.pieces import OBJECTS, Piece, ReadOptions
from kbkit.sources.reading import Sources, completed, is_filtered, paths_or_pieces, split_files
from kbkit.store.provenance import STREAM, File, Options


@dataclass(frozen=True, slots=True)
class Input:
    sources: Sources
    reading: ReadOptions = field(default_factory=ReadOptions)
    skip_bad: bool = False


class Planned(NamedTuple):
    entry: Entry
    number: int
    options: Options
    is_new: bool


def _is_included(path: str, pattern: str | None) -> bool:
    """A pattern narrows a command to some files. In an archive, it is for the members."""
    return not pattern or fnmatch(path, pattern) or bool(ARCHIVE.search(path))


class Plan:
    """Lists the sources at once, so that one that is missing stops all before anything is read."""

    def __init__(self, draft: Draft, given: Input) -> None:
        self._provenance = provenance = draft.provenance
        self.given, self._started = given, time.time_ns()
        self._inheritance = Inheritance(provenance, changes(given.reading))
        self._batch = 1 + max((file.batch for file in provenance.files), default=0)
        self.index = FileIndex(provenance, draft.folder)
        self.files: list[Planned] = []
        self.unlisted: dict[int, tuple[Listing, str]] = {}
        """Files that were read from where the sources look and are not listed now, and where."""
        self.read: set[int] = set()
        """The files that gave records."""
        paths, self._objects = paths_or_pieces(given.sources, given.reading)
        self.description = ", ".join(map(str, paths[:3])) or "the input"
        if self._objects:
            self._plan_stream(Entry(None, OBJECTS, False), OBJECTS)
        for listing in [list_source(path, draft.folder) for path in paths]:
            if listing.kind == "stream":
                self._plan_stream(listing.entries[0], STDIN)
            else:
                self._plan(listing)
        for each in self.files:
            self.unlisted.pop(each.number, None)

    def _plan_stream(self, entry: Entry, name: str) -> None:
        if is_new := (number := self.index.number(STREAM, name)) is None:
            number = self.index.add(File(STREAM, name, self._batch))
        assert number is not None
        self.files.append(Planned(entry, number, self._inheritance.for_stream(name), is_new))

    def _plan(self, listing: Listing) -> None:
        files, given = self._provenance.files, self._inheritance.given
        known, include = self.index.known(listing), given.get("include")
        numbers = {path: number for number, path in reversed(known.items())}
        if len(numbers) < len(known):
            self._provenance.unite({n: numbers[p] for n, p in known.items() if numbers[p] != n})
            known = {number: path for path, number in numbers.items()}
        home, above = self.index.home(listing)
        root = self._provenance.roots[home]
        in_source = root.is_source
        if not above and listing.kind != "file" and not in_source:
            # The name of a home folder is its user's.
            is_private = listing.root.name in ("..", Path(os.path.expanduser("~")).name)  # noqa: PTH111
            root.name = "" if is_private else encodable(listing.root.name)
            root.is_source = listing.kind == "folder"
            root.options = self._inheritance.for_folder()
        for entry in listing.entries:
            path = encodable(entry.relative)
            if (number := numbers.get(path)) is None:
                is_new, number = True, self.index.add(File(home, above + path, self._batch))
                options = self._inheritance.for_file(entry, root.options if in_source else None)
                files[number].options = options
            else:
                del known[number]
                is_new = files[number].batch == self._batch
                options = files[number].options | given if given else files[number].options
                if entry.found and not _is_included(files[number].path, include):
                    continue
            if files[number].path != entry.relative:
                entry = entry._replace(relative=files[number].path)
            self.files.append(Planned(entry, number, options, is_new))
        self.unlisted |= {
            n: (listing, p) for n, p in known.items() if _is_included(files[n].path, include)
        }

    def is_unchanged(self, planned: Planned) -> bool:
        """Whether the knowledge base has just what the file holds. May renew the file's stamp."""
        entry, file = planned.entry, self._provenance.files[planned.number]
        if not (entry.path and entry.status and file.is_mirrored):
            return False
        if planned.options is not file.options and (
            planned.options | {"include": None} != file.options | {"include": None}
        ):
            return False
        stamp = stamps.stamp(entry.status, self._started)
        if stamp and stamp == file.stamp:
            return True
        if file.digest and file.digest == stamps.digest(entry.path, entry.status):
            file.stamp = stamp
            return True
        return False

    def pieces(self, chosen: list[Planned] | None) -> Generator[tuple[Tag, Piece]]:
        """Read all files, or some in place of all that they held before."""
        mirror, chosen = chosen is not None, self.files if chosen is None else chosen
        numbers = {each.number for each in chosen}
        skipped = [each.entry for each in self.files if each.number not in numbers]
        entries = [(each.entry, as_options(each.options)) for each in chosen]
        # A file that was just written may be written again unseen, so it is hashed beforehand.
        early = {
            each.number: stamps.digest(each.entry.path, status)
            for each in chosen
            if each.entry.path and (status := each.entry.status)
            if not stamps.stamp(status, self._started)
        }
        last, tag = -1, None
        # A title field that is only inherited need not be in every file.
        inherited = {name: value for each in chosen[:1] for name, value in each.options.items()}
        common = as_options(inherited | {"title_field": self.given.reading.title_field})
        for piece in completed(self._objects or split_files(entries, skipped), common):
            index = piece.file
            planned = chosen[index]
            if index != last or tag is None:
                last, options = index, planned.options
                if not planned.entry.status:
                    options = self._inheritance.fitted(options, piece)
                name = encodable(planned.entry.path or "")
                tag = Tag(
                    planned.number,
                    as_options(options),
                    name,
                    self._provenance.label(planned.number),
                )
            if planned.number not in self.read and not is_filtered(piece):
                self.read.add(planned.number)
                self._provenance.files[planned.number].is_linked |= bool(dataset_of(piece))
                self._note_state(planned, mirror, early.get(planned.number))
            yield tag, piece
        if self.files and not (self.read or mirror):
            raise InputError(f"{self.description}: there are no records to read")

    def _note_state(self, planned: Planned, mirror: bool, digest: int | None) -> None:
        entry, file = planned.entry, self._provenance.files[planned.number]
        if not (entry.path and entry.status):
            return
        if planned.is_new or mirror:
            file.stamp = stamps.stamp(entry.status, self._started)
            file.digest = stamps.digest(entry.path, entry.status) if digest is None else digest
        elif not self.is_unchanged(planned):
            file.stamp = file.digest = 0
        file.options, file.mounted = planned.options, entry.mounted
