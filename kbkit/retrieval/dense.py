"""Nearest vectors, over any number of shards."""

import numpy as np
from numpy.typing import NDArray

from kbkit.errors import ModelError
from kbkit.models.checkpoint import locate
from kbkit.models.encoder import Encoder
from kbkit.retrieval.ranking import Ranking
from kbkit.retrieval.scope import Scope
from kbkit.store.manifest import Embedding

_PROBE = "Whales are mammals, and they breathe air."


def embedding_of(encoder: Encoder) -> Embedding:
    """A model's name, and the start of one vector by which to know the model again."""
    folder = encoder.checkpoint.folder
    name = str(folder.absolute()) if folder.name != encoder.checkpoint.revision else None
    probe = encoder.documents([_PROBE])[0, :32].tolist()
    return Embedding(name or encoder.checkpoint.name, [round(value, 4) for value in probe])


def are_alike(one: Embedding, other: Embedding) -> bool:
    return len(one.probe) == len(other.probe) and bool(
        np.linalg.norm(np.subtract(one.probe, other.probe)) < 0.1 * np.linalg.norm(one.probe)
    )


def encoder_for(embedding: Embedding, device: str | None = None) -> Encoder:
    encoder = Encoder(locate(embedding.model), device)
    if not are_alike(embedding, embedding_of(encoder)):
        raise ModelError(
            f"{embedding.model} has changed since it made these vectors. Make them again with "
            f"`kbkit encode KB --model {embedding.model}`"
        )
    return encoder


def nearest(
    queries: NDArray[np.float32], k: int, scope: Scope, cutoffs: NDArray[np.int32]
) -> list[Ranking]:
    scores = np.zeros((len(queries), 0), np.float32)
    positions = np.zeros((len(queries), 0), np.int64)
    for number, (shard, span) in enumerate(scope.corpus):
        assert shard.vectors  # A knowledge base has vectors for all of its shards or for none.
        width = min(k, shard.entry.rows)
        found, rows = np.empty((len(queries), width), "f4"), np.empty((len(queries), width), "i8")
        for cutoff in np.unique(cutoffs).tolist():
            asked, allowed = cutoffs == cutoff, scope.allowed(number, cutoff)
            found[asked], rows[asked] = shard.vectors.search(queries[asked], k, allowed)
        scores = np.hstack([scores, np.where(rows < 0, -np.inf, found)])
        positions = np.hstack([positions, rows + span.start])
        best = np.lexsort((positions, -scores))[:, :k]
        scores = np.take_along_axis(scores, best, 1)
        positions = np.take_along_axis(positions, best, 1)
    return [
        Ranking(where[real].tolist(), score[real].tolist())
        for where, score, real in zip(positions, scores, scores > -np.inf, strict=True)
    ]
