"""Which stored records a new one replaces, going by the files that each came from."""

from collections import defaultdict
from collections.abc import Mapping, Set

import numpy as np

from kbkit.bases.draft import Draft
from kbkit.bases.naming import Record
from kbkit.store.provenance import STREAM
from kbkit.store.spans import Pairs, paired


class Replacing:
    def __init__(self, draft: Draft, read: Set[int], old: Mapping[str, list[Record]]) -> None:
        self._provenance, self._read, self._old = draft.provenance, read, old
        self._files = files = draft.provenance.files
        self.found_by: dict[Record, set[int]] = defaultdict(set)
        """For an old record, the files that were just found to hold it."""
        self._repeats: dict[tuple[str, int], bool] = {}
        self._given_up: list[Pairs] = []
        self._own: dict[str, dict[int, list[Record]]] = {}
        # A row of format 1 is taken for a file's own if no other can have had it, or its id.
        self._reads_all = all(n in read for n, file in enumerate(files) if file.unattributed)
        self._unshared = not draft.ledger.renames
        self._any_unattributed = any(file.unattributed and file.root == STREAM for file in files)

    def own(self, record: Record) -> list[Record]:
        """The old records with this one's id that came from its file."""
        if record.id not in self._own:
            self._own[record.id] = defaultdict(list)
            for old in self._old.get(record.id, ()):
                for number in old.files or [STREAM]:
                    self._own[record.id][number].append(old)
        by_file, file = self._own[record.id], self._files[record.file]
        could_be = file.unattributed or (self._any_unattributed and file.path == record.id)
        if could_be and (self._reads_all or self._unshared):
            return by_file[record.file] + [r for r in by_file[STREAM] if not self.found_by[r]]
        return by_file[record.file]

    def repeats_id(self, record: Record) -> bool:
        """Whether the record's source is known to have several documents with its id."""
        if (key := (record.id, record.file)) not in self._repeats:
            names = {old.name for old in self.own(record) if not old.version_of}
            self._repeats[key] = len(names) > 1
        return self._repeats[key]

    def has_vanished(self, old: Record) -> bool:
        """Whether each file that held it is gone, or was read and holds it no more."""
        known = bool(old.files) or self._reads_all
        return known and old.files <= self._read and not self.found_by[old]

    def outdated(self, record: Record) -> list[Record]:
        """Under `sync`, the versions of a record that its file held before."""
        own = self.own(record)
        return [old for old in own if old.files <= self._read and not self.found_by[old]]

    def replaced_by(self, records: list[Record]) -> list[Record]:
        """Under `add --replace`, what gives way to one file's new records with one id."""
        record = records[0]
        file, own = record.file, self.own(record)
        same_id = self._old.get(record.id, [])
        if self._files[file].root == STREAM and len(records) == 1:
            # Documents given in Python have no file to go by, so the id is taken as it is shown.
            candidates = [old for old in same_id if record.id in (old.name, old.version_of)]
            if any(self.found_by[old] and not old.version_of for old in own):
                candidates = [old for old in candidates if old.version_of]
        elif own or any(file in self.found_by[old] for old in same_id):
            candidates = own
        else:
            candidates = [old for old in same_id if record.id in (old.name, old.version_of)]
        gone, owned = [], set(own)
        for old in candidates:
            if file in self.found_by[old]:
                continue
            if not self._is_unrelated(old, record, is_own=old in owned):
                gone.append(old)
            elif file in old.files:
                self._given_up.append(paired(file, old.positions))
        return gone

    def _is_unrelated(self, old: Record, new: Record, *, is_own: bool) -> bool:
        """Whether another source has the old record, and only happens to use the same id."""
        mine = self._files[new.file]
        if self.found_by[old]:
            return True
        if not old.files:
            is_ambiguous = mine.unattributed and len(self._old[new.id]) > 1
            return not is_own and mine.root != STREAM and is_ambiguous
        return any(
            number in self._read
            or (other.batch == mine.batch and STREAM not in (other.root, mine.root))
            or (other.path == old.id and mine.path == new.id)
            for number in old.files - {new.file}
            if (other := self._files[number])
        )

    def give_up_rows(self) -> None:
        """A file no longer holds a row that it replaced, even where another file still does."""
        if self._given_up:
            spans = self._provenance.spans
            self._provenance.spans = spans.discarding(np.concatenate(self._given_up))
