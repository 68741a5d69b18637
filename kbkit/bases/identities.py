"""Settling ids: what happens when a new record has the id of an earlier one.

Shards are written without knowledge of each other, so this runs afterwards, in ingest order, on
only the rows whose id occurs more than once.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import msgspec
import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from kbkit.bases.collisions import among, colliding, repeating
from kbkit.bases.draft import Draft
from kbkit.execution.collector import uncollected
from kbkit.store.corpus import Positions
from kbkit.store.ids import canonical, whole_id
from kbkit.store.shard import State
from kbkit.store.shard_writer import Action
from kbkit.text.keys import keys_of


@dataclass(slots=True)
class _Record:
    """A stored document, or all the passages of one."""

    id: str
    name: str
    """The id by which it is known."""
    action: int
    meta: int
    reason: str
    """Why it orders a deletion, if it does."""
    positions: list[int] = field(default_factory=list)
    digests: list[bytes] = field(default_factory=list)

    @property
    def content(self) -> bytes:
        return b"".join(self.digests)


@uncollected()
def settle_ids(draft: Draft, first_new: int, *, replace: bool) -> bool:
    """Rename, replace or delete as the rows from `first_new` on demand. True if anything is new."""
    positions = colliding(draft, first_new)
    is_new, repeats = positions >= first_new, repeating(draft, positions, first_new)
    draft.remove(positions[is_new & repeats], "already stored")
    register = _Register(draft, first_new)
    for record in _records(draft, positions[~repeats], first_new):
        if record.positions[0] < first_new:
            register.enter(record)
        elif record.action == Action.DELETE:
            register.delete(record)
        elif replace or record.action == Action.REPLACE:
            register.replace(record)
        else:
            register.add(record)
    changed = register.apply()
    return changed or int(is_new.sum()) < len(draft.corpus) - first_new


def _records(draft: Draft, positions: Positions, first_new: int) -> Iterator[_Record]:
    actions = draft.corpus.column("actions", positions).tolist()
    digests = draft.corpus.column("digests", positions)
    documents = draft.corpus.documents(positions)
    record = None
    for position, action, digest, document, passage in zip(
        positions.tolist(), actions, digests, documents, draft.are_passages(positions), strict=True
    ):
        stored = canonical(
            whole_id(document.id) if passage and action != Action.DELETE else document.id
        )
        name = draft.ledger.renames.get(position, stored)
        if not (
            record
            and action == Action.CONTINUE
            and (record.id, record.name) == (stored, name)
            and (record.positions[0] < first_new) == (position < first_new)
        ):
            if record:
                yield record
            meta = xxh3_64_intdigest(msgspec.json.encode(document.meta, order="sorted"))
            reason = document.title if action == Action.DELETE else ""
            record = _Record(stored, name, action, meta, reason)
        record.positions.append(position)
        record.digests.append(digest.tobytes())
    if record:
        yield record


class _Register:
    """Who holds each name. Several records hold one only if their content is the same."""

    def __init__(self, draft: Draft, first_new: int) -> None:
        self._draft, self._first_new = draft, first_new
        self._holders: dict[str, list[_Record]] = defaultdict(list)
        self._by_content: dict[tuple[str, bytes], _Record] = {}
        self._before: dict[str, list[_Record]] = {}
        self._dropped: dict[str, list[_Record]] = defaultdict(list)
        self._suffixes: dict[str, int] = {}

    def _is_old(self, record: _Record) -> bool:
        return record.positions[0] < self._first_new

    def enter(self, record: _Record) -> None:
        self._holders[record.name].append(record)
        for name in (record.id, record.name):
            self._by_content[name, record.content] = self._holders[record.name][0]

    def add(self, record: _Record) -> None:
        twin = self._by_content.get((record.id, record.content))
        keep_all = self._draft.manifest.settings.dedup == "none"
        if twin and (self._is_old(twin) or not keep_all):
            record.name = twin.name
        elif self._holders[record.id]:
            record.name = self._free_name(record.id)
        self.enter(record)

    def replace(self, record: _Record) -> None:
        self._vacate(record.id, "replaced")
        self.enter(record)

    def delete(self, order: _Record) -> None:
        self._vacate(order.id, "deleted")
        self._dropped[order.reason].append(order)

    def _vacate(self, name: str, reason: str) -> None:
        for record in self._holders.pop(name, ()):
            for known_as in (record.id, record.name):
                twin = self._by_content.get((known_as, record.content))
                if twin and twin.name == name:
                    del self._by_content[known_as, record.content]
            if self._is_old(record):
                self._before.setdefault(name, []).append(record)
            else:
                self._dropped[reason].append(record)

    def _free_name(self, wanted: str) -> str:
        while True:
            number = self._suffixes[wanted] = self._suffixes.get(wanted, 1) + 1
            name = f"{wanted}~{number}"
            if name not in self._given_names and not among(keys_of([name]), self._stored_ids)[0]:
                return name

    @cached_property
    def _given_names(self) -> set[str]:
        return set(self._draft.ledger.renames.values())

    @cached_property
    def _stored_ids(self) -> NDArray[np.uint64]:
        live = self._draft.states != State.REMOVED
        keys = [
            shard.arrays["id_keys"][live[span][shard.arrays["id_rows"]]]
            for shard, span in self._draft.corpus
        ]
        return np.sort(np.concatenate(keys))

    def apply(self) -> bool:
        """Write the outcome to the draft. True unless every name ends up as it began."""
        changed = False
        for name, old in self._before.items():
            new = self._holders[name]
            if new and (new[0].content, new[0].meta) == (old[0].content, old[0].meta):
                self._holders[name], old = old, new
            else:
                changed = True
            self._dropped["replaced" if new else "deleted"] += old
        for holders in self._holders.values():
            changed |= bool(holders) and not self._is_old(holders[0])
            for record in holders:
                if record.name != record.id:
                    self._draft.ledger.renames |= dict.fromkeys(record.positions, record.name)
        for reason, records in self._dropped.items():
            positions = [position for record in records for position in record.positions]
            self._draft.remove(np.array(positions, np.int64), reason)
        return changed
