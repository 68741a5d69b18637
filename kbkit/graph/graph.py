"""A graph in memory-mapped arrays, and the subgraph that a text calls up."""

import threading
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from kbkit.errors import NotFoundError, OptionError
from kbkit.execution.kernels import kernel
from kbkit.graph.adjacency import adjacency, edges_among, find_bridges
from kbkit.graph.edges import Edges, shortest
from kbkit.graph.linking import link, link_index
from kbkit.records import Edge, Result
from kbkit.store.arrays import Array, Arrays, as_array
from kbkit.store.shard import frozen

if TYPE_CHECKING:
    from networkx import MultiDiGraph

NODE_CAP = 200


class Subgraph(Result, frozen=True):
    linked: list[str]
    """The concepts that the text names, in order of mention."""
    concepts: list[str]
    """The linked concepts, then the bridges between them, best first."""
    edges: list[tuple[str, str, str]]
    """Every head, relation and tail among the concepts."""
    weights: list[float]

    def to_networkx(self) -> MultiDiGraph[str]:
        """Nodes have `linked`. Edges have `relation`, which is also their key, and `weight`."""
        from networkx import MultiDiGraph

        graph: MultiDiGraph[str] = MultiDiGraph()
        linked = set(self.linked)
        graph.add_nodes_from((name, {"linked": name in linked}) for name in self.concepts)
        for (head, relation, tail), weight in zip(self.edges, self.weights, strict=True):
            graph.add_edge(head, tail, relation, relation=relation, weight=shortest(weight))
        return graph


class Reach(NamedTuple):
    """The shares of texts that name a concept, and that name two within two steps of each other."""

    linked: float
    connected: float


def graph_arrays(edges: Edges, spellings: NDArray[np.uint64], language: str) -> dict[str, Array]:
    """All that a `Graph` needs, from merged edges and their concepts' spellings."""
    adjacent = adjacency(edges)
    links = link_index(spellings, np.diff(adjacent["neighbour_starts"]).astype(np.int64))
    return {**edges.arrays(), **links, "language": as_array(language), **adjacent}


class Graph:
    def __init__(self, arrays: Arrays) -> None:
        self.arrays = {name: frozen(array) for name, array in arrays.items()}
        self.concept_count = len(arrays["name_starts"]) - 1
        self.edge_count = len(arrays["weights"])
        self.language: str = msgspec.json.decode(arrays["language"].data)
        self._local = threading.local()

    @cached_property
    def _relations(self) -> NDArray[np.object_]:
        return np.array(msgspec.json.decode(self.arrays["relations"].data), object)

    def _names(self, concepts: Sequence[int] | Array) -> list[str]:
        numbers = np.asarray(concepts, np.int64)
        joined = _joined_names(self.arrays["names"], self.arrays["name_starts"], numbers)
        return joined.tobytes().decode().split(" ")[:-1]

    def link(self, text: str) -> list[str]:
        """The concepts that a text names, in order of mention."""
        return self._names(link(text, self.arrays, self.language))

    def subgraph(self, text: str, cap: int = NODE_CAP) -> Subgraph:
        """The text's concepts and their best bridges, `cap` at most, with all edges among them."""
        if cap < 1:
            raise OptionError(f"the node cap must be at least 1, not {cap}")
        arrays = self.arrays
        linked = np.array(link(text, arrays, self.language)[:cap], np.int64)
        if not hasattr(self._local, "marks"):
            self._local.marks = np.zeros(self.concept_count, np.uint32)
        marks = self._local.marks
        bridges, scores = find_bridges(
            linked, arrays["neighbour_starts"], arrays["neighbours"], marks
        )
        nodes = np.concatenate(
            [linked, bridges[np.lexsort((bridges, -scores))[: cap - len(linked)]]]
        )
        heads, edges, tails = edges_among(nodes, arrays["edge_starts"], arrays["triples"][2], marks)
        concepts = self._names(nodes)
        names = np.array(concepts, object)
        columns = names[heads], self._relations[arrays["triples"][1][edges]], names[tails]
        return Subgraph(
            concepts[: len(linked)],
            concepts,
            list(zip(*(column.tolist() for column in columns), strict=True)),
            arrays["weights"][edges].tolist(),
        )

    def reach(self, texts: Sequence[str]) -> Reach:
        linked = connected = 0
        for found in map(self.subgraph, texts):
            linked += bool(found.linked)
            connected += any(head != tail for head, _, tail in found.edges)
        return Reach(linked / max(1, len(texts)), connected / max(1, len(texts)))

    def heaviest_edges(self, concept: str, most: int) -> list[Edge]:
        """Edges that start or end at a concept."""
        arrays = self.arrays
        at = bisect_left(range(self.concept_count), concept, key=lambda n: self._names([n])[0])
        if at == self.concept_count or self._names([at]) != [concept]:
            raise NotFoundError(f"the graph has no concept {concept!r}")
        incoming = arrays["incoming"][slice(*arrays["incoming_starts"][at : at + 2])]
        edges = np.append(np.arange(*arrays["edge_starts"][at : at + 2]), incoming).astype(np.int64)
        edges = edges[np.argsort(-arrays["weights"][edges], kind="stable")[:most]]
        heads, relations, tails = arrays["triples"][:, edges]
        weights = map(shortest, arrays["weights"][edges].tolist())
        names = self._names(heads), self._relations[relations], self._names(tails)
        return list(map(Edge, *names, weights, strict=True))


@kernel
def _joined_names(names: Array, starts: Array, concepts: Array) -> NDArray[np.uint8]:
    """The concepts' names, each followed by a space, which no name holds."""
    size = 0
    for concept in concepts:
        size += starts[concept + 1] - starts[concept] + 1
    joined, at = np.full(size, 32, np.uint8), 0
    for concept in concepts:
        for byte in names[starts[concept] : starts[concept + 1]]:
            joined[at] = byte
            at += 1
        at += 1
    return joined
