"""Proving a knowledge base sound: every checksum, then the rules that tie its files together."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from kbkit.bases.opening import KnowledgeBase
from kbkit.errors import DamagedError
from kbkit.progress import stage
from kbkit.store.ledger import NOBODY
from kbkit.store.manifest import is_base, is_lucene, is_prebuilt, read_manifest
from kbkit.store.parts import fault
from kbkit.store.shard import State
from kbkit.store.snapshot import Snapshot


def check_base(folder: Path) -> KnowledgeBase:
    if not (is_lucene(folder) or is_prebuilt(folder)):
        _refuse(folder, list(_file_faults(folder, set())))
    base = KnowledgeBase(folder)
    for _, source in base.outside:
        source.check()
    _refuse(folder, [f"{name}: {why}" for name, each in base.snapshots for why in _broken(each)])
    return base


def _refuse(folder: Path, faults: list[str]) -> None:
    if faults:
        listed = "".join(f"\n  {each}" for each in faults)
        raise DamagedError(
            f"{folder} is damaged. Restore it from a copy, or build it again.{listed}"
        )


def _file_faults(folder: Path, seen: set[Path]) -> Iterator[str]:
    seen.add(folder.resolve())
    while True:
        manifest = read_manifest(folder)
        faults = []
        with stage("Checking", sum(part.size for _, part in manifest.parts())) as advance:
            for owner, part in manifest.parts():
                if cause := fault(folder, part, thorough=True):
                    faults.append(f"{owner}: {cause}")
                advance(part.size)
        if not faults or read_manifest(folder) == manifest:  # Else a writer cleaned up meanwhile.
            break
    yield from faults
    for member in manifest.members:
        path = (folder.resolve() / member).resolve()
        if is_base(path) and path not in seen:
            yield from _file_faults(path, seen)


def _broken(snapshot: Snapshot) -> Iterator[str]:
    for number, shard in enumerate(snapshot.corpus.shards):
        rows = shard.entry.rows
        lengths = sum(len(segment.postings.lengths) for segment in shard.segments)
        if {len(shard.states), shard.arrays["block_rows"][-1], lengths} != {rows}:
            yield f"shard {number}: its files do not all hold {rows:,} documents"
            return
        next(shard.blocks.documents([rows - 1]))
    states, ledger, tally = snapshot.corpus.states(), snapshot.ledger, snapshot.manifest.tally
    hidden = ledger.matches.select(ledger.matches.survivors != NOBODY)
    if not np.array_equal(hidden.positions, np.flatnonzero(states == State.DUPLICATE)):
        yield "the ledger and the masks name different duplicates"
    elif states[hidden.survivors].any():
        yield "the ledger names a survivor that is itself hidden"
    others = tally.empty + tally.repeated + tally.rejected + sum(tally.filtered.values())
    if tally.read != np.count_nonzero(states != State.REMOVED) + others:
        yield f"the manifest does not account for its {tally.read:,} records"
