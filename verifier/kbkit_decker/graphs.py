"""The integral graph of section 3.2, for one claim and for a batch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, get_args

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from kbkit_decker.architecture import Architecture, EdgeType

type Pairs = Sequence[tuple[int, int]]


@dataclass(frozen=True, slots=True)
class Outline:
    """How many facts and concepts a claim has, and which are joined. Both count from 0."""

    facts: int = 0
    concepts: int = 0
    links: Pairs = ()
    """Distinct pairs of a head concept and a tail concept."""
    mentions: Pairs = ()
    """Distinct pairs of a concept and a fact that names it."""


class Graphs(NamedTuple):
    """A batch as one graph without padding: all claims, then all facts, then all concepts."""

    edges: Tensor
    """A row of sources and a row of targets."""
    types: Tensor
    owners: Tensor
    """The claim of each fact and concept."""

    def to(self, device: torch.device) -> Graphs:
        return Graphs(*(part.to(device) for part in self))


def join(outlines: Sequence[Outline], architecture: Architecture) -> Graphs:
    claims = np.arange(len(outlines))
    facts, concepts = np.array([(one.facts, one.concepts) for one in outlines], np.int64).T
    counts = np.concatenate([facts, concepts])
    first_fact, first_concept = np.split(len(claims) + counts.cumsum() - counts, 2)
    owners = np.tile(claims, 2).repeat(counts)
    from_claim = np.stack([owners, len(claims) + np.arange(len(owners))])
    mentions = _renumbered([one.mentions for one in outlines], first_concept, first_fact)
    by_type: dict[EdgeType, NDArray[np.int64]] = {
        "concept-fact": _both_ways(mentions),
        "concept-concept": _renumbered([one.links for one in outlines], *[first_concept] * 2),
    }
    if architecture.question_node:
        by_type["question-fact"] = _both_ways(from_claim[:, : facts.sum()])
        by_type["question-concept"] = _both_ways(from_claim[:, facts.sum() :])
    none = from_claim[:, :0]
    kept = [
        none if name in architecture.without_edges else by_type.get(name, none)
        for name in get_args(EdgeType)
    ]
    types = np.arange(len(kept)).repeat([edges.shape[1] for edges in kept])
    parts = (np.concatenate(kept, 1), types if architecture.edge_types else 0 * types, owners)
    return Graphs(*map(torch.from_numpy, parts))


def _renumbered(
    pairs: Sequence[Pairs], first_source: NDArray[np.int64], first_target: NDArray[np.int64]
) -> NDArray[np.int64]:
    local = np.array([pair for some in pairs for pair in some], np.int64).reshape(-1, 2)
    return local.T + np.stack([first_source, first_target]).repeat(list(map(len, pairs)), 1)


def _both_ways(edges: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.concatenate([edges, edges[::-1]], 1)
