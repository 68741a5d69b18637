"""Edges in bulk: concepts and relations by number, in sorted order, each edge once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, pairwise
from operator import attrgetter

import msgspec
import numpy as np
from numpy.typing import NDArray

from kbkit.records import Edge
from kbkit.store.arrays import Array, Arrays, as_array


@dataclass(frozen=True, slots=True)
class Edges:
    concepts: list[str]
    relations: list[str]
    triples: NDArray[np.uint32]
    """Three rows: heads, relations and tails."""
    weights: NDArray[np.float32]

    def __len__(self) -> int:
        return len(self.weights)

    def __iter__(self) -> Iterator[Edge]:
        concepts, relations = self.concepts, self.relations
        weights = map(shortest, self.weights.tolist())
        for head, relation, tail, weight in zip(*self.triples.tolist(), weights, strict=True):
            yield Edge(concepts[head], relations[relation], concepts[tail], weight)

    @classmethod
    def of(cls, edges: Sequence[Edge]) -> Edges:
        """These edges as they come, neither sorted nor merged."""
        heads, relations, tails, weights = (
            list(map(attrgetter(field), edges)) for field in Edge.__struct_fields__
        )
        ends, kinds = _Numbering(), _Numbering()
        triples = np.array([ends.numbers(heads), kinds.numbers(relations), ends.numbers(tails)])
        return cls(list(ends.known), list(kinds.known), triples, np.array(weights, np.float32))

    def select(self, chosen: slice | NDArray[np.bool_]) -> Edges:
        """Some of the edges, with only the names that they use."""
        triples = self.triples[:, chosen]
        concepts, ends = np.unique(triples[::2], return_inverse=True)
        relations, kinds = np.unique(triples[1], return_inverse=True)
        return Edges(
            [self.concepts[number] for number in concepts.tolist()],
            [self.relations[number] for number in relations.tolist()],
            np.array([ends[0], kinds, ends[1]], np.uint32),
            self.weights[chosen],
        )

    def arrays(self) -> dict[str, Array]:
        names = [name.encode() for name in self.concepts]
        return {
            "names": np.frombuffer(b"".join(names), np.uint8),
            "name_starts": np.cumsum([0, *map(len, names)], dtype=np.int64),
            "relations": as_array(self.relations),
            "triples": self.triples,
            "weights": self.weights,
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Edges:
        names = arrays["names"].tobytes()
        return cls(
            [names[start:end].decode() for start, end in pairwise(arrays["name_starts"].tolist())],
            msgspec.json.decode(arrays["relations"].data),
            arrays["triples"],
            arrays["weights"],
        )


def shortest(weight: float) -> float:
    """A weight without the stray digits of single precision."""
    return weight if weight.is_integer() else float(f"{weight:.7g}")


class _Numbering:
    """Names numbered in the order in which they are met."""

    def __init__(self) -> None:
        self.known: dict[str, int] = defaultdict(count().__next__)

    def numbers(self, names: list[str]) -> NDArray[np.uint32]:
        return np.fromiter(map(self.known.__getitem__, names), np.uint32, len(names))

    def in_order(self) -> tuple[list[str], NDArray[np.uint32]]:
        """The names sorted, and each number's place among them."""
        names = sorted(self.known)
        return names, self.numbers(names).argsort().astype(np.uint32)


def merged(tables: Sequence[Arrays]) -> Edges:
    """All edges, sorted. A repeated one keeps its largest weight, so repeating changes nothing."""
    ends, kinds, found = _Numbering(), _Numbering(), []
    for table in map(Edges.from_arrays, tables):
        end, kind = ends.numbers(table.concepts), kinds.numbers(table.relations)
        found.append([end[table.triples[0]], kind[table.triples[1]], end[table.triples[2]]])
    (concepts, end), (relations, kind) = ends.in_order(), kinds.in_order()
    triples = np.concatenate(found, axis=1)
    triples[::2], triples[1] = end[triples[::2]], kind[triples[1]]
    weights = np.concatenate([table["weights"] for table in tables])
    if not len(weights):
        return Edges([], [], triples, weights)
    sizes = len(concepts), len(relations), len(concepts)
    keys = np.ravel_multi_index(tuple(triples), sizes)
    order = keys.argsort()
    firsts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    triples = np.ascontiguousarray(triples[:, order[firsts]])
    return Edges(concepts, relations, triples, np.maximum.reduceat(weights[order], firsts))
