"""Records that share an id, and the names that they go by: `ID`, `ID~2` and so on."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import msgspec
import numpy as np
from xxhash import xxh3_64_intdigest

from kbkit.bases.collisions import Keys, is_stored
from kbkit.bases.draft import Draft
from kbkit.records import Document
from kbkit.sources.pieces import PUBMED, WIKIMEDIA
from kbkit.store.corpus import Positions
from kbkit.store.ids import canonical, whole_id
from kbkit.store.shard import State
from kbkit.store.shard_writer import Action

_CATALOGUE = re.compile(
    rf"https?://(?:(?P<{PUBMED}>pubmed\.ncbi\.nlm\.nih\.gov)|(?P<{WIKIMEDIA}>[\w-]+\.wik\w+\.org))/"
)


@dataclass(slots=True, eq=False)
class Record:
    """A stored document, or all the passages of one."""

    id: str
    name: str
    """The id that it goes by."""
    version_of: str | None
    """The name of the earlier document from its source that it was added beside."""
    action: int
    meta: int
    reason: str
    """Why it orders a deletion, if it does."""
    catalogue: str | None
    """The one whose later records replace or delete it, if any."""
    files: set[int]
    positions: list[int] = field(default_factory=list)
    content: bytes = b""

    @property
    def file(self) -> int:
        """That of a new record, which has just one."""
        return min(self.files)

    def revises(self, earlier: Record) -> bool:
        """Whether by its format's rules it replaces or deletes an earlier record with its id."""
        is_related = self.catalogue == earlier.catalogue or self.file in earlier.files
        return self.action >= Action.REPLACE and is_related


def _catalogue(document: Document, action: int) -> str | None:
    """Goes by the URL, which an export keeps too."""
    if action == Action.DELETE:
        return str(document.meta["catalogue"])
    found = _CATALOGUE.match(str(document.meta.get("url")))
    return found.lastgroup if found else PUBMED if action == Action.REPLACE else None


def read_records(draft: Draft, positions: Positions) -> Iterator[Record]:
    actions = draft.corpus.column("actions", positions).tolist()
    digests = draft.corpus.column("digests", positions)
    files = defaultdict(set)
    for index, file in np.column_stack(draft.provenance.spans.at(positions)).tolist():
        files[index].add(file)
    passages, ledger = draft.are_passages(positions), draft.ledger
    record, first = None, 0
    for index, (position, document) in enumerate(
        zip(positions.tolist(), draft.corpus.documents(positions), strict=True)
    ):
        action = actions[index]
        is_passage = passages[index] and action != Action.DELETE
        id = canonical(whole_id(document.id) if is_passage else document.id)
        name = canonical(ledger.renames.get(position, id))
        if not (record and action == Action.CONTINUE and (record.id, record.name) == (id, name)):
            if record:
                record.content = digests[first:index].tobytes()
                yield record
            meta = xxh3_64_intdigest(msgspec.json.encode(document.meta, order="sorted"))
            reason = document.title if action == Action.DELETE else ""
            catalogue, origins = _catalogue(document, action), files.get(index, set())
            version_of, first = ledger.versions.get(position), index
            record = Record(id, name, version_of, action, meta, reason, catalogue, origins)
        record.positions.append(position)
    if record:
        record.content = digests[first:].tobytes()
        yield record


class Names:
    """Who holds each name. Several records hold one only if their text is the same."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self.holders: dict[str, dict[Record, None]] = defaultdict(dict)
        self._twins: dict[tuple[str, bytes], list[Record]] = defaultdict(list)
        self._suffixes: dict[str, int] = {}
        self._dropped: dict[str, list[int]] = defaultdict(list)

    def enter(self, record: Record, name: str) -> None:
        asked, record.name = record.name, name
        self.holders[name][record] = None
        for known_as in {record.id, asked, name}:
            self._twins[known_as, record.content].append(record)

    def holds(self, record: Record) -> bool:
        return record in self.holders[record.name]

    def twin(self, record: Record) -> Record | None:
        """An entered record with this one's id and text."""
        twins = self._twins[record.name, record.content]
        while twins and not self.holds(twins[-1]):
            twins.pop()
        return twins[-1] if twins else None

    def leave(self, record: Record) -> None:
        self.holders[record.name].pop(record, None)

    def drop(self, record: Record, reason: str) -> None:
        self.leave(record)
        self._dropped[reason] += record.positions

    def free(self, wanted: str) -> str:
        """`wanted`, or if it is taken the first free one of `wanted~2`, `wanted~3` and so on."""
        if not self.holders[wanted]:
            return wanted
        while True:
            number = self._suffixes[wanted] = self._suffixes.get(wanted, 1) + 1
            name = f"{wanted}~{number}"
            if name not in self._given_names and not is_stored(name, self._stored_ids):
                return name

    @cached_property
    def _given_names(self) -> set[str]:
        return set(map(canonical, self._draft.ledger.renames.values()))

    @cached_property
    def _stored_ids(self) -> Keys:
        live = self._draft.states != State.REMOVED
        keys = [
            shard.arrays["id_keys"][live[span][shard.arrays["id_rows"]]]
            for shard, span in self._draft.corpus
        ]
        return np.sort(np.concatenate(keys))

    def apply(self) -> None:
        """Write the names and the removals to the draft."""
        ledger = self._draft.ledger
        for record in (record for holders in self.holders.values() for record in holders):
            name = None if record.name == record.id else record.name
            for table, value in ((ledger.renames, name), (ledger.versions, record.version_of)):
                if value is not None:
                    table.update(dict.fromkeys(record.positions, value))
                elif record.positions[0] in table:
                    for position in record.positions:
                        del table[position]
        for reason, positions in self._dropped.items():
            self._draft.remove(np.array(positions, np.int64), reason)
