"""Cutting a stream into pieces of whole records, without parsing them."""

from collections.abc import Iterable, Iterator, Sequence

import msgspec

from kbkit.errors import InputError
from kbkit.files.decoding import unix_newlines, utf8_blocks
from kbkit.files.inputs import SourceFile
from kbkit.sources.pieces import (
    NOT_UTF8,
    PIECE_BYTES,
    RECORD_BYTES,
    TOO_LARGE,
    Filtered,
    MalformedError,
    Piece,
    ReadOptions,
    Rejected,
)

SETTLED = "settled"
"""The format of a piece that holds one record whose fate was known while cutting."""

_SKIPPED_BYTES = 4 * RECORD_BYTES


def settled(record: Filtered | Rejected) -> Piece:
    return Piece(SETTLED, "", 0, msgspec.msgpack.encode(record))


def settled_record(piece: Piece) -> Filtered | Rejected:
    record: Filtered | Rejected = msgspec.msgpack.decode(piece.payload, type=Filtered | Rejected)
    return record


def cut(
    file: SourceFile, encoding: str | None, ends: Sequence[bytes] = (b"\n",)
) -> Iterator[tuple[int, bytes] | Rejected]:
    """Stretches of UTF-8 that stop just after one of `ends`, each with its first line's number."""
    line, size = 1, 0
    held: list[bytes] = []  # The start of a record whose end is yet to come, `size` bytes in all.
    for block in utf8_blocks(file, encoding):
        stops = [at + len(end) for end in ends if (at := block.rfind(end)) >= 0]
        if size + len(block) > RECORD_BYTES:
            first = min((block.find(end) for end in ends if end in block), default=len(block))
            if size + first > RECORD_BYTES:
                rejected = Rejected(file.name, line, TOO_LARGE)
                if size <= RECORD_BYTES:
                    yield rejected
                elif size > _SKIPPED_BYTES:  # Too long even to look for the end of.
                    raise InputError(str(rejected))
                if not stops:
                    held, size = [b"\n" * sum(map(_newlines, [*held, block]))], size + len(block)
                    continue
                after = first + next(len(end) for end in ends if block.startswith(end, first))
                line += sum(map(_newlines, [*held, block[:after]]))
                held, block, stops = [], block[after:], [max(stops) - after]
        if not stops:
            held.append(block)
            size += len(block)
            continue
        stop = max(stops)
        stretch = b"".join([*held, memoryview(block)[:stop]])
        yield line, stretch
        line += _newlines(stretch)
        held, size = [block[stop:]], len(block) - stop
    if 0 < size <= RECORD_BYTES:
        yield line, b"".join(held)


def _newlines(data: bytes) -> int:
    if len(data) < PIECE_BYTES // 2:
        return data.count(b"\n")
    import numpy as np  # Ten times as fast as `count`, in the one process that sees every byte.

    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))


def cut_pieces(
    format: str,
    file: SourceFile,
    options: ReadOptions,
    ends: Sequence[bytes] = (b"\n",),
    cost: int = 1,
) -> Iterator[Piece]:
    for part in cut(file, options.encoding, ends):
        yield settled(part) if isinstance(part, Rejected) else Piece(format, file.name, *part, cost)


def whole_piece(format: str, file: SourceFile, blocks: Iterable[bytes], cost: int = 1) -> Piece:
    """A file that is one record."""
    content = bytearray()
    for block in blocks:
        content += block
        if len(content) > RECORD_BYTES:
            return settled(Rejected(file.name, 1, f"{TOO_LARGE}, and this file is one record"))
    return Piece(format, file.name, 1, bytes(content), cost, file.relative)


def batches[T](sized: Iterable[tuple[T, int] | Rejected]) -> Iterator[list[T] | Rejected]:
    """Group records, each given with its size in bytes, into about a piece's worth at a time."""
    batch: list[T] = []
    total = 0
    for item in sized:
        if isinstance(item, Rejected):
            if batch:
                yield batch
            yield item
            batch, total = [], 0
            continue
        batch.append(item[0])
        total += item[1] + 1
        if total >= PIECE_BYTES:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def packed_pieces(
    format: str, source: str, sized: Iterable[tuple[object, int] | Rejected], context: object = None
) -> Iterator[Piece]:
    """Pieces whose payload is `(context, records)` in MessagePack."""
    for batch in batches(sized):
        if isinstance(batch, Rejected):
            yield settled(batch)
        else:
            yield Piece(format, source, 0, msgspec.msgpack.encode((context, batch)))


def as_text(data: bytes) -> str:
    try:
        return unix_newlines(data.decode())
    except UnicodeDecodeError:
        raise MalformedError(NOT_UTF8) from None
