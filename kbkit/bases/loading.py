"""`build` and `add`: sources into a knowledge base, be they documents or a graph's edges."""

import dataclasses
import logging
from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import dataclass, field

from msgspec.structs import replace

from kbkit.bases import graphs, layout
from kbkit.bases.deduplication import deduplicate
from kbkit.bases.draft import Draft
from kbkit.bases.drafting import Target, check_shards, drafting, finish
from kbkit.bases.identities import settle_ids
from kbkit.bases.ingest import IngestOptions, ingest
from kbkit.errors import InputError
from kbkit.execution.pool import Executor
from kbkit.sources.pieces import Piece, ReadOptions
from kbkit.sources.reading import Sources, split
from kbkit.store.arrays import Arrays, map_arrays
from kbkit.store.manifest import MOST_SOURCES, Settings, Tally, read_manifest
from kbkit.store.writer import sweep

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Input:
    sources: Sources
    reading: ReadOptions = field(default_factory=ReadOptions)
    skip_bad: bool = False


def _read(draft: Draft, given: Input, executor: Executor, *, indexed: bool = True) -> list[Arrays]:
    """Append the input's documents to the draft as new shards, and give its edges."""
    sources = dict.fromkeys(draft.manifest.sources)

    def noted(pieces: Iterable[Piece]) -> Generator[Piece]:
        for piece in pieces:
            if piece.source and len(sources) < MOST_SOURCES:
                sources[piece.source] = None
            yield piece

    options = IngestOptions(given.reading, draft.manifest.settings.chunk, given.skip_bad, indexed)
    # Closed at once on failure, so that no decompressor or progress bar outlives the error.
    with closing(noted(split(given.sources, given.reading, exclude=draft.folder))) as pieces:
        outputs = ingest(draft.folder, pieces, options, executor)
    appended = draft.manifest.tally.read > 0
    shards = [replace(each.shard, appended=appended) for each in outputs if each.shard]
    edges: list[Arrays] = [map_arrays(draft.folder, each.edges) for each in outputs if each.edges]
    is_graph = draft.manifest.kind == "graph" if appended else bool(edges)
    if shards if is_graph else edges:
        raise InputError(
            f"{draft.folder} cannot hold both documents and a graph's edges. "
            "Build the two apart, and join them with `kbkit union`"
        )
    tally = sum((each.tally for each in outputs), Tally())
    draft.append(shards)
    draft.amend(
        tally=draft.manifest.tally + tally,
        rejected=[*draft.manifest.rejected, *(each.rejected for each in outputs if each.rejected)],
        sources=list(sources),
    )
    if tally.rejected:
        _log.warning("%s malformed records were set aside", f"{tally.rejected:,}")
    return edges


def build(
    target: Target, given: Input, settings: Settings, shards: int | None, dense: str | None
) -> None:
    check_shards(shards)
    with drafting(target, settings) as (draft, executor):
        if dense:  # First, so that a model that cannot be had costs no reading.
            from kbkit.bases.encoding import choose_model

            choose_model(draft, dense)
        if edges := _read(draft, given, executor, indexed=shards is None):
            draft.amend(settings=Settings())
            graphs.write_graph(draft, edges, given.reading.language or "en", shards, executor)
        elif len(draft.corpus):
            settle(draft, shards, executor)
        else:
            tally, sources = draft.manifest.tally, ", ".join(draft.manifest.sources[:3])
            reasons = "".join(f", {count:,} {why}" for why, count in tally.filtered.items())
            raise InputError(
                f"{sources or 'the input'} has nothing to keep. Of {tally.read:,} records: "
                f"{tally.empty:,} empty, {tally.rejected:,} malformed{reasons}"
            )
        finish(draft, executor)


def settle(draft: Draft, shards: int | None, executor: Executor) -> None:
    """Give a draft whose documents are all new its ids, its layout and its masks."""
    if len(draft.corpus):
        settle_ids(draft, 0, replace=False)
    if shards:
        layout.reshard(draft, shards, executor)
    deduplicate(draft, executor)


def add(target: Target, given: Input, *, replace: bool) -> None:
    with drafting(target) as (draft, executor):
        if draft.manifest.kind == "graph":
            changed = _add_edges(draft, given, executor)
        else:
            changed = _add_documents(draft, given, executor, replace=replace)
        if changed:
            finish(draft, executor)
        else:
            _log.info("The input holds nothing new, so %s is unchanged", target.folder)
            sweep(target.folder, read_manifest(target.folder))


def _add_documents(draft: Draft, given: Input, executor: Executor, *, replace: bool) -> bool:
    first_new = len(draft.corpus)
    _read(draft, given, executor)
    if len(draft.corpus) == first_new or not settle_ids(draft, first_new, replace=replace):
        return False
    layout.shed_removed(draft, first_new, executor)
    deduplicate(draft, executor, first_new)
    layout.absorb_small_shards(draft, executor)
    return True


def _add_edges(draft: Draft, given: Input, executor: Executor) -> bool:
    language = graphs.language_of(draft)
    if not given.reading.language:
        reading = dataclasses.replace(given.reading, language=language)
        given = dataclasses.replace(given, reading=reading)
    tables = [draft.graph_arrays, *_read(draft, given, executor)]
    return graphs.write_graph(draft, tables, language, None, executor)
