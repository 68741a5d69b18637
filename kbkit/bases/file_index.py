"""Finding a folder's files on this machine among those that a knowledge base has read."""

import posixpath
from collections import defaultdict
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from kbkit.files.listing import Listing
from kbkit.files.locations import Location, as_typed, find, hashed, named
from kbkit.files.stamps import digest
from kbkit.files.unpacking import encodable
from kbkit.store.provenance import File, Provenance, Root


class Overlap(NamedTuple):
    """A root that is a given folder, or lies above or below it."""

    root: int
    above: str
    """The way from the root down to the folder, which is empty or ends in a slash."""
    below: str
    """Or the way from the folder down to the root."""
    path: Path


class FileIndex:
    def __init__(self, provenance: Provenance, kb: Path) -> None:
        self._provenance, self._kb = provenance, kb
        self.has_followed = False
        """Whether a root turned up in a new place."""
        # By whether it was moved with the knowledge base and a hashed folder: the roots there.
        self._at: dict[tuple[bool, str], list[int]] = defaultdict(list)
        self._under: dict[tuple[bool, str], list[tuple[int, str]]] = defaultdict(list)
        self._overlaps: dict[tuple[bool, Path], list[Overlap]] = {}
        self._files: dict[int, dict[str, int]] = defaultdict(dict)
        self._guessed = [number for number, root in enumerate(provenance.roots) if root.guessed]
        self._movable = [n for n, r in enumerate(provenance.roots) if r.is_source or r.guessed]
        for number in range(len(provenance.roots)):
            self._enter(number)
        for number, file in enumerate(provenance.files):
            self._files[file.root][file.path] = number

    def _enter(self, number: int) -> None:
        location = self._provenance.roots[number].location
        beside = location.beside(self._kb)
        keys = {(False, location.real), (False, location.typed)}
        for moved, key in keys | ({(True, beside)} if beside != location.real else set()):
            self._at[moved, key].append(number)
            for above in PurePosixPath(key).parents:
                self._under[moved, str(above)].append((number, key[len(str(above)) + 1 :]))
        self._overlaps.clear()

    def _overlapping(self, folder: Path, moved: bool, *, below: bool) -> list[Overlap]:
        if (moved, folder) not in self._overlaps:
            self._overlaps[moved, folder] = [
                Overlap(root, "".join(f"{encodable(n)}/" for n in path.relative_to(a).parts), "", a)
                for path in dict.fromkeys([as_typed(folder), folder.resolve()])
                for a in (path, *path.parents)
                for root in self._at.get((moved, hashed(a)), ())
            ]
        found = list(self._overlaps[moved, folder])
        for path in dict.fromkeys([as_typed(folder), folder.resolve()]) if below else ():
            for root, way in self._under.get((moved, hashed(path)), ()):
                names = named(path, way.split("/"))
                down = "".join(f"{encodable(name)}/" for name in names)
                found.append(Overlap(root, "", down, path.joinpath(*names)))
        return found

    def at(self, path: Path) -> list[int]:
        """The numbers under which this file was read."""
        for moved in (False, True):
            found = [
                number
                for each in {path, path.resolve()}
                for overlap in self._overlapping(each.parent, moved, below=False)
                if (number := self.number(overlap.root, overlap.above + each.name)) is not None
            ]
            if found:
                return found
        return []

    def number(self, root: int, path: str) -> int | None:
        return self._files[root].get(encodable(path))

    def known(self, listing: Listing) -> dict[int, str]:
        """The files that were read from where this listing looks, with their paths in it."""
        found = self._holding(listing, moved=False)
        roots = self._provenance.roots
        is_whole = any(roots[each.root].is_source and not each.below for each in found)
        if not (is_whole or (found and listing.kind == "file")):
            beside = self._holding(listing, moved=True).items()
            found |= {each: files for each, files in beside if self._came(each, files, listing)}
        for overlap in found:
            self._move(overlap.root, overlap.path)
        if found:
            return {number: path for files in found.values() for number, path in files.items()}
        for root in self._guessed if listing.kind == "file" else self._movable:
            if self._has_moved(root, listing):
                self._move(root, listing.root)
                self.has_followed = True
                return self._within(Overlap(root, "", "", listing.root), listing)
        return {}

    def _holding(self, listing: Listing, *, moved: bool) -> dict[Overlap, dict[int, str]]:
        overlaps = self._overlapping(listing.root, moved, below=listing.kind != "file")
        return {each: files for each in overlaps if (files := self._within(each, listing))}

    def _within(self, overlap: Overlap, listing: Listing) -> dict[int, str]:
        if listing.kind == "file":
            name = encodable(listing.entries[0].relative)
            number = self.number(overlap.root, overlap.above + name)
            return {} if number is None else {number: name}
        found = {
            number: overlap.below + path[len(overlap.above) :]
            for path, number in self._files[overlap.root].items()
            if path.startswith(overlap.above)
        }
        if listing.pattern:
            patterns = listing.pattern, posixpath.join(listing.pattern, "**")
            return {
                n: p for n, p in found.items() if any(map(PurePosixPath(p).full_match, patterns))
            }
        return found

    def _came(self, overlap: Overlap, files: dict[int, str], listing: Listing) -> bool:
        """Whether a folder that lies as a root did, seen from the moved base, is that root."""
        paths = set(files.values())
        if any(encodable(entry.relative) in paths for entry in listing.entries):
            return True
        return not find(self._provenance.roots[overlap.root].location.real, self._kb)

    def _has_moved(self, number: int, listing: Listing) -> bool:
        """Whether a root that is gone is now this folder, which then has most of its files."""
        root, files = self._provenance.roots[number], self._files[number]
        present = [entry for entry in listing.entries if entry.relative in files]
        needed = 1 if listing.kind == "file" else max(1, len(files) / 2)
        if len(present) < needed or root.location.find(self._kb):
            return False
        stored = (self._provenance.files[files[entry.relative]].digest for entry in present)
        now = (digest(each.path, each.status) for each in present if each.path and each.status)
        return root.guessed or needed <= sum(
            0 != one == other for one, other in zip(stored, now, strict=True)
        )

    def _move(self, number: int, path: Path) -> None:
        root = self._provenance.roots[number]
        if (root.guessed or self._is_elsewhere(root, path)) and path.exists():
            root.location, root.guessed = Location.of(path, self._kb), False
            self._enter(number)

    def _is_elsewhere(self, root: Root, path: Path) -> bool:
        real = hashed(path.resolve())
        return not real == root.location.real == root.location.beside(self._kb)

    def home(self, listing: Listing) -> tuple[int, str]:
        """The root for a listing's new files, and their way down from it.

        What lies in a folder that was a source belongs to it, and so gets the id that it would have
        had in a build from that folder.
        """
        roots = self._provenance.roots
        near = self._overlapping(listing.root, False, below=False)
        for overlap in near:
            if roots[overlap.root].is_source:
                return overlap.root, overlap.above
        number = next((each.root for each in near if not each.above), len(roots))
        if number == len(roots):
            roots.append(Root(Location.of(listing.root, self._kb)))
            self._enter(number)
        return number, ""

    def add(self, file: File) -> int:
        self._files[file.root][file.path] = number = len(self._provenance.files)
        self._provenance.files.append(file)
        return number
