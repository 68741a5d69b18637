"""`dedup --against`: hiding what another knowledge base has, for as long as it has it."""

import logging
from contextlib import suppress
from itertools import count

import numpy as np

from kbkit.bases.deduplication import banding_for
from kbkit.bases.draft import Draft
from kbkit.duplicates.deciding import Rule, decide
from kbkit.duplicates.groups import Groups, find_groups
from kbkit.errors import StoreError
from kbkit.execution.pool import Executor
from kbkit.files.locations import Location
from kbkit.progress import stage
from kbkit.store.corpus import Corpus, Positions
from kbkit.store.ledger import NOBODY, ExternalMatch
from kbkit.store.manifest import Compared
from kbkit.store.shard import State
from kbkit.store.snapshot import Snapshot, open_committed

_log = logging.getLogger(__name__)


def compare(draft: Draft, other: Snapshot, name: str, executor: Executor) -> None:
    """Hide what `other` has, in place of whatever an earlier comparison with it hid."""
    folder, others = other.folder.resolve(), {}
    for known in _names(draft):
        if (found := _open(draft, known)) and found.folder.resolve() == folder:
            name = known
        elif found:
            others[known] = found
    name = next(each for n in count(1) if (each := f"{name}~{n}" if n > 1 else name) not in others)
    _release(draft, name)
    _hide(draft, other, name, np.flatnonzero(draft.states <= State.DUPLICATE), executor)


def forget_comparisons(draft: Draft) -> None:
    for name in _names(draft):
        _release(draft, name)


def outdated_comparisons(draft: Draft, *, thorough: bool = False) -> dict[str, Snapshot | None]:
    """The other knowledge bases that have changed since, each as it is now or `None` if gone."""
    versions = {each.name: each.version for each in draft.manifest.compared}
    outdated = {}
    for name in _names(draft):
        other = _open(draft, name)
        if other is None and name not in versions and not thorough:
            _log.warning("Documents stay hidden behind %s, which is not to be found", name)
        elif other is None or other.manifest.version() != versions.get(name):
            outdated[name] = other
    return outdated


def renew_comparisons(draft: Draft, executor: Executor, *, thorough: bool = False) -> bool:
    """Bring back what the other knowledge bases have lost. True if there is any."""
    before = len(draft.ledger.external)
    for name, other in outdated_comparisons(draft, thorough=thorough).items():
        hidden = _release(draft, name)
        if other:
            _hide(draft, other, name, hidden, executor)
        if back := np.count_nonzero(draft.states[hidden] != State.ELSEWHERE):
            why = "no longer has them" if other else "is not where it was"
            _log.warning("%s documents are back, because %s %s", f"{back:,}", name, why)
    names = _names(draft)
    draft.amend(compared=[each for each in draft.manifest.compared if each.name in names])
    return len(draft.ledger.external) < before


def _names(draft: Draft) -> list[str]:
    return sorted({match.kb for match in draft.ledger.external.values()})


def _open(draft: Draft, name: str) -> Snapshot | None:
    """Format 1 kept only the other's name, so it is looked for beside this one."""
    known = next((each for each in draft.manifest.compared if each.name == name), None)
    here = draft.folder.resolve()
    folder = known.location.find(here) if known else here.parent / name
    if folder and folder.resolve() != here:
        with suppress(StoreError, OSError):
            other = open_committed(folder, lambda manifest: Snapshot(folder, manifest))
            return other if other.manifest.kind == "text" else None
    return None


def _release(draft: Draft, name: str) -> Positions:
    external = draft.ledger.external
    positions = sorted(position for position, match in external.items() if match.kb == name)
    for position in positions:
        del external[position]
    draft.states[positions] = State.VISIBLE
    draft.amend(compared=[each for each in draft.manifest.compared if each.name != name])
    return np.array(positions, np.int64)


def _hide(draft: Draft, other: Snapshot, name: str, own: Positions, executor: Executor) -> None:
    corpus, outside = Corpus([*other.corpus.shards, *draft.corpus.shards]), len(other.corpus)
    theirs = np.flatnonzero(other.corpus.states() == State.VISIBLE)
    if not (len(theirs) and len(own)):
        return
    settings = draft.manifest.settings
    with stage(f"Finding duplicates in {name}"):
        positions = np.append(theirs, own + outside)
        groups = find_groups(corpus, positions, banding_for(settings), executor)
    mixed = (groups.groups < outside) & np.isin(
        groups.groups, groups.groups[groups.positions >= outside]
    )
    groups = Groups(*(column[mixed] for column in groups))
    matches = decide(corpus, groups, Rule(settings, outside), executor)
    hidden = matches.select(
        (matches.positions >= outside)
        & (matches.survivors != NOBODY)
        & (matches.survivors < outside)
    )
    # A copy of a near-duplicate is as close to the survivor as its original is.
    originals = groups.originals[groups.positions.searchsorted(hidden.positions)]
    compared = np.where(originals >= outside, originals, hidden.positions)
    similarities = matches.similarities[matches.positions.searchsorted(compared)]
    draft.states[hidden.positions - outside] = State.ELSEWHERE
    metas = corpus.column("meta_keys", groups.positions)
    own_metas, their_metas = (
        metas[groups.positions.searchsorted(each)] for each in (hidden.positions, hidden.survivors)
    )
    columns = hidden.positions, hidden.survivors, similarities, own_metas != their_metas
    for position, survivor, *rest in zip(*(each.tolist() for each in columns), strict=True):
        id = other.document(survivor).id
        draft.ledger.external[position - outside] = ExternalMatch(name, id, *rest)
    known = Compared(name, Location.of(other.folder, draft.folder), other.manifest.version())
    draft.amend(compared=[*draft.manifest.compared, known])
