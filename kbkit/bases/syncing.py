"""`sync`: making a knowledge base hold what its sources hold now."""

import logging
from contextlib import closing
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

import numpy as np

from kbkit.bases import loading
from kbkit.bases.differences import Before, Synced
from kbkit.bases.draft import Draft
from kbkit.bases.drafting import Target, drafting, finish_unchanged, open_draft
from kbkit.bases.planning import Input, Plan, Planned
from kbkit.bases.rejections import without_files
from kbkit.errors import InputError, StoreError
from kbkit.execution.pool import Executor
from kbkit.files.inputs import blaming, is_hidden
from kbkit.files.listing import Listing
from kbkit.store.corpus import Positions
from kbkit.store.manifest import PARTS, PENDING
from kbkit.store.shard import State
from kbkit.store.spans import positions_of

_log = logging.getLogger(__name__)

_WORTH_NEW_STAMPS = 16 << 20
"""Having hashed this many bytes to find nothing changed, `sync` commits to spare the next one."""
_BYTES_A_FILE = 16 << 10  # Opening a file takes as long as hashing this much.


def sync(target: Target, given: Input, *, dry_run: bool) -> Synced:
    if not dry_run:
        with drafting(target) as (draft, executor):
            return _sync(draft, given, executor, None)
    with TemporaryDirectory(ignore_cleanup_errors=True) as name, closing(target.executor()) as pool:
        for folder in (PARTS, PENDING):
            Path(name, folder).mkdir()
        return _sync(open_draft(target.folder), given, pool, Path(name))


def _sync(draft: Draft, given: Input, executor: Executor, scratch: Path | None) -> Synced:
    """With a `scratch` folder to read into, nothing is committed."""
    if draft.manifest.kind == "graph":
        raise StoreError(
            f"{draft.folder} is a graph, which does not keep each edge's source. "
            "Make it afresh with `kbkit build --force`"
        )
    provenance, first_new = draft.provenance, len(draft.corpus)
    plan = Plan(draft, given)
    files, spans, before = provenance.files, provenance.spans, Before(draft)
    if not (plan.files or plan.unlisted):
        raise InputError("sync was given no source and no document, so nothing was removed")
    vanished = {n for n, where in plan.unlisted.items() if _is_gone(*where, files[n].mounted)}
    chosen, hashed = _choose(plan, draft, vanished)
    stale = vanished | {each.number for each in chosen if not each.is_new}
    for number in stale:
        files[number].stamp = files[number].digest = 0
    rejected = draft.manifest.rejected
    if not scratch:
        draft.manifest = without_files(draft.folder, draft.manifest, provenance, stale)

    outputs = loading.read(
        draft, plan, executor, chosen=chosen, indexed=not scratch, scratch=scratch
    )
    # What a file held stays if nothing at all can be read from it now.
    runs = [run for each in outputs for run in each.runs]
    readable = {run.file for run in runs if run.rows}
    stale -= {run.file for run in runs if run.has_rejected} - readable
    settled = loading.settle_new(draft, first_new, "sync", stale | readable)
    lost = np.setdiff1d(spans.pairs(stale), settled.confirmed)
    provenance.spans = provenance.spans.discarding(lost)
    draft.remove(_orphans(draft, positions_of(lost), stale), "removed")

    held = positions_of(provenance.spans.pairs(each.number for each in plan.files))
    outcome = before.difference(held, listed=bool(scratch))
    if scratch:
        return outcome
    if outcome.added or outcome.changed or outcome.removed or draft.manifest.rejected != rejected:
        loading.finish_adding(draft, first_new, executor)
    else:
        is_news = bool(plan.read or stale) or plan.index.has_followed or hashed > _WORTH_NEW_STAMPS
        finish_unchanged(draft, first_new, executor, keep_provenance=is_news)
    return outcome


def _is_gone(listing: Listing, relative: str, mounted: bool) -> bool:
    """Whether a file that is no longer listed was deleted. Raises if it may be out of reach."""
    path = listing.root / relative
    for nearest in (path, *path.parents):
        with blaming(str(nearest)):
            try:
                nearest.lstat()
                break
            except FileNotFoundError, NotADirectoryError:
                continue
    unmounted = mounted and nearest.is_dir() and nearest.stat().st_dev == listing.root.stat().st_dev
    if not nearest.exists() or (unmounted and not any(nearest.iterdir())):
        raise InputError(
            f"{nearest} {'is empty' if unmounted else 'is a link that leads nowhere'}, so its "
            "drive may not be mounted. Nothing was changed. If it is gone for good, delete it"
        )
    # No folder's listing shows a hidden file, and a glob passes over a folder that it cannot list.
    may_be_missed = listing.kind == "glob" or any(map(is_hidden, relative.split("/")))
    return nearest != path or not may_be_missed


def _choose(plan: Plan, draft: Draft, vanished: set[int]) -> tuple[list[Planned], int]:
    """The files to read, and the work that went into finding the others unchanged."""
    files, hashed = draft.provenance.files, 0
    planned = list({each.number: each for each in plan.files}.values())
    unchanged = set()
    for each in planned:
        stamp = files[each.number].stamp
        if plan.is_unchanged(each):
            unchanged.add(each.number)
            if files[each.number].stamp != stamp and each.entry.status:
                hashed += each.entry.status.st_size + _BYTES_A_FILE
    # Files that revise one another, as PubMed's do, are read again together, in their order.
    if linked := [each for each in planned if files[each.number].is_linked]:
        kinds = {PurePosixPath(each.entry.relative).suffix for each in linked}
        again = any(files[number].is_linked for number in vanished)
        again |= any(each.number not in unchanged for each in linked)
        for each in planned:
            again |= each.is_new and PurePosixPath(each.entry.relative).suffix in kinds
            if again and files[each.number].is_linked:
                unchanged.discard(each.number)
    return [each for each in planned if each.number not in unchanged], hashed


def _orphans(draft: Draft, lost: Positions, stale: set[int]) -> Positions:
    """The rows that no file holds any more."""
    files = draft.provenance.files
    if any(files[number].unattributed for number in stale):
        for number in stale:
            files[number].unattributed = False
    elif not any(file.unattributed for file in files):
        return _live(draft, draft.provenance.spans.unattributed(lost))
    unknown = _live(draft, draft.provenance.spans.unattributed(np.arange(len(draft.corpus))))
    if not any(file.unattributed for file in files):
        return unknown
    if count := len(np.setdiff1d(unknown, lost)):
        _log.warning(
            "%s documents stay, because an earlier kbkit did not keep which file each came from. "
            "To settle that, sync all the sources once, or build again",
            f"{count:,}",
        )
    return np.intersect1d(unknown, lost)


def _live(draft: Draft, positions: Positions) -> Positions:
    return positions.compress(draft.states[positions] != State.REMOVED)
