"""Documents in LMDB, compressed in small blocks so that reading one costs little.

A block is the byte length of each of its documents' four fields, then the fields. A dictionary
trained on the shard makes up for the blocks' small size. LMDB rounds a large value up to whole
pages, so one value holds many blocks. Passages that share a large meta store it once.
"""

import errno
import os
import threading
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from operator import attrgetter
from pathlib import Path

import lmdb
import msgspec
import numpy as np
import zstandard
from numpy.typing import NDArray

from kbkit.errors import StoreError
from kbkit.records import Document, Meta
from kbkit.store.arrays import Array, Arrays
from kbkit.store.database import Database
from kbkit.store.manifest import Part
from kbkit.store.parts import damaged, part_path, scratch_path, seal
from kbkit.text.interning import PADDING

_BLOCK_BYTES = 15_000  # Past 16 KiB, zstd copies its dictionary's tables for each block.
_BLOCKS_PER_VALUE = 256
_DICTIONARY_BYTES = 1 << 18
_TRAINING_BLOCKS = 80
_FIELDS = 4


class Packed:
    """Documents as UTF-8, end to end: id, title, text and JSON meta of each in turn."""

    def __init__(self) -> None:
        self._batches: list[bytes] = []
        self._lengths = [np.zeros(1, np.int64)]

    def add(self, documents: Sequence[Document]) -> list[list[bytes]]:
        """Append documents, and give their ids, titles, texts and metas."""
        encode = msgspec.json.encode
        fields = [b""] * (_FIELDS * len(documents))
        for place, name in enumerate(("id", "title", "text")):
            fields[place::_FIELDS] = map(str.encode, map(attrgetter(name), documents))
        fields[3::_FIELDS] = [encode(each.meta) if each.meta else b"" for each in documents]
        self._batches.append(b"".join(fields))
        self._lengths.append(np.fromiter(map(len, fields), np.int64, len(fields)))
        return [fields[place::_FIELDS] for place in range(_FIELDS)]

    @cached_property
    def utf8(self) -> bytes:
        batches, self._batches = self._batches, []
        return b"".join([*batches, PADDING])

    @cached_property
    def bounds(self) -> NDArray[np.int64]:
        return np.concatenate(self._lengths).cumsum()

    def sizes(self) -> NDArray[np.uint32]:
        return np.diff(self.bounds[::_FIELDS]).astype(np.uint32)

    def title_and_text_spans(self) -> NDArray[np.int64]:
        title, text, meta = (self.bounds[field::_FIELDS] for field in (1, 2, 3))
        return np.column_stack([title, text, text, meta]).reshape(-1, 2)


def _trained(samples: list[bytes]) -> bytes:
    try:
        return zstandard.train_dictionary(
            _DICTIONARY_BYTES, list(samples), k=256, d=8, f=16, split_point=1.0, accel=4
        ).as_bytes()
    except zstandard.ZstdError:  # Text too uniform to learn from, which needs no dictionary.
        return b""


class BlockWriter:
    """`fast` spends disk to save time, for a shard that will soon be copied."""

    def __init__(self, folder: Path, *, fast: bool) -> None:
        self._folder, self._fast = folder, fast
        self._path = scratch_path(folder)
        self._dictionary = b""
        self._rows = [0]
        self._offsets = [0]
        self._waiting: list[bytes] = []
        self._values = 0

    def add(self, packed: Packed) -> None:
        starts = packed.bounds[::_FIELDS]
        cuts = [0, *(np.flatnonzero(np.diff(starts[:-1] // _BLOCK_BYTES)) + 1).tolist()]
        lengths = np.diff(packed.bounds).astype(np.uint32)
        utf8 = memoryview(packed.utf8)
        blocks = list(pairwise([*cuts, len(starts) - 1]))

        def content(first: int, end: int) -> bytes:
            header = lengths[first * _FIELDS : end * _FIELDS].data
            return b"".join([header, utf8[starts[first] : starts[end]]])

        if len(self._rows) == 1 and len(blocks) >= 6 * _TRAINING_BLOCKS and not self._fast:
            chosen = blocks[:: len(blocks) // _TRAINING_BLOCKS]
            self._dictionary = _trained([content(*block)[:_BLOCK_BYTES] for block in chosen])
        compressor = zstandard.ZstdCompressor(
            level=-3 if self._fast else 3,
            dict_data=zstandard.ZstdCompressionDict(self._dictionary),
            write_checksum=True,
        )
        for first, end in blocks:
            self._waiting.append(compressor.compress(content(first, end)))
            self._rows.append(self._rows[-1] + end - first)
            self._offsets.append(self._offsets[-1] + len(self._waiting[-1]))
        self._flush(len(self._waiting) - len(self._waiting) % _BLOCKS_PER_VALUE)

    def _flush(self, blocks: int) -> None:
        room = 2 * self._offsets[-1] + (1 << 24)
        try:
            with (
                lmdb.open(
                    str(self._path), room, subdir=False, lock=False, sync=False, lib_version=0
                ) as environment,
                environment.begin(write=True) as transaction,
            ):
                for first in range(0, blocks, _BLOCKS_PER_VALUE):
                    value = b"".join(self._waiting[first : first + _BLOCKS_PER_VALUE])
                    transaction.put(self._values.to_bytes(4), value)
                    self._values += 1
        except lmdb.Error as error:
            raise StoreError(
                f"cannot write to {self._folder}; is the disk full? {error}"
            ) from error
        del self._waiting[:blocks]

    def finish(self) -> tuple[Part, dict[str, Array]]:
        """The LMDB file, and the arrays that locate a row in it."""
        self._flush(len(self._waiting))
        return seal(self._folder, self._path, "documents.lmdb"), {
            "block_rows": np.array(self._rows, np.int64),
            "block_offsets": np.array(self._offsets, np.int64),
            "dictionary": np.frombuffer(self._dictionary, np.uint8),
        }


class BlockReader:
    def __init__(self, folder: Path, part: Part, arrays: Arrays) -> None:
        self._path = part_path(folder, part)
        self._rows, self._offsets = arrays["block_rows"], arrays["block_offsets"]
        self._dictionary = arrays["dictionary"]
        self._meta_rows = arrays.get("meta_rows")
        self._local = threading.local()
        try:
            self._database = Database(self._path)
        except lmdb.Error as error:
            if getattr(error, "code", None) == errno.EMFILE:
                raise OSError(errno.EMFILE, os.strerror(errno.EMFILE)) from error
            raise damaged(str(self._path), error) from error

    def documents(self, rows: Iterable[int]) -> Iterator[Document]:
        """The documents in these rows. Rows in ascending order decompress each block once."""
        stored = self._stored(rows := list(rows))
        return stored if self._meta_rows is None else self._with_metas(stored, rows)

    def _with_metas(self, stored: Iterator[Document], rows: list[int]) -> Iterator[Document]:
        assert self._meta_rows is not None
        last = -1
        meta: Meta = {}
        for row, document in zip(rows, stored, strict=True):
            if (holder := int(self._meta_rows[row])) == row:
                yield document
                continue
            if holder != last:
                last, meta = holder, next(self._stored([holder])).meta
            yield Document(document.id, document.title, document.text, dict(meta))

    def _stored(self, rows: Iterable[int]) -> Iterator[Document]:
        first = end = 0
        for row in rows:
            if not first <= row < end:
                block = int(self._rows.searchsorted(row, "right")) - 1
                first, end = self._rows[block : block + 2].tolist()
                content = self._block(block)
                lengths = np.frombuffer(content, np.uint32, (end - first) * _FIELDS)
                bounds = [lengths.nbytes, *(lengths.cumsum() + lengths.nbytes).tolist()]
            field = (row - first) * _FIELDS
            start, title, text, meta, stop = bounds[field : field + _FIELDS + 1]
            yield Document(
                content[start:title].decode(),
                content[title:text].decode(),
                content[text:meta].decode(),
                msgspec.json.decode(content[meta:stop]) if stop > meta else {},
            )

    def _block(self, block: int) -> bytes:
        value = block // _BLOCKS_PER_VALUE
        start, end = self._offsets[block : block + 2] - self._offsets[value * _BLOCKS_PER_VALUE]
        try:
            decompress = self._decompressor().decompress
            return self._database.read(value.to_bytes(4), slice(start, end), decompress)
        except (lmdb.Error, zstandard.ZstdError) as error:
            raise damaged(str(self._path), error) from error

    def _decompressor(self) -> zstandard.ZstdDecompressor:
        """One for each thread, since they may not be shared."""
        if not hasattr(self._local, "decompressor"):
            dictionary = zstandard.ZstdCompressionDict(self._dictionary.tobytes())
            self._local.decompressor = zstandard.ZstdDecompressor(dictionary)
        decompressor: zstandard.ZstdDecompressor = self._local.decompressor
        return decompressor
