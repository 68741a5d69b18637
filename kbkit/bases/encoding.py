"""Giving each shard its vectors. A text that has one anywhere at hand is not encoded again."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import msgspec
import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from xxhash import xxh3_128

from kbkit.bases.draft import Draft
from kbkit.duplicates.groups import first_equals
from kbkit.execution.pool import Executor
from kbkit.models import DEFAULT_ENCODER
from kbkit.models.checkpoint import locate
from kbkit.models.encoder import Encoder
from kbkit.progress import stage
from kbkit.retrieval.dense import are_alike, embedding_of, encoder_for
from kbkit.store.arrays import map_arrays, write_arrays
from kbkit.store.corpus import Corpus, Positions
from kbkit.store.manifest import Embedding, Part
from kbkit.store.shard import Shard
from kbkit.store.vectors import Halves, write_vectors
from kbkit.store.writer import once

ROWS_A_TASK = 1024
"""What an interruption can lose."""


class _Encoded(Struct, frozen=True):
    part: Part

    def parts(self) -> list[Part]:
        return [self.part]


@dataclass(frozen=True, slots=True)
class _Task:
    folder: Path
    embedding: Embedding
    shard: Shard
    rows: Positions


def _encode(task: _Task) -> _Encoded:
    def work() -> _Encoded:
        documents = task.shard.blocks.documents(task.rows.tolist())
        texts = [f"{each.title} {each.text}".strip() for each in documents]
        halves = encoder_for(task.embedding).documents(texts).astype(np.float16)
        return _Encoded(write_arrays(task.folder, "encoded", {"vectors": halves}))

    key = xxh3_128(msgspec.msgpack.encode(task.embedding.model))
    key.update(np.round(task.embedding.probe, 1).tobytes())
    key.update(task.shard.arrays["digests"][task.rows].tobytes())
    return once(task.folder, key.hexdigest(), _Encoded, work)


def supply_vectors(draft: Draft, executor: Executor) -> None:
    """Index those of the draft's shards that have no vectors."""
    embedding = draft.manifest.embedding
    pending = [shard for shard in draft.corpus.shards if not shard.vectors]
    if embedding is None or not pending:
        return
    encoded_shards = [shard for shard in draft.encoded_shards if shard.vectors]
    corpus = Corpus([*encoded_shards, *pending])
    first_pending = corpus.starts[len(encoded_shards)]
    sources = first_equals(np.concatenate([shard.arrays["digests"] for shard in corpus.shards]))
    unseen = np.flatnonzero(sources == np.arange(len(corpus)))
    unseen = unseen[unseen >= first_pending]

    def tasks() -> Iterator[_Task]:
        found = embedding.found_from(draft.folder)
        for shard, rows in corpus.locate(unseen):
            for start in range(0, len(rows), ROWS_A_TASK):
                yield _Task(draft.folder.absolute(), found, shard, rows[start:][:ROWS_A_TASK])

    @lru_cache(maxsize=2)
    def vectors_of(shard: Shard) -> Halves:
        index = finished.get(shard, shard).vectors
        assert index
        return index.vectors()

    finished: dict[Shard, Shard] = {}
    encoded = executor.for_models().run(_encode, tasks())
    with stage("Encoding", len(unseen)) as advance:
        for shard, span in list(corpus)[len(encoded_shards) :]:
            wanted, places = np.unique(sources[span], return_inverse=True)
            earlier = wanted[wanted < span.start]
            found = [vectors_of(other)[rows] for other, rows in corpus.locate(earlier)]
            while sum(map(len, found)) < len(wanted):
                found.append(np.array(map_arrays(draft.folder, next(encoded).part)["vectors"]))
                advance(len(found[-1]))
            part = write_vectors(draft.folder, np.concatenate(found)[places])
            entry = replace(shard.entry, parts={**shard.entry.parts, "vectors": part})
            finished[shard] = Shard(draft.folder, entry)
    draft.set_shards([finished.get(shard, shard) for shard in draft.corpus.shards])


def choose_model(draft: Draft, model: str | None) -> None:
    """Set the model: by default the draft's own, if any. Another model's vectors are dropped."""
    present = draft.manifest.embedding
    model = model or (present.found_from(draft.folder).model if present else DEFAULT_ENCODER)
    chosen = embedding_of(Encoder(locate(model)))
    draft.amend(embedding=chosen.kept_in(draft.folder))
    if present and are_alike(present, chosen):
        return
    draft.encoded_shards = []
    entries = [
        replace(entry, parts={role: p for role, p in entry.parts.items() if role != "vectors"})
        for entry in draft.manifest.shards
    ]
    draft.set_shards(entries)
