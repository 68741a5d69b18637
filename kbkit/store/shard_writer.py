"""Documents to a shard's files, a segment at a time."""

from bisect import bisect_left
from collections import defaultdict
from enum import IntEnum
from itertools import chain
from pathlib import Path
from unicodedata import normalize

import msgspec
import numpy as np
from xxhash import xxh3_64_intdigest

from kbkit.execution.pool import meanwhile
from kbkit.records import Document
from kbkit.store.arrays import Array, write_arrays
from kbkit.store.blocks import BlockWriter, Packed
from kbkit.store.facets import FacetWriter
from kbkit.store.ids import canonical, whole_id
from kbkit.store.manifest import ShardEntry
from kbkit.store.postings import SEGMENT_ROWS, invert
from kbkit.store.sketches import digests, shingles, sketches
from kbkit.text.keys import keys_of
from kbkit.text.lexicon import Tokens, tokenise

_SEGMENT_CHARACTERS = 36 << 20
_BATCH_ROWS = 512  # So few documents are still in the cache when they are packed and freed.
_SHARED_META_BYTES = 512  # A smaller meta compresses to nothing when a block repeats it.


class Action(IntEnum):
    """What a row asks of earlier documents with its id."""

    CONTINUE = 0
    """Nothing: it is a further passage of the row before."""
    ADD = 1
    REPLACE = 2
    DELETE = 3


class ShardWriter:
    """Without `indexed` a shard can only be copied, and without `sketched` not deduplicated."""

    def __init__(self, folder: Path, *, indexed: bool = True, sketched: bool = True) -> None:
        self._folder = folder
        self._indexed, self._sketched = indexed, sketched
        self._blocks = BlockWriter(folder, fast=not indexed)
        self._facets = FacetWriter()
        self._arrays: dict[str, Array] = {}
        self._columns: dict[str, list[Array]] = defaultdict(list)
        self._segment_rows = [0]
        self._actions = bytearray()
        self._waiting: list[Document] = []
        self._passages: list[int] = []
        self._meta_holders: dict[int, int] = {}
        """For a row that leaves out its meta, the earlier one that has it."""
        self._packed, self._characters = Packed(), 0

    def add(self, document: Document, action: Action = Action.ADD) -> None:
        self._waiting.append(document)
        self._actions.append(action)
        self._characters += len(document.text) + len(document.title)
        rows = len(self._actions) - self._segment_rows[-1]
        if self._characters >= _SEGMENT_CHARACTERS or rows == SEGMENT_ROWS:
            self._write_segment()
        elif len(self._waiting) == _BATCH_ROWS:
            self._pack()

    def add_passages(self, passages: list[Document], action: Action = Action.ADD) -> None:
        """Add the passages of one document, which all have the same meta."""
        first = len(self._actions)
        self._passages += range(first, first + len(passages))
        self.add(passages[0], action)
        shared = len(msgspec.json.encode(passages[0].meta)) > _SHARED_META_BYTES
        for row, each in enumerate(passages[1:], first + 1):
            if shared:
                self._meta_holders[row] = first
            self.add(Document(each.id, each.title, each.text) if shared else each, Action.CONTINUE)

    @property
    def rows(self) -> int:
        return len(self._actions)

    def _pack(self) -> None:
        documents, self._waiting = self._waiting, []
        _, titles, texts, metas = self._packed.add(documents)
        self._columns["digests"].append(digests(titles, texts))
        meta_keys = [xxh3_64_intdigest(meta) if meta else 0 for meta in metas]
        self._columns["meta_keys"].append(np.array(meta_keys, np.uint64))
        ids = [document.id for document in documents]
        first = len(self._actions) - len(ids)
        passages = self._passages
        for row in passages[bisect_left(passages, first) : bisect_left(passages, self.rows)]:
            ids[row - first] = whole_id(ids[row - first])
        if not "".join(ids).isascii():
            ids = list(map(canonical, ids))
            forms = [(id, other) for id in ids if (other := normalize("NFD", id)) != id]
            pairs = keys_of(chain.from_iterable(forms)).reshape(-1, 2)
            self._columns["decomposed_keys"].append(pairs)
        self._columns["id_keys"].append(keys_of(ids))
        if self._indexed:
            self._facets.add([document.meta for document in documents])

    def _write_segment(self) -> None:
        self._pack()
        packed, self._packed, self._characters = self._packed, Packed(), 0
        self._columns["sizes"].append(packed.sizes())
        utf8, spans = packed.utf8, packed.title_and_text_spans()
        with meanwhile(lambda: self._blocks.add(packed)):
            if self._indexed:
                self._index(tokenise(utf8, spans))
        self._segment_rows.append(len(self._actions))

    def _index(self, tokens: Tokens) -> None:
        if self._sketched:
            self._columns["sketches"].append(sketches(shingles(tokens, slice(1, None, 2))))
        for name, array in invert(tokens)._asdict().items():
            self._arrays[f"{len(self._segment_rows) - 1}/{name}"] = array

    def finish(self) -> ShardEntry | None:
        """The finished shard, or `None` if it was given no documents."""
        if len(self._actions) > self._segment_rows[-1]:
            self._write_segment()
        if not self._actions:
            return None
        documents, arrays = self._blocks.finish()
        arrays |= {name: np.concatenate(column) for name, column in self._columns.items()}
        if self._passages:
            arrays["passages"] = np.zeros(self.rows, np.uint8)
            arrays["passages"][self._passages] = 1
        if self._meta_holders:
            arrays["meta_rows"] = np.arange(self.rows, dtype=np.uint32)
            arrays["meta_rows"][list(self._meta_holders)] = list(self._meta_holders.values())
            arrays["meta_keys"] = arrays["meta_keys"][arrays["meta_rows"]]
        if not arrays["meta_keys"].any():
            del arrays["meta_keys"]
        order = arrays["id_keys"].argsort()
        arrays |= {
            "id_keys": arrays["id_keys"][order],
            "id_rows": order.astype(np.uint32),
            "actions": np.frombuffer(self._actions, np.uint8),
            "segment_rows": np.array(self._segment_rows, np.int64),
        }
        if self._indexed:
            arrays |= self._facets.finish() | self._arrays
            if self._meta_holders and arrays["days"].size:
                arrays["days"] = arrays["days"][:, arrays["meta_rows"]]
        parts = {"documents": documents, "arrays": write_arrays(self._folder, "arrays", arrays)}
        return ShardEntry(len(self._actions), parts)
