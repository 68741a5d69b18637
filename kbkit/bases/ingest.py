"""Sources to shards. The driver deals pieces out, and each worker turns its share into a shard."""

import uuid
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace
from xxhash import xxh3_64_hexdigest, xxh3_128

from kbkit.bases.rejections import relabelled, write_rejections
from kbkit.errors import InputError
from kbkit.execution.pool import Executor
from kbkit.graph.edges import Edges
from kbkit.records import Document, Edge
from kbkit.sources.pieces import (
    Deletion,
    Filtered,
    Passed,
    Piece,
    ReadOptions,
    Record,
    Rejected,
    Replacement,
)
from kbkit.sources.reading import parse
from kbkit.store.arrays import write_arrays
from kbkit.store.ids import as_passages
from kbkit.store.manifest import FORMAT_VERSION, PENDING, Part, ShardEntry, Tally
from kbkit.store.shard_writer import Action, ShardWriter
from kbkit.store.writer import once
from kbkit.text.chunking import chunk_texts

SHARD_BYTES = 32 << 20
"""The input of each of the first shards. Later ones grow, so that a huge corpus has few."""


@dataclass(frozen=True, slots=True)
class IngestOptions:
    """All that decides what shard a given input becomes."""

    chunk: int | None
    skip_bad: bool
    indexed: bool = True


class Tag(Struct, frozen=True):
    """The file that pieces are from."""

    file: int
    reading: ReadOptions
    name: str
    """Its path, for messages."""
    label: str
    """What the knowledge base may keep of that."""


class Run(Struct, array_like=True):
    """Rows in a row from one file."""

    file: int
    rows: int = 0
    has_rejected: bool = False
    has_versions: bool = False


class TaskOutput(Struct, frozen=True):
    shard: ShardEntry | None
    tally: Tally = Tally()
    rejected: Part | None = None
    edges: Part | None = None
    runs: list[Run] = []
    without_id: int = 0

    def parts(self) -> list[Part]:
        shard = self.shard.parts.values() if self.shard else ()
        return [*shard, *filter(None, [self.rejected, self.edges])]


@dataclass(frozen=True, slots=True)
class _Share:
    folder: Path
    options: IngestOptions
    spool: Path
    key: str


def ingest(
    folder: Path, pieces: Iterable[tuple[Tag, Piece]], options: IngestOptions, executor: Executor
) -> list[TaskOutput]:
    outputs = []
    for output, spool in executor.run(
        _build_share, _shares(folder.absolute(), iter(pieces), options)
    ):
        spool.unlink()  # Only now, since a task may run twice.
        outputs.append(output)
    return outputs


def _shares(
    folder: Path, pieces: Iterator[tuple[Tag, Piece]], options: IngestOptions
) -> Iterator[_Share]:
    """Spool pieces to files. A share's key is a hash of its content, so changed input is redone."""
    for number in count():
        room = SHARD_BYTES << min(number // 64, 3)
        spool = folder / PENDING / f"{uuid.uuid4().hex}.spool"
        key = xxh3_128(msgspec.msgpack.encode([FORMAT_VERSION, options]))
        with spool.open("wb") as file:
            for tag, piece in pieces:
                for data in _framed(tag, piece):
                    key.update(data)
                    file.write(data)
                room -= len(piece.payload) * piece.cost
                if room <= 0:
                    break
            if not file.tell():
                return
        yield _Share(folder, options, spool, key.hexdigest())


def _framed(tag: Tag, piece: Piece) -> list[bytes]:
    """A piece as it is spooled. Its payload stands apart, which saves two copies of the input."""
    label = msgspec.msgpack.encode((tag, replace(piece, payload=b"")))
    return [len(label).to_bytes(8), label, len(piece.payload).to_bytes(8), piece.payload]


def _parsed(share: _Share) -> Iterator[tuple[Tag, Iterable[Record]]]:
    decode = msgspec.msgpack.Decoder(tuple[Tag, Piece]).decode
    with share.spool.open("rb") as file:
        while size := int.from_bytes(file.read(8)):
            tag, piece = decode(file.read(size))
            payload = file.read(int.from_bytes(file.read(8)))
            yield tag, parse(replace(piece, payload=payload), tag.reading)


def _build_share(share: _Share) -> tuple[TaskOutput, Path]:
    return once(share.folder, share.key, TaskOutput, lambda: _write_shard(share)), share.spool


def _write_shard(share: _Share) -> TaskOutput:
    shard = _NewShard(share)
    for tag, records in _parsed(share):
        shard.add(tag, records)
    return shard.finish()


class _NewShard:
    def __init__(self, share: _Share) -> None:
        self._folder, self._options = share.folder, share.options
        self._writer = ShardWriter(share.folder, indexed=share.options.indexed)
        self._empty = self._without_id = 0
        self._filtered = Counter[str]()
        self._rejected: list[Rejected] = []
        self._edges: list[Edge] = []
        self._runs: list[Run] = []

    def add(self, tag: Tag, records: Iterable[Record]) -> None:
        if not self._runs or self._runs[-1].file != tag.file:
            self._runs.append(Run(tag.file))
        run, before, adding = self._runs[-1], self._writer.rows, Action.ADD
        for record in records:
            if isinstance(record, Document):
                self._add(record, adding)
            elif isinstance(record, Replacement):
                run.has_versions = True
                self._add(record.document, Action.REPLACE)
            elif isinstance(record, Edge):
                self._edges.append(record)
            elif isinstance(record, Deletion):
                run.has_versions = True
                self._withdraw(record)
            elif isinstance(record, Passed):
                self._filtered.update(record.counts)
            elif isinstance(record, Filtered):
                self._filtered[record.reason] += 1
            elif self._options.skip_bad:
                run.has_rejected = True
                self._rejected.append(relabelled(record, tag.name, tag.label))
            else:
                raise InputError(f"{record}. --skip-bad sets such records aside")
        run.rows += self._writer.rows - before

    def _add(self, document: Document, action: Action) -> None:
        if not document.text or document.text.isspace():
            if action == Action.ADD:
                self._empty += 1
            else:  # A newer version without text still withdraws the older one.
                self._withdraw(Deletion(document.id, "without text"))
            return
        if not document.id:
            content = f"{document.title}\0{document.text}".encode()
            document = replace(document, id=xxh3_64_hexdigest(content))
            self._without_id += 1
        if (chunk := self._options.chunk) is None:
            self._writer.add(document, action)
        else:
            texts = chunk_texts(document.text, chunk)
            self._writer.add_passages(as_passages(document, texts), action)

    def _withdraw(self, order: Deletion) -> None:
        """The order is a row without text, whose title says why."""
        row = Document(order.id, order.reason, "", {"catalogue": order.catalogue})
        self._writer.add(row, Action.DELETE)

    def finish(self) -> TaskOutput:
        folder, edges, rejected = self._folder, self._edges, self._rejected
        unstored = len(edges) + self._empty + self._filtered.total() + len(rejected)
        return TaskOutput(
            self._writer.finish(),
            Tally(self._writer.rows + unstored, self._empty, len(rejected), dict(self._filtered)),
            write_rejections(folder, rejected),
            write_arrays(folder, "edges", Edges.of(edges).arrays()) if edges else None,
            self._runs,
            self._without_id,
        )
