"""Making and changing knowledge bases. Each function commits whole or not at all."""

import os
import reprlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from numbers import Integral
from pathlib import Path
from typing import cast
from uuid import UUID

from kbkit.api.opening import Base, StrPath, folder_of, open
from kbkit.bases import changes, external, loading, syncing, unions
from kbkit.bases.changes import DedupChoice
from kbkit.bases.differences import Synced
from kbkit.bases.drafting import Target
from kbkit.bases.opening import KnowledgeBase
from kbkit.bases.planning import Input
from kbkit.bases.summary import Info, summarise
from kbkit.duplicates.listing import Duplicate, list_duplicates
from kbkit.errors import InputError, OptionError
from kbkit.models import DEFAULT_ENCODER
from kbkit.records import Document, Hit
from kbkit.sources.pieces import ReadOptions
from kbkit.sources.reading import Sources
from kbkit.store.manifest import Dedup, Service, Settings, is_base
from kbkit.store.snapshot import Snapshot
from kbkit.store.writer import name_of


def build(
    kb: StrPath,
    sources: Sources | None = None,
    *,
    recipe: StrPath | None = None,
    reading: ReadOptions | None = None,
    shards: int | None = None,
    chunk: int | None = None,
    dedup: Dedup = "safe",
    threshold: float = 0.8,
    dense: bool | str = False,
    workers: int | None = None,
    ray: str | None = None,
    skip_bad: bool = False,
    force: bool = False,
) -> KnowledgeBase:
    """Build a knowledge base from files, folders, globs, an iterable of documents, or a recipe."""
    if recipe is not None and sources is None:
        from kbkit.bases.recipes import prepare

        prepared = prepare(recipe, reading or ReadOptions())
        sources, reading, chunk = prepared.sources, prepared.reading, chunk or prepared.chunk
    elif recipe is not None or sources is None:
        raise OptionError(
            "Give the new knowledge base's folder, and then either sources or a recipe"
        )
    target = Target(folder_of(kb), workers, force, ray)
    given = _input(sources, reading, skip_bad)
    model = DEFAULT_ENCODER if dense is True else dense or None
    loading.build(target, given, Settings(dedup, threshold, chunk), shards, model)
    return open(target.folder)


def add(
    kb: Base,
    sources: Sources,
    *,
    reading: ReadOptions | None = None,
    replace: bool = False,
    workers: int | None = None,
    ray: str | None = None,
    skip_bad: bool = False,
) -> KnowledgeBase:
    """Add documents, read as the build's were. With `replace`, each takes the place of its id's."""
    target = Target(folder_of(kb), workers, ray=ray)
    loading.add(target, _input(sources, reading, skip_bad), replace=replace)
    return open(target.folder)


def sync(
    kb: Base,
    sources: Sources,
    *,
    reading: ReadOptions | None = None,
    dry_run: bool = False,
    workers: int | None = None,
    ray: str | None = None,
    skip_bad: bool = False,
) -> Synced:
    """Make a knowledge base hold what the sources hold now. What came from others is left alone.

    A source that is missing or empty raises `InputError`, and nothing changes.
    """
    target = Target(folder_of(kb), workers, ray=ray)
    return syncing.sync(target, _input(sources, reading, skip_bad), dry_run=dry_run)


def _input(sources: Sources, reading: ReadOptions | None, skip_bad: bool) -> Input:
    for source in sources if isinstance(sources, list | tuple) else [sources]:
        if isinstance(source, str | os.PathLike) and is_base(Path(source)):
            raise InputError(
                f"{source} is a knowledge base, not a source. Join knowledge bases with "
                "`kbkit union --merge`, or pipe `kbkit export` into the source -"
            )
    return Input(sources, reading or ReadOptions(), skip_bad)


def remove(
    kb: Base,
    ids: str | Hit | Document | Iterable[str | Hit | Document],
    *,
    missing_ok: bool = False,
) -> KnowledgeBase:
    """Remove documents, or those with these ids, and bring back their duplicates.

    `compact` erases their text. An unknown id raises `NotFoundError` and nothing is removed,
    unless `missing_ok`.
    """
    single = isinstance(ids, str | bytes | Mapping) or not isinstance(ids, Iterable)
    names = list(map(_id_of, [ids] if single else cast(Iterable[object], ids)))
    changes.remove(Target(folder_of(kb)), names, missing_ok=missing_ok)
    return open(folder_of(kb))


def _id_of(given: object) -> str:
    id = given.get("id") if isinstance(given, Mapping) else getattr(given, "id", given)
    if not isinstance(id, str | Integral | UUID | os.PathLike):
        raise OptionError(f"remove takes ids, documents or hits, not {reprlib.repr(given)}")
    return str(id)


def shard(
    kb: Base, shards: int, *, workers: int | None = None, ray: str | None = None
) -> KnowledgeBase:
    """Spread the documents over this many shards. No result changes."""
    changes.shard(Target(folder_of(kb), workers, ray=ray), shards)
    return open(folder_of(kb))


def compact(kb: Base, *, workers: int | None = None, ray: str | None = None) -> KnowledgeBase:
    """Erase removed documents from the disk, and merge small shards."""
    changes.compact(Target(folder_of(kb), workers, ray=ray))
    return open(folder_of(kb))


def encode(kb: Base, model: str | None = None, *, ray: str | None = None) -> KnowledgeBase:
    """Give a knowledge base vectors for dense retrieval. Later changes keep them up to date."""
    changes.encode(Target(folder_of(kb), ray=ray), model)
    return open(folder_of(kb))


@dataclass(frozen=True, slots=True)
class Deduplication:
    """The state that `dedup` reached, or in a dry run would reach."""

    info: Info
    _state: Snapshot = field(repr=False)

    def ledger(self) -> Iterator[Duplicate]:
        return list_duplicates(self._state, self.info.name)


def dedup(
    kb: Base,
    *,
    mode: Dedup | None = None,
    threshold: float | None = None,
    against: Base | None = None,
    dry_run: bool = False,
    workers: int | None = None,
    ray: str | None = None,
) -> Deduplication:
    """Decide afresh which documents are duplicates, and with `against` hide those it has too.

    The mode is `safe` unless the knowledge base is `fuzzy`, and holds for later changes.
    """
    folder = folder_of(kb)
    other = None if against is None else open(against)
    choice = DedupChoice(mode, threshold)
    state = changes.dedup(Target(folder, workers, ray=ray), choice, other, dry_run=dry_run)
    info = summarise(name_of(folder), open(folder).version, state.manifest, [], [state])
    return Deduplication(info, state)


def web(kb: StrPath, service: Service, *, force: bool = False) -> KnowledgeBase:
    """Make a knowledge base that sends each query to a search service, off this machine.

    The service's address and key come from the environment whenever it is searched.
    """
    target = Target(folder_of(kb), force=force)
    external.create_web(target.folder, service, target.intent)
    return open(target.folder)


def union(
    out: StrPath,
    members: Iterable[Base],
    *,
    merge: bool = False,
    dedup: Dedup | None = None,
    threshold: float | None = None,
    shards: int | None = None,
    workers: int | None = None,
    ray: str | None = None,
    force: bool = False,
) -> KnowledgeBase:
    """Join knowledge bases: by reference, or with `merge` as one that is deduplicated."""
    if isinstance(members, str | os.PathLike | KnowledgeBase):
        raise OptionError("union takes a list of knowledge bases")
    target, folders = Target(folder_of(out), workers, force, ray), list(map(folder_of, members))
    if merge:
        unions.merge(target, folders, DedupChoice(dedup, threshold), shards)
    elif (dedup, threshold, shards) != (None, None, None):
        raise OptionError("--dedup, --threshold and --shards apply to a union only with --merge")
    else:
        unions.union(target, folders)
    return open(target.folder)
