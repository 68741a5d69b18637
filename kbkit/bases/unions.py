"""`union`: knowledge bases joined by reference, or merged into one."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from kbkit.bases import graphs, layout
from kbkit.bases.changes import DedupChoice
from kbkit.bases.draft import Draft
from kbkit.bases.drafting import Target, check_shards, drafting, finish
from kbkit.bases.external import open_lucene
from kbkit.bases.identities import settle_ids
from kbkit.bases.loading import arrange
from kbkit.bases.opening import KnowledgeBase, open_members
from kbkit.errors import OptionError, StoreError
from kbkit.store.manifest import Manifest, Tally, is_prebuilt, read_manifest
from kbkit.store.provenance import STREAM
from kbkit.store.shard import State
from kbkit.store.snapshot import Snapshot
from kbkit.store.writer import commit, writing

_log = logging.getLogger(__name__)


def _members(target: Target, members: Sequence[Path]) -> tuple[list[str], list[KnowledgeBase]]:
    """The members as paths from the union's folder, and the knowledge bases under them."""
    if not members:
        raise OptionError("a union needs at least one member")
    here, paths = target.folder.resolve(), []
    for member in members:
        if not open_lucene(member, fetch=True):
            read_manifest(member)
        path = member if is_prebuilt(member) else Path(os.path.relpath(member.resolve(), here))
        paths.append(path.as_posix())
    return list(dict.fromkeys(paths)), open_members(target.folder, paths)


def union(target: Target, members: Sequence[Path]) -> None:
    paths, _ = _members(target, members)
    with writing(target.folder, target.intent):
        commit(target.folder, Manifest(kind="union", members=paths))


def merge(target: Target, members: Sequence[Path], choice: DedupChoice, shards: int | None) -> None:
    check_shards(shards)
    named = [pair for leaf in _members(target, members)[1] for pair in leaf.stored("be merged")]
    snapshots = [snapshot for _, snapshot in named]
    manifests = [snapshot.manifest for snapshot in snapshots]
    if len({each.kind for each in manifests}) > 1:
        raise StoreError("a graph and a text cannot be merged. Unite them without --merge")
    with drafting(target, choice.settings([m.settings for m in manifests])) as (draft, executor):
        _inherit_records(draft, named)
        if manifests[0].kind == "graph":
            tables = [snapshot.graph_arrays for snapshot in snapshots]
            draft.amend(tally=Tally(read=graphs.edges_in(tables)))
            graphs.write_graph(draft, tables, graphs.language_of(snapshots[0]), shards, executor)
        else:
            layout.copy_members(draft, named, executor)
            draft.amend(tally=Tally(read=len(draft.corpus)))
            if len(draft.corpus):
                settle_ids(draft, 0, "merge")
            arrange(draft, shards, executor)
        _inherit_vectors(draft, snapshots)
        finish(draft, executor)


def _inherit_records(draft: Draft, members: list[tuple[str, Snapshot]]) -> None:
    """Take over the members' files and the ids that they show, for the rows that will be copied."""
    merged, start = draft.provenance, 0
    for name, member in members:
        own, batches = member.provenance, 1 + max((f.batch for f in merged.files), default=0)
        numbers, roots = np.arange(len(own.files)) + len(merged.files), len(merged.roots)
        for root in own.roots:
            location = root.location.rebased(member.folder, draft.folder)
            merged.roots.append(replace(root, location=location))
        for file in own.files:
            merged.files.append(copy := replace(file, batch=file.batch + batches))
            if file.root == STREAM:  # So that it is no source of the whole.
                copy.path = f"{file.path} ({name})"
            else:
                copy.root += roots
        if member.manifest.kind == "graph":
            continue
        removed = np.flatnonzero(member.corpus.states() == State.REMOVED)
        merged.spans = merged.spans.joined(*own.spans.without(removed).renumbered(numbers, start))
        ledger = member.ledger.without(removed)
        draft.ledger.renames |= {at + start: id for at, id in ledger.renames.items()}
        draft.ledger.versions |= {at + start: id for at, id in ledger.versions.items()}
        start += len(member.corpus) - len(removed)
    first, *others = (member.provenance.options for _, member in members)
    merged.options = first if all(other == first for other in others) else None


def _inherit_vectors(draft: Draft, members: list[Snapshot]) -> None:
    """If the members that have vectors agree on the model, the rest are encoded with it too."""
    if not (embeddings := [each.manifest.embedding for each in members if each.manifest.embedding]):
        return
    from kbkit.retrieval.dense import are_alike

    if all(are_alike(embeddings[0], other) for other in embeddings):
        first, folder = embeddings[0], next(m.folder for m in members if m.manifest.embedding)
        location = first.location and first.location.rebased(folder, draft.folder)
        draft.amend(embedding=replace(first, location=location).kept_in(draft.folder))
        draft.encoded_shards = [shard for member in members for shard in member.corpus.shards]
    else:
        _log.warning("The members' vectors are from different models. Run `kbkit encode` next")
