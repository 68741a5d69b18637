"""Copying documents into other shards: to reshard, to compact, or to merge knowledge bases."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
from msgspec.structs import replace
from xxhash import xxh3_128

from kbkit.bases.draft import Draft
from kbkit.bases.ingest import SHARD_BYTES, TaskOutput
from kbkit.execution.pool import Executor, LocalPool
from kbkit.progress import stage
from kbkit.records import Document
from kbkit.store.corpus import Positions
from kbkit.store.ids import whole_id
from kbkit.store.manifest import FORMAT_VERSION, ShardEntry
from kbkit.store.shard import Shard, State
from kbkit.store.shard_writer import Action, ShardWriter
from kbkit.store.snapshot import Snapshot
from kbkit.store.writer import once

_SMALL_SHARDS_ALLOWED = 4

type _Row = tuple[Document, Action, bool]
"""With whether it is a passage."""


@dataclass(frozen=True, slots=True)
class _Copy:
    """The rows that make one new shard."""

    folder: Path
    rows: list[tuple[Shard, Positions]]
    chunked: bool
    """All are passages, even if their shard is of format 1 and does not say so."""
    recognise: bool = False
    """Tell passages by their ids and metas, as a merge under format 1 left no other sign."""

    @property
    def size(self) -> int:
        return sum(int(shard.arrays["sizes"][rows].sum()) for shard, rows in self.rows)


def _rows(task: _Copy) -> Iterator[_Row]:
    for shard, rows in task.rows:
        actions = shard.arrays["actions"][rows].tolist()
        passages = (shard.arrays["passages"][rows].astype(bool) | task.chunked).tolist()
        yield from zip(shard.blocks.documents(rows.tolist()), actions, passages, strict=True)


def _recognised(rows: Iterator[_Row]) -> Iterator[_Row]:
    for document, action, _unknown in rows:
        id, _, number = document.id.rpartition("#")
        is_passage = number.isdecimal() and document.meta.get("document") == id
        yield document, Action.CONTINUE if is_passage and number != "1" else action, is_passage


def _belong(one: Document, other: Document) -> bool:
    return whole_id(one.id) == whole_id(other.id) and one.meta == other.meta


def _copy(task: _Copy) -> TaskOutput:
    key = xxh3_128(msgspec.msgpack.encode([FORMAT_VERSION, task.chunked, task.recognise]))
    for shard, rows in task.rows:
        key.update(shard.entry.parts["documents"].name.encode() + rows.tobytes())

    def write() -> TaskOutput:
        writer = ShardWriter(task.folder)
        passages: list[Document] = []
        opening = Action.ADD
        for document, action, is_passage in (
            _recognised(_rows(task)) if task.recognise else _rows(task)
        ):
            if passages and not (action == Action.CONTINUE and _belong(passages[0], document)):
                writer.add_passages(passages, opening)
                passages = []
            if not is_passage:
                writer.add(document, action)
            elif passages:
                passages.append(document)
            else:
                passages, opening = [document], action
        if passages:
            writer.add_passages(passages, opening)
        return TaskOutput(writer.finish())

    return once(task.folder, key.hexdigest(), TaskOutput, write)


def _run(tasks: Sequence[_Copy], executor: Executor) -> list[ShardEntry]:
    if sum(task.size for task in tasks) < SHARD_BYTES:  # Done before a worker would have started.
        executor = LocalPool(workers=1)
    entries = []
    with stage("Writing shards", len(tasks)) as advance:
        for output in executor.run(_copy, tasks):
            assert output.shard  # Every task has rows.
            entries.append(output.shard)
            advance(1)
    return entries


def _task(draft: Draft, positions: Positions, source: Snapshot | None = None) -> _Copy:
    source = source or draft
    rows = list(source.corpus.locate(positions))
    return _Copy(draft.folder.absolute(), rows, bool(source.manifest.settings.chunk))


def reshard(draft: Draft, shards: int, executor: Executor) -> None:
    """Spread the documents evenly over this many shards, or over one each if they are fewer."""
    removed = draft.states == State.REMOVED
    kept = np.flatnonzero(~removed)
    shares = np.array_split(kept, min(shards, len(kept))) if len(kept) else []
    entries = _run([_task(draft, share) for share in shares], executor)
    draft.rearrange(entries, np.flatnonzero(removed))


def _rewrite(draft: Draft, runs: list[range], executor: Executor) -> None:
    """Turn each run of neighbouring shards into one shard without removed documents."""
    shards: list[Shard | ShardEntry | None] = list(draft.corpus.shards)
    dropped, tasks = [np.zeros(0, np.int64)], {}
    for run in runs:
        positions = np.arange(draft.corpus.starts[run.start], draft.corpus.starts[run.stop])
        removed = draft.states[positions] == State.REMOVED
        dropped.append(positions[removed])
        shards[run.start : run.stop] = [None] * len(run)
        if not removed.all():
            tasks[run.start] = _task(draft, positions[~removed])
    for number, entry in zip(tasks, _run(list(tasks.values()), executor), strict=True):
        shards[number] = replace(entry, appended=draft.corpus.shards[number].entry.appended)
    draft.rearrange([shard for shard in shards if shard], np.concatenate(dropped))


def _size(shard: Shard) -> int:
    return int(shard.arrays["sizes"].sum())


def _is_small(shard: Shard) -> bool:
    return shard.entry.appended and _size(shard) < SHARD_BYTES // 2


def absorb_small_shards(draft: Draft, executor: Executor) -> None:
    """Merge the small shards that `add` leaves, so that their number stays logarithmic.

    A shard joins a merge only if those after it together have half its size. So each merge grows
    a document's shard by half, and no document is copied more than a few dozen times.
    """
    shards = draft.corpus.shards
    first, total, start = len(shards), 0, len(shards)
    while first and _is_small(shards[first - 1]):
        first -= 1
        if 2 * total >= _size(shards[first]):
            start = first
        total += _size(shards[first])
    if len(shards) - start >= _SMALL_SHARDS_ALLOWED:
        _rewrite(draft, [range(start, len(shards))], executor)


def shed_removed(draft: Draft, first_new: int, executor: Executor) -> None:
    """Rewrite the new shards whose rows are mostly removed, as when an input is repeated."""
    runs: list[range] = []
    kept = 0
    for number, (shard, span) in enumerate(draft.corpus):
        if span.start < first_new:
            continue
        live = draft.states[span] != State.REMOVED
        if 2 * live.sum() < len(live):
            if not (runs and runs[-1].stop == number and kept < SHARD_BYTES // 2):
                runs.append(range(number, number))
                kept = 0
            runs[-1] = range(runs[-1].start, number + 1)
            kept += int(shard.arrays["sizes"][live].sum())
    if runs:
        _rewrite(draft, runs, executor)


def compact(draft: Draft, executor: Executor) -> None:
    """Rewrite each shard that has removed documents, and merge small neighbours."""

    def runs() -> Iterator[range]:
        shards, start, total = draft.corpus.shards, 0, 0
        for number, shard in enumerate(shards):
            total += _size(shard)
            pair = shards[number : number + 2]
            if len(pair) < 2 or total >= SHARD_BYTES // 2 or not all(map(_is_small, pair)):
                if number > start or shard.counts[State.REMOVED]:
                    yield range(start, number + 1)
                start, total = number + 1, 0

    _rewrite(draft, list(runs()), executor)


def recognise_passages(draft: Draft, executor: Executor) -> None:
    """Rewrite the shards that may hold passages without saying so. No position changes."""
    renamed = [at for at, name in draft.ledger.renames.items() if "#" in name]
    tasks = {
        shard: _Copy(draft.folder.absolute(), [(shard, np.arange(shard.entry.rows))], False, True)
        for shard, span in draft.corpus
        if b'"document"' in shard.arrays["facet_fields"].tobytes()
        and not any(span.start <= at < span.stop for at in renamed)
    }
    entries = dict(zip(tasks, _run(list(tasks.values()), executor), strict=True))
    draft.set_shards([entries.get(shard, shard) for shard in draft.corpus.shards])


def copy_members(draft: Draft, members: Sequence[tuple[str, Snapshot]], executor: Executor) -> None:
    """Append all that each member has not removed."""
    tasks, origins = [], []
    for name, member in members:
        positions = np.flatnonzero(member.corpus.states() != State.REMOVED)
        starts = sorted([*member.corpus.starts, *(each.start for each in member.manifest.origins)])
        for share in filter(len, np.split(positions, positions.searchsorted(starts))):
            tasks.append(_task(draft, share, member))
            origins.append(member.origin(int(share[0])) or name)
    for entry, origin in zip(_run(tasks, executor), origins, strict=True):
        draft.append([entry], origin)
