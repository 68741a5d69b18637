"""Parquet, a few rows at a time."""

from collections.abc import Iterator

import pyarrow.parquet as pq

from kbkit.errors import InputError
from kbkit.sources.fields import Fields
from kbkit.sources.files import SourceFile, blaming
from kbkit.sources.formats.json_lines import object_pieces, parse
from kbkit.sources.pieces import PIECE_BYTES, RECORD_BYTES, TOO_LARGE, Piece, ReadOptions

__all__ = ["parse", "split"]

_BATCH_ROWS = 256


def split(file: SourceFile, options: ReadOptions) -> Iterator[Piece]:
    return object_pieces(_rows(file), file.name)


def _rows(file: SourceFile) -> Iterator[Fields]:
    with blaming(file.name), file.random_access() as whole:
        table = pq.ParquetFile(whole, buffer_size=PIECE_BYTES, pre_buffer=False)
        for group in range(table.num_row_groups):
            stored = table.metadata.row_group(group)
            row_bytes = 1 + stored.total_byte_size // max(1, stored.num_rows)
            if row_bytes > RECORD_BYTES:
                raise InputError(f"{file.name}, row group {group + 1}: {TOO_LARGE}")
            rows = max(1, min(_BATCH_ROWS, PIECE_BYTES // row_bytes))
            for batch in table.iter_batches(rows, [group], use_threads=False):
                yield from batch.to_pylist(maps_as_pydicts="lossy")
