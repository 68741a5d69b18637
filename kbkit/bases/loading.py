"""`build` and `add`: sources into a knowledge base, be they documents or a graph's edges."""

import dataclasses
import logging
from contextlib import closing
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from kbkit.bases import graphs, layout
from kbkit.bases.deduplication import deduplicate
from kbkit.bases.draft import Draft
from kbkit.bases.drafting import Target, check_shards, drafting, finish, finish_unchanged
from kbkit.bases.identities import Mode, Settled, settle_ids
from kbkit.bases.ingest import IngestOptions, TaskOutput, ingest
from kbkit.bases.inheriting import changes
from kbkit.bases.planning import Input, Plan, Planned
from kbkit.errors import InputError
from kbkit.execution.pool import Executor
from kbkit.store.arrays import Arrays, map_arrays
from kbkit.store.manifest import Settings, Tally
from kbkit.store.shard import Shard, State
from kbkit.store.spans import paired

_log = logging.getLogger(__name__)


def read(
    draft: Draft,
    plan: Plan,
    executor: Executor,
    *,
    chosen: list[Planned] | None = None,
    indexed: bool = True,
    scratch: Path | None = None,
) -> list[TaskOutput]:
    """Append the documents of all the plan's files, or of those chosen to be mirrored."""
    folder = scratch or draft.folder
    options = IngestOptions(draft.manifest.settings.chunk, plan.given.skip_bad, indexed)
    # Closed at once on failure, so that no decompressor or progress bar outlives the error.
    with closing(plan.pieces(chosen)) as pieces:
        outputs = ingest(folder, pieces, options, executor)
    appended = draft.manifest.tally.read > 0
    shards = [replace(each.shard, appended=appended) for each in outputs if each.shard]
    has_edges = any(each.edges for each in outputs)
    if shards if (draft.manifest.kind == "graph" if appended else has_edges) else has_edges:
        raise InputError(
            f"{draft.folder} cannot hold both documents and a graph's edges. "
            "Build the two apart, and join them with `kbkit union`"
        )
    _note_files(draft, outputs)
    for number in plan.read if has_edges else ():
        draft.provenance.files[number].unattributed = True
    tally = sum((each.tally for each in outputs), Tally())
    draft.append([Shard(folder, entry) for entry in shards])
    draft.amend(
        tally=draft.manifest.tally + tally,
        rejected=[*draft.manifest.rejected, *(each.rejected for each in outputs if each.rejected)],
    )
    if tally.rejected:
        _log.warning("%s malformed records were set aside", f"{tally.rejected:,}")
    return outputs


def _note_files(draft: Draft, outputs: list[TaskOutput]) -> None:
    provenance, runs = draft.provenance, [run for each in outputs for run in each.runs]
    rows = np.array([run.rows for run in runs], np.int64)
    ends = paired([run.file for run in runs], len(draft.corpus) + rows.cumsum())
    provenance.spans = provenance.spans.joined(ends - rows, ends)
    for run in runs:
        provenance.files[run.file].has_rejected |= run.has_rejected
        provenance.files[run.file].is_linked |= run.has_versions


def _edges(draft: Draft, outputs: list[TaskOutput]) -> list[Arrays]:
    return [map_arrays(draft.folder, each.edges) for each in outputs if each.edges]


def build(
    target: Target, given: Input, settings: Settings, shards: int | None, dense: str | None
) -> None:
    check_shards(shards)
    with drafting(target, settings) as (draft, executor):
        if dense:  # First, so that a model that cannot be had costs no reading.
            from kbkit.bases.encoding import choose_model

            choose_model(draft, dense)
        plan = Plan(draft, given)
        draft.provenance.options = changes(given.reading)
        if edges := _edges(draft, read(draft, plan, executor, indexed=shards is None)):
            draft.amend(settings=Settings())
            graphs.write_graph(draft, edges, given.reading.language or "en", shards, executor)
        elif len(draft.corpus):
            settle_ids(draft, 0, "add")
            arrange(draft, shards, executor)
        else:
            tally = draft.manifest.tally
            reasons = "".join(f", {count:,} {why}" for why, count in tally.filtered.items())
            raise InputError(
                f"{plan.description} has nothing to keep. Of {tally.read:,} records: "
                f"{tally.empty:,} empty, {tally.rejected:,} malformed{reasons}"
            )
        finish(draft, executor)


def arrange(draft: Draft, shards: int | None, executor: Executor) -> None:
    """Give a draft whose documents are all new its layout and its masks."""
    if shards:
        layout.reshard(draft, shards, executor)
    deduplicate(draft, executor)


def add(target: Target, given: Input, *, replace: bool) -> None:
    with drafting(target) as (draft, executor):
        first_new, spans = len(draft.corpus), draft.provenance.spans
        if draft.manifest.kind == "graph":
            if _add_edges(draft, given, executor):
                finish(draft, executor)
                return
        elif _add_documents(draft, given, executor, "replace" if replace else "add"):
            finish_adding(draft, first_new, executor)
            return
        _log.info("The input holds nothing new, so %s is unchanged", target.folder)
        now = draft.provenance.spans.without(np.arange(first_new, len(draft.corpus)))
        is_news = not all(map(np.array_equal, spans, now, strict=True))
        finish_unchanged(draft, first_new, executor, keep_provenance=is_news)


def _add_documents(draft: Draft, given: Input, executor: Executor, mode: Mode) -> bool:
    first_new, removed = len(draft.corpus), draft.count(State.REMOVED)
    plan = Plan(draft, given)
    outputs = read(draft, plan, executor)
    settled = settle_new(draft, first_new, mode, plan.read)
    is_live = draft.states != State.REMOVED
    if mode == "replace":
        _note_unreplaced(settled, outputs, any_new=bool(is_live[first_new:].any()))
    return bool(is_live[first_new:].any() or np.count_nonzero(~is_live[:first_new]) > removed)


def settle_new(draft: Draft, first_new: int, mode: Mode, read: set[int]) -> Settled:
    if len(draft.corpus) == first_new:
        return Settled(paired([], []))
    settled = settle_ids(draft, first_new, mode, read)
    if draft.provenance.options is None:
        _refuse_another_field(draft, settled, read)
    return settled


def _refuse_another_field(draft: Draft, settled: Settled, read: set[int]) -> None:
    """Format 1 kept no options. If the build was told which field is the text, this shows it."""
    if any("text_field" in draft.provenance.files[number].options for number in read):
        return
    for positions in settled.replaced[:100]:
        old, new = map(draft.corpus.document, positions)
        fields = [name for name in new.meta if name not in old.meta]
        for name in old.meta.keys() - new.meta.keys() if fields else ():
            if old.meta[name] == new.text:
                raise InputError(
                    f"{draft.folder} was built with another field than {name!r} as the text, "
                    f"perhaps {fields[0]!r}. Name it with --text-field"
                )


def _note_unreplaced(settled: Settled, outputs: list[TaskOutput], *, any_new: bool) -> None:
    if names := settled.kept_beside:
        _log.warning(
            "%s documents share an id with one from another source, so they replace nothing and "
            "go by %s%s", f"{len(names):,}", ", ".join(names[:5]), " and so on" * (len(names) > 5),
        )  # fmt: skip
    if any_new and (count := sum(each.without_id for each in outputs)):
        _log.warning(
            "%s records have no id, so they replace nothing. `kbkit sync` also removes what a "
            "source no longer holds", f"{count:,}",
        )  # fmt: skip


def finish_adding(draft: Draft, first_new: int, executor: Executor) -> None:
    layout.shed_removed(draft, first_new, executor)
    deduplicate(draft, executor, first_new)
    layout.absorb_small_shards(draft, executor)
    finish(draft, executor)


def _add_edges(draft: Draft, given: Input, executor: Executor) -> bool:
    language = graphs.language_of(draft)
    if not given.reading.language:
        reading = dataclasses.replace(given.reading, language=language)
        given = dataclasses.replace(given, reading=reading)
    tables = [draft.graph_arrays, *_edges(draft, read(draft, Plan(draft, given), executor))]
    return graphs.write_graph(draft, tables, language, None, executor)
