"""Keeping a draft's masks and ledger in step with its documents."""

import numpy as np

from kbkit.bases.draft import Draft
from kbkit.duplicates.banding import Banding, banding
from kbkit.duplicates.deciding import Rule, decide
from kbkit.duplicates.groups import Groups, find_groups, neighbours
from kbkit.execution.pool import Executor
from kbkit.progress import stage
from kbkit.store.corpus import Positions
from kbkit.store.ledger import NOBODY, Matches
from kbkit.store.manifest import Settings
from kbkit.store.shard import State


def banding_for(settings: Settings) -> Banding | None:
    return banding(settings.threshold) if settings.finds_near_duplicates else None


def deduplicate(draft: Draft, executor: Executor, first_new: int = 0) -> None:
    """Decide afresh each group that has lost a document, or has one from `first_new` on."""
    settings = draft.manifest.settings
    live = draft.states <= State.DUPLICATE
    known = draft.ledger.matches
    with stage("Finding duplicates"):
        if first_new:
            affected = _affected(draft, np.flatnonzero(live[first_new:]) + first_new, executor)
            known = known.select(~np.isin(known.positions, affected))
            affected = affected[live[affected]]
        else:
            affected, known = np.flatnonzero(live), Matches.none()
        bands = banding_for(settings)
        groups = find_groups(draft.corpus, affected, bands, executor) if len(affected) else None
    draft.states[affected] = State.VISIBLE
    if groups:
        if settings.dedup == "none":
            groups = _same_id_only(draft, groups)
        matches = decide(draft.corpus, groups, Rule(settings), executor)
        draft.states[matches.positions[matches.survivors != NOBODY]] = State.DUPLICATE
        known = known.joined(matches)
    draft.ledger.matches = known


def _affected(draft: Draft, new: Positions, executor: Executor) -> Positions:
    known = draft.ledger.matches
    touched = known.positions[draft.states[known.positions] > State.DUPLICATE]
    if len(new):
        bands = banding_for(draft.manifest.settings)
        if 16 * len(new) < len(draft.corpus):
            near = neighbours(draft.corpus, new, bands)
        else:
            near = np.arange(len(draft.corpus))
        near = near[draft.states[near] <= State.DUPLICATE]
        found = find_groups(draft.corpus, near, bands, executor)
        joined = np.isin(found.groups, found.groups[np.isin(found.positions, new)])
        touched = np.union1d(touched, found.positions[joined])
    groups = known.groups[np.isin(known.positions, touched)]
    return np.union1d(touched, known.positions[np.isin(known.groups, groups)])


def _same_id_only(draft: Draft, groups: Groups) -> Groups:
    """Even `none` hides a copy that has its original's id, as two hits may not share one."""
    firsts: dict[tuple[int, str], int] = {}
    documents = draft.documents(groups.positions)
    originals = [
        firsts.setdefault((original, document.id), position)
        for position, original, document in zip(
            groups.positions.tolist(), groups.originals.tolist(), documents, strict=True
        )
    ]
    return groups._replace(originals=np.array(originals, np.int64))
