"""A graph's adjacency as flat arrays, and the kernels that walk it."""

import numpy as np

from kbkit.execution.kernels import kernel
from kbkit.graph.edges import Edges
from kbkit.store.arrays import Array


def adjacency(edges: Edges) -> dict[str, Array]:
    """By concept, from merged edges: its own edges, its distinct neighbours, and edges into it."""
    heads, _, tails = edges.triples.astype(np.uint64)
    shift, concepts = np.uint64(32), np.arange(len(edges.concepts) + 1, dtype=np.uint64)
    pairs = np.sort(np.concatenate([heads << shift | tails, tails << shift | heads]))
    pairs = pairs[
        (np.diff(pairs, prepend=np.uint64(0)) > 0) & (pairs >> shift != pairs.astype("u4"))
    ]
    incoming = np.sort(tails << shift | np.arange(len(edges), dtype=np.uint64))
    return {
        "edge_starts": heads.searchsorted(concepts).astype(np.uint32),
        "neighbour_starts": pairs.searchsorted(concepts << shift).astype(np.uint32),
        "neighbours": pairs.astype(np.uint32),
        "incoming_starts": incoming.searchsorted(concepts << shift).astype(np.uint32),
        "incoming": incoming.astype(np.uint32),
    }


@kernel
def find_bridges(
    linked: Array, starts: Array, neighbours: Array, marks: Array
) -> tuple[Array, Array]:
    """The common neighbours of two or more linked concepts, and the relevance of each.

    A link from a concept with few neighbours says more than one from a hub, and so does a bridge
    with few. `marks` is zero before and after. In between, its top bit says "met twice", above a
    fixed-point sum.
    """
    twice, size = np.uint32(1 << 31), 0
    for concept in linked:
        size += starts[concept + 1] - starts[concept]
        marks[concept] = twice
    bridges, count = np.empty(size, np.int64), 0
    for concept in linked:
        around = neighbours[starts[concept] : starts[concept + 1]]
        share = np.uint32(65536 / np.log2(2 + len(around)))
        for neighbour in around:
            mark = marks[neighbour]
            if 0 < mark < twice:
                bridges[count] = neighbour
                count += 1
                mark |= twice
            marks[neighbour] = mark + share
    scores = np.empty(count)
    for index, bridge in enumerate(bridges[:count]):
        degree = starts[bridge + 1] - starts[bridge]
        scores[index] = (marks[bridge] - twice) / np.sqrt(np.log2(degree))
    for concept in linked:
        marks[concept] = 0
        for neighbour in neighbours[starts[concept] : starts[concept + 1]]:
            marks[neighbour] = 0
    return bridges[:count], scores


@kernel
def edges_among(
    nodes: Array, starts: Array, tails: Array, marks: Array
) -> tuple[Array, Array, Array]:
    """The edges between nodes: each one's head's place in `nodes`, its number, and its tail's."""
    size = 0
    for place, node in enumerate(nodes):
        size += starts[node + 1] - starts[node]
        marks[node] = place + 1
    found, count = np.empty((size, 3), np.uint32), 0
    for place, node in enumerate(nodes):
        for edge in range(starts[node], starts[node + 1]):
            if marks[tails[edge]]:
                found[count, 0], found[count, 1] = place, edge
                found[count, 2] = marks[tails[edge]] - 1
                count += 1
    for node in nodes:
        marks[node] = 0
    return found[:count, 0], found[:count, 1], found[:count, 2]
