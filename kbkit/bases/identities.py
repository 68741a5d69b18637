"""Settling ids: what happens when a new record has the id of an earlier one.

A record's identity is its id together with its source. Shards are written without knowledge of each
other, so this runs afterwards, on only the rows whose id occurs more than once.
"""

from collections import defaultdict
from collections.abc import Iterator, Set
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from kbkit.bases.collisions import colliding, repeats
from kbkit.bases.draft import Draft
from kbkit.bases.naming import Names, Record, read_records
from kbkit.bases.replacing import Replacing
from kbkit.execution.collector import uncollected
from kbkit.store.shard_writer import Action
from kbkit.store.spans import Pairs, paired

type Mode = Literal["add", "replace", "sync", "merge"]

_UNKNOWN = -1
"""Stands for the file of a row of format 1 that is attributed to none."""


@dataclass(slots=True)
class Settled:
    confirmed: Pairs
    """Old rows that a file was found to hold, whose new copies were dropped."""
    kept_beside: list[str] = field(default_factory=list)
    """The names of new documents that were meant to replace, but had the id of an unrelated one."""
    replaced: list[tuple[int, int]] = field(default_factory=list)
    """The first positions of old records, each beside that of its successor."""


@uncollected()
def settle_ids(draft: Draft, first_new: int, mode: Mode, read: Set[int] = frozenset()) -> Settled:
    """Rename, replace or drop records as the rows from `first_new` on demand.

    `read` has the files that those rows came from, and under `sync` the vanished ones too.
    """
    positions = colliding(draft, first_new)
    new, old = repeats(draft, positions, first_new)
    rows, files = draft.provenance.spans.at(new)
    draft.remove(new, "already stored")
    records = list(read_records(draft, np.setdiff1d(positions, np.append(new, old))))
    settler = _Settler(draft, first_new, mode, read, records)
    settler.settle()
    found = [paired(each.file, twin.positions) for each, twin in settler.matches.items()]
    settler.outcome.confirmed = np.concatenate([paired(files, old[rows]), *found])
    draft.provenance.spans = draft.provenance.spans.joined(settler.outcome.confirmed)
    return settler.outcome


class _Settler:
    def __init__(
        self, draft: Draft, first_new: int, mode: Mode, read: Set[int], records: list[Record]
    ) -> None:
        self._draft, self._first_new, self._mode = draft, first_new, mode
        self._names = Names(draft)
        self._new = [each for each in records if each.positions[0] >= first_new]
        self._old: dict[str, list[Record]] = defaultdict(list)
        for record in records[: len(records) - len(self._new)]:
            self._names.enter(record, record.name)
            for known_as in {record.id, record.name}:
                self._old[known_as].append(record)
        self.matches: dict[Record, Record] = {}
        """For a new record that is already stored, the old one."""
        self._rules = Replacing(draft, read, self._old)
        self._taken: list[int] = []
        """Rows of files that still hold a record which the knowledge base is losing."""
        self.outcome = Settled(paired([], []))

    def settle(self) -> None:
        if self._mode != "merge":
            self._drop_superseded()
        if self._old:
            self._match()
        heirs = self._vacate() if self._old else {}
        for record, earlier in heirs.items():
            if not self._names.holders[earlier.name]:
                heir = self.matches.get(record, record)
                self._names.leave(heir)
                self._names.enter(heir, earlier.name)
                heir.version_of = None
        for record in self._new:
            if record.action == Action.DELETE:
                self._names.drop(record, record.reason)
            elif record in self.matches:
                self._names.drop(record, "already stored")
            elif not self._names.holds(record):
                self._add(record)
        self._draft.unmirror(np.sort(np.array(self._taken, np.int64)))
        self._names.apply()

    def _drop_superseded(self) -> None:
        """Of new records that replace one another, only the last counts."""
        earlier: dict[str, list[Record]] = defaultdict(list)
        last: dict[tuple[str, int], Record] = {}
        dropped: set[Record] = set()
        for record in self._new:
            gone = []
            if record.action >= Action.REPLACE:
                gone = list(filter(record.revises, earlier[record.id]))
                earlier[record.id] = [each for each in earlier[record.id] if each not in gone]
            elif self._mode == "replace" and not self._rules.repeats_id(record):
                gone = [before] if (before := last.get((record.id, record.file))) else []
                last[record.id, record.file] = record
                self._taken += record.positions[:1] if gone else []
            why = "deleted" if record.action == Action.DELETE else "replaced"
            for superseded in set(gone) - dropped:
                self._names.drop(superseded, superseded.reason or why)
                dropped.add(superseded)
            earlier[record.id].append(record)
        self._new = [record for record in self._new if record not in dropped]

    def _match(self) -> None:
        stored: dict[tuple[str, bytes, int], list[Record]] = defaultdict(list)
        by_file: dict[tuple[object, int], list[Record]] = defaultdict(list)
        for known_as, records in self._old.items():
            for record in reversed(records):
                stored[key := (known_as, record.content, record.meta)].append(record)
                for file in record.files or [_UNKNOWN]:
                    by_file[key, file].append(record)
        found_by = self._rules.found_by
        others: dict[tuple[object, int], Iterator[Record]] = {}
        for record in self._new:
            file, key = record.file, (record.id, record.content, record.meta)
            if record.action == Action.DELETE or not (same := stored.get(key)):
                continue
            # A record that a file holds twice is matched with two, as a build stores two.
            if own := by_file[key, file] or by_file[key, _UNKNOWN]:
                twin: Record | None = own.pop()
            else:
                rest = others.setdefault((key, file), reversed(same))
                twin = next((each for each in rest if file not in found_by[each]), None)
            if twin := twin or (None if self._mode == "sync" else same[-1]):
                self.matches[record] = twin
                found_by[twin].add(file)

    def _vacate(self) -> dict[Record, Record]:
        """Drop the old records that new ones supersede. Gives whose name each new one inherits."""
        groups: dict[tuple[str, int, int], list[Record]] = defaultdict(list)
        for record in self._new:
            groups[record.id, record.file, max(record.action, Action.ADD)].append(record)
        heirs: dict[Record, Record] = {}
        for records in groups.values():
            last = records[-1]
            if last.action >= Action.REPLACE:
                # What a later record of the same command restores is left as it is.
                kept = self._rules.found_by
                gone = [r for r in self._old[last.id] if last.revises(r) and not kept[r]]
            elif self._mode == "replace":
                gone = self._rules.replaced_by(records)
            else:
                gone = self._rules.outdated(last) if self._mode == "sync" else []
            # A row of unknown origin is left for a file that has a new version of it.
            is_stored = all(record in self.matches for record in records)
            gone = [r for r in gone if self._names.holds(r) and (r.files or not is_stored)]
            if last.action < Action.REPLACE and self._mode == "replace":
                self._taken += (position for old in gone for position in old.positions)
            for old in gone:
                self._names.drop(old, "deleted" if last.action == Action.DELETE else "replaced")
            earlier = {old.name: old for old in sorted(gone, key=lambda r: bool(r.version_of))}
            # A version that is stored already moves up to the name of the document it replaces.
            later = [r for r in records if r not in self.matches or self.matches[r].version_of]
            if last.action != Action.DELETE:
                heirs |= zip(later, earlier.values(), strict=False)
        if self._mode == "sync":
            for old in {old: None for records in self._old.values() for old in records}:
                if self._names.holds(old) and self._rules.has_vanished(old):
                    self._names.drop(old, "removed")
        self.outcome.replaced = [(o.positions[0], n.positions[0]) for n, o in heirs.items()]
        self._rules.give_up_rows()
        return heirs

    def _add(self, record: Record) -> None:
        twin, wanted = self._names.twin(record), record.name
        keep_all = self._draft.manifest.settings.dedup == "none"
        if twin and (twin.positions[0] < self._first_new or not keep_all):
            self._names.enter(record, twin.name)
            record.version_of = twin.version_of
            return
        self._names.enter(record, self._names.free(wanted))
        if record.name == wanted:
            return
        if self._mode == "replace":
            self.outcome.kept_beside.append(record.name)
        elif self._mode == "merge":
            record.version_of = None
        elif self._mode == "add" and (own := self._rules.own(record)):
            record.version_of = own[0].version_of or own[0].name
