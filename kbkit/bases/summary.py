"""What `info` tells of a knowledge base."""

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace

from kbkit.graph.graph import Graph
from kbkit.records import Result
from kbkit.retrieval.outside import Outside
from kbkit.store.ledger import NOBODY
from kbkit.store.manifest import Manifest, Settings, Tally
from kbkit.store.parts import part_path
from kbkit.store.shard import State
from kbkit.store.snapshot import Snapshot


class Accounts(Struct, frozen=True):
    """Where every record went: read = kept + duplicate + empty + filtered + rejected."""

    read: int
    kept: int
    duplicate: int
    empty: int
    filtered: int
    rejected: int
    filtered_by: dict[str, int]


class Info(Result, frozen=True, kw_only=True):
    """A knowledge base, or a union with its members' counts added up."""

    name: str
    kind: str
    documents: int
    """In a graph, each edge is also a document."""
    concepts: int | UnsetType = UNSET
    edges: int | UnsetType = UNSET
    dense: str | None
    """The model that made its vectors, if it has any."""
    shards: int
    duplicates: int
    disagreeing: int
    """Near-duplicates that stay because each says something of its own."""
    renamed: int
    """Documents known as `id~2` and so on, because an earlier one had their id."""
    removed: int
    """Documents that are gone from every result, but on disk until `compact`."""
    bytes: int
    ledger: Accounts
    rejected_files: list[str]
    """JSON Lines files with the source, line and cause of each rejected record."""
    settings: Settings | None
    sources: list[str]
    members: list[str]
    version: str


def summarise(
    name: str,
    version: str,
    manifest: Manifest,
    members: list[str],
    snapshots: list[Snapshot],
    graph: Graph | None = None,
) -> Info:
    kept = sum(each.count(State.VISIBLE) for each in snapshots)
    tally = sum((each.manifest.tally for each in snapshots), Tally())
    hidden = sum(each.count(State.DUPLICATE, State.ELSEWHERE) for each in snapshots)
    duplicates = hidden + tally.repeated
    embeddings = (each.manifest.embedding for each in snapshots)
    models = {embedding.model if embedding else None for embedding in embeddings}
    matches = [each.ledger.matches for each in snapshots]
    filtered = sum(tally.filtered.values())
    return Info(
        name=name,
        kind=manifest.kind,
        documents=kept,
        concepts=graph.concept_count if graph else UNSET,
        edges=graph.edge_count if graph else UNSET,
        dense=models.pop() if len(models) == 1 else None,
        shards=sum(len(each.corpus.shards) for each in snapshots),
        duplicates=duplicates,
        disagreeing=sum(
            int(((m.survivors == NOBODY) & (m.matched != NOBODY)).sum()) for m in matches
        ),
        renamed=sum(len(each.ledger.renames) for each in snapshots),
        removed=sum(each.count(State.REMOVED) for each in snapshots),
        bytes=sum(part.size for each in snapshots for _, part in each.manifest.parts()),
        ledger=Accounts(
            tally.read, kept, duplicates, tally.empty, filtered, tally.rejected, tally.filtered
        ),
        rejected_files=[
            str(part_path(each.folder, part))
            for each in snapshots
            for part in each.manifest.rejected
        ],
        settings=manifest.settings if manifest.kind == "text" else None,
        sources=[source for each in snapshots for source in each.manifest.sources],
        members=members or list(dict.fromkeys(o.name for o in manifest.origins if o.name)),
        version=version,
    )


def with_outside(info: Info, kind: str, sources: list[Outside]) -> Info:
    """Add the members that kbkit does not store. All of their documents count as kept."""
    if not sources:
        return info
    count, ledger = sum(each.count for each in sources), info.ledger
    return replace(
        info,
        kind=kind,
        documents=info.documents + count,
        bytes=info.bytes + sum(each.size for each in sources),
        ledger=replace(ledger, read=ledger.read + count, kept=ledger.kept + count),
        settings=None,
        sources=[*info.sources, *(each.source for each in sources)],
    )
