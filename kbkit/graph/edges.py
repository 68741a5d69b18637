"""Edges in bulk: concepts and relations by number, in sorted order, each edge once."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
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
    def of(cls, edges: Sequence[Edge]) -> "Edges":
        """These edges as they come, neither sorted nor merged."""
        heads, relations, tails, weights = (
            list(map(attrgetter(field), edges)) for field in Edge.__struct_fields__
        )
        concepts, ends = _numbered([heads, tails])
        names, kinds = _numbered([relations])
        return cls(concepts, names, np.array([ends[0], *kinds, ends[1]]), np.array(weights, "f4"))

    def select(self, chosen: slice | NDArray[np.bool_]) -> "Edges":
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
    def from_arrays(cls, arrays: Arrays) -> "Edges":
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


def _numbered(lists: Sequence[Sequence[str]]) -> tuple[list[str], list[NDArray[np.uint32]]]:
    """The distinct names, sorted, and each list as their numbers."""
    names = sorted(set[str]().union(*lists))
    number = dict(zip(names, range(len(names)), strict=True)).__getitem__
    return names, [np.fromiter(map(number, each), np.uint32, len(each)) for each in lists]


def merged(tables: Iterable[Edges]) -> Edges:
    """All edges, sorted. A repeated one keeps its largest weight, so repeating changes nothing."""
    tables = list(tables)
    concepts, ends = _numbered([table.concepts for table in tables])
    relations, kinds = _numbered([table.relations for table in tables])
    triples = np.concatenate(
        [
            [end[table.triples[0]], kind[table.triples[1]], end[table.triples[2]]]
            for table, end, kind in zip(tables, ends, kinds, strict=True)
        ],
        axis=1,
    )
    weights = np.concatenate([table.weights for table in tables])
    if not len(weights):
        return Edges([], [], triples, weights)
    sizes = len(concepts), len(relations), len(concepts)
    keys = np.ravel_multi_index(tuple(triples), sizes)
    order = keys.argsort()
    firsts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    triples = np.ascontiguousarray(triples[:, order[firsts]])
    return Edges(concepts, relations, triples, np.maximum.reduceat(weights[order], firsts))
