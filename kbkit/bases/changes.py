"""Each way to make or change a knowledge base, from taking the lock to the commit."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from kbkit.bases import layout
from kbkit.bases.deduplication import deduplicate, deduplicate_against, release
from kbkit.bases.draft import Draft
from kbkit.bases.identities import settle_ids
from kbkit.bases.ingest import Intake, ingest
from kbkit.bases.opening import KnowledgeBase, open_members
from kbkit.errors import InputError, NotFoundError, OptionError, StoreError
from kbkit.execution.pool import Executor, LocalPool
from kbkit.sources.pieces import Piece, ReadOptions
from kbkit.sources.reading import Sources, split
from kbkit.store.manifest import Dedup, Manifest, Settings, Tally, read_manifest
from kbkit.store.snapshot import open_committed
from kbkit.store.writer import commit, sweep, writing

_log = logging.getLogger(__name__)
_MOST_SOURCES = 1000  # The manifest lists this many file names, so that it stays quick to read.


@dataclass(frozen=True, slots=True)
class Input:
    sources: Sources
    reading: ReadOptions = field(default_factory=ReadOptions)
    skip_bad: bool = False


@dataclass(frozen=True, slots=True)
class Target:
    """The folder to write, and the means to do it with."""

    folder: Path
    workers: int | None = None
    force: bool = False


@contextmanager
def _drafting(target: Target, new: Settings | None = None) -> Iterator[tuple[Draft, Executor]]:
    """A draft of the folder's knowledge base, or with `new` of an empty one to take its place."""
    pool = LocalPool(target.workers)
    creating = "replace" if target.force else "create"
    with writing(target.folder, creating if new else "change"), closing(pool):  # type: ignore[arg-type]
        folder = target.folder
        yield Draft(folder, Manifest(settings=new)) if new else _open_draft(folder), pool


def _open_draft(folder: Path) -> Draft:
    draft = open_committed(folder, lambda manifest: Draft(folder, manifest))
    if draft.manifest.kind == "union":
        raise StoreError(
            f"{folder} is a union, which only points at its members. Change a member, or make "
            "one knowledge base of them with `kbkit union --merge`"
        )
    return draft


def _check_shards(shards: int | None) -> None:
    if shards is not None and not 1 <= shards <= 10_000:
        raise OptionError(f"shards must be from 1 to 10,000, not {shards}")


def _read(draft: Draft, given: Input, executor: Executor, *, indexed: bool = True) -> Tally:
    """Append the input's records to the draft as new shards."""
    sources = dict.fromkeys(draft.manifest.sources)

    def noted(pieces: Iterable[Piece]) -> Iterator[Piece]:
        for piece in pieces:
            if len(sources) < _MOST_SOURCES:
                sources[piece.source] = None
            yield piece

    intake = Intake(given.reading, draft.manifest.settings.chunk, given.skip_bad, indexed)
    with closing(split(given.sources, given.reading, exclude=draft.folder)) as pieces:
        receipts = ingest(draft.folder, noted(pieces), intake, executor)
    appended = draft.manifest.tally.read > 0
    draft.append([replace(each.shard, appended=appended) for each in receipts if each.shard])
    tally = sum((each.tally for each in receipts), Tally())
    draft.amend(
        tally=draft.manifest.tally + tally,
        rejected=[*draft.manifest.rejected, *(each.rejected for each in receipts if each.rejected)],
        sources=list(sources),
    )
    if tally.rejected:
        _log.warning("%s malformed records were set aside", f"{tally.rejected:,}")
    return tally


def build(target: Target, given: Input, settings: Settings, shards: int | None) -> None:
    _check_shards(shards)
    with _drafting(target, settings) as (draft, executor):
        tally = _read(draft, given, executor, indexed=shards is None)
        if not len(draft.shelf):
            raise InputError(
                f"no document with text was found in {', '.join(draft.manifest.sources[:3]) or 'the input'}: "
                f"of {tally.read:,} records, {tally.empty:,} are empty, {tally.rejected:,} "
                f"malformed and {sum(tally.filtered.values()):,} filtered out"
            )
        _finish(draft, shards, executor)


def _finish(draft: Draft, shards: int | None, executor: Executor) -> None:
    if len(draft.shelf):
        settle_ids(draft, 0, replace=False)
    if shards:
        layout.reshard(draft, shards, executor)
    deduplicate(draft, executor)
    draft.commit()


def add(target: Target, given: Input, *, replace: bool) -> None:
    with _drafting(target) as (draft, executor):
        first_new = len(draft.shelf)
        _read(draft, given, executor)
        if len(draft.shelf) == first_new or not settle_ids(draft, first_new, replace=replace):
            _log.info("The input holds nothing new, so %s is unchanged", target.folder)
            sweep(target.folder, read_manifest(target.folder))
            return
        deduplicate(draft, executor, first_new)
        layout.absorb_small_shards(draft, executor)
        draft.commit()


def remove(target: Target, ids: list[str]) -> None:
    with _drafting(target) as (draft, executor):
        found = draft.find(ids)
        if unknown := [name for name, positions in found.items() if not positions]:
            more = f" and {len(unknown) - 5:,} more" if len(unknown) > 5 else ""
            raise NotFoundError(
                f"{target.folder} has no document with the id "
                f"{', '.join(map(repr, unknown[:5]))}{more}. Nothing was removed"
            )
        positions = {position for each in found.values() for position in each}
        draft.remove(np.array(sorted(positions), np.int64), "removed")
        deduplicate(draft, executor, len(draft.shelf))
        draft.commit()


def shard(target: Target, shards: int) -> None:
    _check_shards(shards)
    with _drafting(target) as (draft, executor):
        layout.reshard(draft, shards, executor)
        draft.commit()


def compact(target: Target) -> None:
    with _drafting(target) as (draft, executor):
        layout.compact(draft, executor)
        draft.commit()


@dataclass(frozen=True, slots=True)
class DedupChoice:
    """A mode and a threshold, either of which may be left to the knowledge bases concerned."""

    mode: Dedup | None = None
    threshold: float | None = None

    def settings(self, present: Sequence[Settings]) -> Settings:
        """`safe`, unless all are `fuzzy`. Their threshold and chunk size hold if they agree."""
        modes, thresholds, chunks = (
            {getattr(each, name) for each in present} for name in ("dedup", "threshold", "chunk")
        )
        shared = thresholds.pop() if len(thresholds) == 1 else Settings().threshold
        return Settings(
            self.mode or ("fuzzy" if modes == {"fuzzy"} else "safe"),
            shared if self.threshold is None else self.threshold,
            chunks.pop() if len(chunks) == 1 else None,
        )


def dedup(
    target: Target, choice: DedupChoice, against: KnowledgeBase | None, *, dry_run: bool
) -> Draft:
    def decide(draft: Draft, executor: Executor) -> Draft:
        draft.amend(settings=choice.settings([draft.manifest.settings]))
        if choice.mode == "none":
            release(draft, list(draft.ledger.outsiders))
        for name, other in () if against is None else against.snapshots:
            if other.folder.resolve() == target.folder.resolve():
                raise OptionError(f"{target.folder} cannot be deduplicated against itself")
            deduplicate_against(draft, other, name, executor)
        deduplicate(draft, executor)
        return draft

    if against is not None and choice.mode == "none":
        raise OptionError("the mode none hides nothing, so it does not go with --against")
    if dry_run:
        with closing(LocalPool(target.workers)) as pool:
            return decide(_open_draft(target.folder), pool)
    with _drafting(target) as (draft, executor):
        decide(draft, executor).commit()
        return draft


def _members(target: Target, members: Sequence[Path]) -> tuple[list[str], list[KnowledgeBase]]:
    """The members as paths from the union's folder, and the knowledge bases under them."""
    if not members:
        raise OptionError("a union needs at least one member")
    for member in members:
        read_manifest(member)
    here = target.folder.resolve()
    paths = [Path(os.path.relpath(member.resolve(), here)).as_posix() for member in members]
    return list(dict.fromkeys(paths)), open_members(target.folder, paths)


def union(target: Target, members: Sequence[Path]) -> None:
    paths, _ = _members(target, members)
    with writing(target.folder, "replace" if target.force else "create"):
        commit(target.folder, Manifest(kind="union", members=paths))


def merge(target: Target, members: Sequence[Path], choice: DedupChoice, shards: int | None) -> None:
    _check_shards(shards)
    named = [pair for leaf in _members(target, members)[1] for pair in leaf.snapshots]
    manifests = [snapshot.manifest for _, snapshot in named]
    with _drafting(target, choice.settings([m.settings for m in manifests])) as (draft, executor):
        layout.copy_members(draft, named, executor)
        sources = dict.fromkeys(source for each in manifests for source in each.sources)
        draft.amend(tally=Tally(read=len(draft.shelf)), sources=list(sources)[:_MOST_SOURCES])
        _finish(draft, shards, executor)
