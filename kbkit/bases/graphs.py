"""Writing a graph: its arrays, and its edges as sentences in ordinary shards.

The shards keep the edges in LMDB and index them, so a graph is searched, exported, checked and
united by the same code as a text.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_128

from kbkit.bases.draft import Draft
from kbkit.bases.ingest import TaskOutput
from kbkit.execution.pool import Executor, LocalPool
from kbkit.graph.edges import Edges, merged
from kbkit.graph.graph import Graph, graph_arrays
from kbkit.graph.linking import spellings
from kbkit.graph.sentences import as_document
from kbkit.progress import stage
from kbkit.store.arrays import Arrays, write_arrays
from kbkit.store.manifest import Tally
from kbkit.store.shard_writer import ShardWriter
from kbkit.store.snapshot import Snapshot
from kbkit.store.writer import once

_EDGES_A_SHARD = 1 << 17
_CONCEPTS_A_TASK = 1 << 16


@dataclass(frozen=True, slots=True)
class _Sentences:
    folder: Path
    edges: Edges


def _write_sentences(task: _Sentences) -> TaskOutput:
    def write() -> TaskOutput:
        writer = ShardWriter(task.folder, sketched=False)
        for edge in task.edges:
            writer.add(as_document(edge))
        return TaskOutput(writer.finish())

    key = xxh3_128(msgspec.msgpack.encode([task.edges.concepts, task.edges.relations]))
    key.update(task.edges.triples.tobytes() + task.edges.weights.tobytes())
    return once(task.folder, key.hexdigest(), TaskOutput, write)


def _spell(task: tuple[list[str], str]) -> NDArray[np.uint64]:
    return spellings(*task)


def _indexed(edges: Edges, language: str, executor: Executor) -> Graph:
    starts = range(0, len(edges.concepts) or 1, _CONCEPTS_A_TASK)
    tasks = ((edges.concepts[start : start + _CONCEPTS_A_TASK], language) for start in starts)
    return Graph(graph_arrays(edges, np.hstack(list(executor.run(_spell, tasks))), language))


def write_graph(
    draft: Draft, tables: Sequence[Arrays], language: str, shards: int | None, executor: Executor
) -> bool:
    """Make these edges, merged, the whole content of the draft. False if it already has them."""
    edges = merged(tables)
    if draft.graph_arrays and not shards:
        stored = draft.graph_arrays
        if all(np.array_equal(array, stored[name]) for name, array in edges.arrays().items()):
            return False
    draft.amend(tally=draft.manifest.tally + Tally(repeated=edges_in(tables) - len(edges)))
    count = min(len(edges), shards or -(-len(edges) // _EDGES_A_SHARD))
    cuts = np.linspace(0, len(edges), count + 1).astype(int).tolist()
    if len(edges) <= _EDGES_A_SHARD:  # Done before a worker would have started.
        executor = LocalPool(workers=1)

    def tasks() -> Iterator[_Sentences]:
        for start, end in pairwise(cuts):
            yield _Sentences(draft.folder.absolute(), edges.select(slice(start, end)))

    draft.rearrange([], np.arange(len(draft.corpus)))
    with stage("Indexing edges", count) as advance:
        for output in executor.run(_write_sentences, tasks()):
            draft.append([output.shard] if output.shard else [])
            advance(1)
    with stage("Indexing concepts"):
        arrays = _indexed(edges, language, executor).arrays
    draft.amend(kind="graph", graph=write_arrays(draft.folder, "graph", arrays))
    return True


def without(draft: Draft, positions: Sequence[int]) -> Arrays:
    """The draft's edges less those at these positions, which count as removed."""
    kept = np.ones(len(draft.corpus), bool)
    kept[list(positions)] = False
    draft.amend(tally=draft.manifest.tally + Tally(filtered={"removed": len(positions)}))
    return Edges.from_arrays(draft.graph_arrays).select(kept).arrays()


def edges_in(tables: Sequence[Arrays]) -> int:
    return sum(len(table["weights"]) for table in tables)


def language_of(snapshot: Snapshot) -> str:
    return Graph(snapshot.graph_arrays).language


def united(graphs: Sequence[Snapshot]) -> Graph:
    """Several graphs as one, in memory."""
    edges = merged([each.graph_arrays for each in graphs])
    return _indexed(edges, language_of(graphs[0]), LocalPool(workers=1))
