"""Changes that read no source: `remove`, `shard`, `compact`, `dedup` and `encode`."""

import logging
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from kbkit.bases import graphs, layout
from kbkit.bases.comparisons import compare, forget_comparisons, renew_comparisons
from kbkit.bases.deduplication import deduplicate
from kbkit.bases.draft import Draft
from kbkit.bases.drafting import Target, check_shards, drafting, finish, open_draft
from kbkit.bases.opening import KnowledgeBase
from kbkit.errors import NotFoundError, OptionError, StoreError
from kbkit.execution.pool import Executor
from kbkit.store.ids import canonical
from kbkit.store.manifest import Dedup, Settings

_log = logging.getLogger(__name__)


def remove(target: Target, ids: list[str], *, missing_ok: bool = False) -> None:
    with drafting(target) as (draft, executor):
        found = draft.find(ids)
        unknown = [name for name, positions in found.items() if not positions]
        if unknown and not missing_ok:
            more = f" and {len(unknown) - 5:,} more" if len(unknown) > 5 else ""
            raise NotFoundError(
                f"{target.folder} has no document with the id "
                f"{', '.join(map(repr, unknown[:5]))}{more}. Nothing was removed. "
                "--missing-ok passes over such ids"
            )
        positions = sorted({position for each in found.values() for position in each})
        if not positions:
            return
        if draft.manifest.kind == "graph":
            kept = graphs.without(draft, positions)
            graphs.write_graph(draft, [kept], graphs.language_of(draft), None, executor)
        else:
            names = {canonical(id) for id, found_at in found.items() if found_at}
            rows = np.union1d(positions, _versions(draft, names)).astype(np.int64)
            draft.unmirror(rows)
            draft.remove(rows, "removed")
            _note_namesakes(draft, names)
            deduplicate(draft, executor, len(draft.corpus))
        finish(draft, executor)


def _versions(draft: Draft, names: set[str]) -> list[int]:
    """What `add` kept beside these documents, as later versions from the same source."""
    return [position for position, name in draft.ledger.versions.items() if name in names]


def _note_namesakes(draft: Draft, names: set[str]) -> None:
    renames = draft.ledger.renames.values()
    if others := sorted({name for name in renames if name.rpartition("~")[0] in names}):
        _log.warning(
            "Other documents came with the same id, and stay: %s%s",
            ", ".join(others[:20]), " and more" * (len(others) > 20),
        )  # fmt: skip


def shard(target: Target, shards: int) -> None:
    check_shards(shards)
    with drafting(target) as (draft, executor):
        layout.reshard(draft, shards, executor)
        finish(draft, executor)


def compact(target: Target) -> None:
    with drafting(target) as (draft, executor):
        layout.compact(draft, executor)
        finish(draft, executor)


def encode(target: Target, model: str | None) -> None:
    from kbkit.bases.encoding import choose_model

    with drafting(target) as (draft, executor):
        choose_model(draft, model)
        finish(draft, executor)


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
        others = [] if against is None else against.stored("be compared with")
        for each in (draft, *(other for _, other in others)):
            if each.manifest.kind == "graph":
                raise StoreError(
                    f"{each.folder} is a graph, whose repeated edges merge by themselves"
                )
        draft.amend(settings=choice.settings([draft.manifest.settings]))
        if choice.mode == "none":
            forget_comparisons(draft)
        for name, other in others:
            if other.folder.resolve() == target.folder.resolve():
                raise OptionError(f"{target.folder} cannot be deduplicated against itself")
            compare(draft, other, name, executor)
        renew_comparisons(draft, executor, thorough=True)
        deduplicate(draft, executor)
        return draft

    if against is not None and choice.mode == "none":
        raise OptionError("the mode none hides nothing, so it does not go with --against")
    if dry_run:
        with closing(target.executor()) as pool:
            return decide(open_draft(target.folder), pool)
    with drafting(target) as (draft, executor):
        finish(decide(draft, executor), executor)
        return open_draft(target.folder)
