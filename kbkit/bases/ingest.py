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

from kbkit.errors import InputError
from kbkit.execution.pool import Executor
from kbkit.graph.edges import Edges
from kbkit.records import Document, Edge
from kbkit.sources.pieces import Deletion, Filtered, Passed, Piece, ReadOptions, Record, Replacement
from kbkit.sources.reading import parse
from kbkit.store.arrays import write_arrays
from kbkit.store.manifest import FORMAT_VERSION, PENDING, Part, ShardEntry, Tally
from kbkit.store.parts import write_part
from kbkit.store.shard_writer import Action, ShardWriter
from kbkit.store.writer import once
from kbkit.text.chunking import passages

SHARD_BYTES = 32 << 20
"""The input of each of the first shards. Later ones grow, so that a huge corpus has few."""


@dataclass(frozen=True, slots=True)
class IngestOptions:
    """All that decides what shard a given input becomes."""

    reading: ReadOptions
    chunk: int | None
    skip_bad: bool
    indexed: bool = True


class TaskOutput(Struct, frozen=True):
    shard: ShardEntry | None
    tally: Tally = Tally()
    rejected: Part | None = None
    edges: Part | None = None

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
    folder: Path, pieces: Iterable[Piece], options: IngestOptions, executor: Executor
) -> list[TaskOutput]:
    outputs = []
    for output, spool in executor.run(
        _build_share, _shares(folder.absolute(), iter(pieces), options)
    ):
        spool.unlink()  # Only now, since a task may run twice.
        outputs.append(output)
    return outputs


def _shares(folder: Path, pieces: Iterator[Piece], options: IngestOptions) -> Iterator[_Share]:
    """Spool pieces to files. A share's key is a hash of its content, so changed input is redone."""
    for number in count():
        room = SHARD_BYTES << min(number // 64, 3)
        spool = folder / PENDING / f"{uuid.uuid4().hex}.spool"
        key = xxh3_128(msgspec.msgpack.encode([FORMAT_VERSION, options]))
        with spool.open("wb") as file:
            for piece in pieces:
                for data in _framed(piece):
                    key.update(data)
                    file.write(data)
                room -= len(piece.payload) * piece.cost
                if room <= 0:
                    break
            if not file.tell():
                return
        yield _Share(folder, options, spool, key.hexdigest())


def _framed(piece: Piece) -> list[bytes]:
    """A piece as it is spooled. Its payload stands apart, which saves two copies of the input."""
    label = msgspec.msgpack.encode(replace(piece, payload=b""))
    return [len(label).to_bytes(8), label, len(piece.payload).to_bytes(8), piece.payload]


def _records(share: _Share) -> Iterator[Record]:
    with share.spool.open("rb") as file:
        while size := int.from_bytes(file.read(8)):
            piece = msgspec.msgpack.decode(file.read(size), type=Piece)
            payload = file.read(int.from_bytes(file.read(8)))
            yield from parse(replace(piece, payload=payload), share.options.reading)


def _build_share(share: _Share) -> tuple[TaskOutput, Path]:
    return once(share.folder, share.key, TaskOutput, lambda: _write_shard(share)), share.spool


def _write_shard(share: _Share) -> TaskOutput:
    chunk = share.options.chunk
    writer = ShardWriter(share.folder, indexed=share.options.indexed)
    empty, filtered, rejected = 0, Counter[str](), []
    edges: list[Edge] = []
    adding = Action.ADD

    def withdraw(id: str, reason: str) -> None:
        """The order is a row without text, whose title says why."""
        writer.add(Document(id, reason, ""), Action.DELETE)

    for record in _records(share):
        if isinstance(record, Document):
            document, action = record, adding
        elif isinstance(record, Replacement):
            document, action = record.document, Action.REPLACE
        elif isinstance(record, Edge):
            edges.append(record)
            continue
        elif isinstance(record, Deletion):
            withdraw(record.id, record.reason)
            continue
        elif isinstance(record, Passed):
            filtered.update(record.counts)
            continue
        elif isinstance(record, Filtered):
            filtered[record.reason] += 1
            continue
        elif share.options.skip_bad:
            rejected.append(record)
            continue
        else:
            raise InputError(f"{record}. --skip-bad sets such records aside")

        if not document.text or document.text.isspace():
            if action is adding:
                empty += 1
            else:  # A newer version without text still withdraws the older one.
                withdraw(document.id, "without text")
            continue
        if not document.id:
            content = f"{document.title}\0{document.text}".encode()
            document = replace(document, id=xxh3_64_hexdigest(content))
        if chunk is None:
            writer.add(document, action)
        else:
            writer.add_passages(passages(document, chunk), action)

    shard = writer.finish()
    read = (shard.rows if shard else 0) + len(edges) + empty + filtered.total() + len(rejected)
    lines = msgspec.json.Encoder().encode_lines(rejected)
    return TaskOutput(
        shard,
        Tally(read, empty, len(rejected), dict(filtered)),
        write_part(share.folder, "rejected.jsonl", lines) if rejected else None,
        write_arrays(share.folder, "edges", Edges.of(edges).arrays()) if edges else None,
    )
