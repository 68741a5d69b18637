"""Concept vectors by the recipe of Feng et al. (2020), which Decker uses.

Each edge of a concept is read as a sentence, and the vector is the mean of the encoder's vectors
for the tokens that mention the concept in those sentences.
"""

from collections.abc import Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_128_digest

from kbkit.graph.graph import Graph
from kbkit.graph.sentences import sentence
from kbkit.models import DEFAULT_ENCODER
from kbkit.models.cache import OutputCache
from kbkit.models.checkpoint import locate
from kbkit.models.encoder import Encoder, Mention
from kbkit.progress import stage

_SENTENCES = 8  # A hub has thousands of edges, and its heaviest few tell as much.
_CONCEPTS_A_STEP = 512


class ConceptVectors:
    """Computes a vector when it is first asked for, and keeps it in the cache."""

    def __init__(
        self,
        graph: Graph,
        model: str = DEFAULT_ENCODER,
        device: str | None = None,
        *,
        float32: bool = False,
    ) -> None:
        self._graph = graph
        self.encoder = Encoder(locate(model), device, float32=float32)
        self._made_by = "concept", self.encoder.checkpoint.revision, float32
        self._cache = OutputCache()

    def of(self, concepts: Sequence[str]) -> NDArray[np.float32]:
        distinct = list(dict.fromkeys(concepts))
        vectors: dict[str, bytes] = {}
        with stage("Encoding concepts", len(distinct)) as advance:
            for start in range(0, len(distinct), _CONCEPTS_A_STEP):
                vectors |= self._look_up(step := distinct[start : start + _CONCEPTS_A_STEP])
                advance(len(step))
        halved = np.frombuffer(b"".join(map(vectors.__getitem__, concepts)), np.float16)
        return halved.reshape(-1, self.encoder.width).astype(np.float32)

    def _look_up(self, concepts: list[str]) -> dict[str, bytes]:
        mentions = {concept: self.mentions(concept) for concept in concepts}
        keys = {
            concept: xxh3_128_digest(msgspec.msgpack.encode((*self._made_by, found)))
            for concept, found in mentions.items()
        }
        known = self._cache.get(list(keys.values()))
        missing = {key: mentions[concept] for concept, key in keys.items() if key not in known}
        if missing:
            means = self.encoder.mention_means(list(missing.values())).astype(np.float16)
            fresh = {key: mean.tobytes() for key, mean in zip(missing, means, strict=True)}
            self._cache.put(fresh)
            known |= fresh
        return {concept: known[key] for concept, key in keys.items()}

    def mentions(self, concept: str) -> list[Mention]:
        found = []
        for edge in self._graph.heaviest_edges(concept, _SENTENCES):
            text = sentence(edge)
            start = 0 if edge.head == concept else len(text) - 1 - len(concept)
            found.append(Mention(text, start, start + len(concept)))
        return found
