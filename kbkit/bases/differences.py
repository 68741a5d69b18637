"""What `sync` tells of its work."""

from typing import Literal

import numpy as np
from msgspec import UNSET, Struct, UnsetType

from kbkit.bases.collisions import shown_keys
from kbkit.bases.draft import Draft
from kbkit.records import Result
from kbkit.store.corpus import Positions
from kbkit.store.ids import whole_id
from kbkit.store.shard import State
from kbkit.store.spans import Spans


class Change(Struct, frozen=True):
    change: Literal["added", "changed", "removed"]
    id: str
    source: str | None
    """The file, from its source's own name on. Format 1 did not always keep it."""


class Synced(Result, frozen=True):
    """How many documents `sync` added, changed, removed and left. Passages count as one."""

    added: int
    changed: int
    removed: int
    unchanged: int
    changes: list[Change] | UnsetType = UNSET
    """In a dry run, each of the changes."""


class Before:
    """A draft's state, to compare with what it becomes."""

    def __init__(self, draft: Draft) -> None:
        self._draft, self._live = draft, draft.states != State.REMOVED
        self._renames, self._spans = dict(draft.ledger.renames), draft.provenance.spans

    def difference(self, held: Positions, *, listed: bool) -> Synced:
        """`held` has the rows that the sources hold."""
        draft, count = self._draft, len(self._live)
        live, renames = draft.states != State.REMOVED, draft.ledger.renames
        gone, new = np.flatnonzero(self._live & ~live[:count]), np.flatnonzero(live[count:]) + count
        gone_keys, firsts = np.unique(shown_keys(draft.corpus, gone, self._renames), True)
        new_keys, new_firsts = np.unique(shown_keys(draft.corpus, new, renames), True)
        is_changed = np.isin(new_keys, gone_keys)
        added, changed = new[new_firsts[~is_changed]], new[new_firsts[is_changed]]
        removed = gone[firsts[~np.isin(gone_keys, new_keys)]]
        held_keys = shown_keys(draft.corpus, held[live[held]], renames)
        unchanged = len(np.setdiff1d(held_keys, new_keys))
        counts = len(added), len(changed), len(removed), unchanged
        if not listed:
            return Synced(*counts)
        spans = draft.provenance.spans
        changes = [
            *(Change("added", *each) for each in self._named(added, renames, spans)),
            *(Change("changed", *each) for each in self._named(changed, renames, spans)),
            *(
                Change("removed", *each)
                for each in self._named(removed, self._renames, self._spans)
            ),
        ]
        return Synced(*counts, changes)

    def _named(
        self, positions: Positions, renames: dict[int, str], spans: Spans
    ) -> list[tuple[str, str | None]]:
        draft, positions = self._draft, np.sort(positions)
        files = dict(np.column_stack(spans.at(positions)).tolist())
        rows = zip(draft.corpus.documents(positions), draft.are_passages(positions), strict=True)
        return [
            (
                renames.get(int(positions[n])) or (whole_id(each.id) if is_passage else each.id),
                draft.provenance.label(files[n]) if n in files else None,
            )
            for n, (each, is_passage) in enumerate(rows)
        ]
