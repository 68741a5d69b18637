"""Parquet, a few rows at a time."""

from collections.abc import Collection, Iterator

import pyarrow as pa
import pyarrow.parquet as pq

from kbkit.errors import InputError
from kbkit.files.inputs import SourceFile, blaming
from kbkit.sources.fields import CLAIM_FIELDS, TEXT_FIELDS, Fields, field_key, wanted_keys
from kbkit.sources.formats.json_lines import object_pieces, parse
from kbkit.sources.pieces import PIECE_BYTES, RECORD_BYTES, TOO_LARGE, Piece, ReadOptions

__all__ = ["parse", "recast", "split"]

_BATCH_ROWS = 256


def split(file: SourceFile, options: ReadOptions) -> Iterator[Piece]:
    texts = wanted_keys(options.text_field, TEXT_FIELDS + CLAIM_FIELDS)
    return object_pieces(_rows(file, texts), file.name)


def _rows(file: SourceFile, texts: Collection[str]) -> Iterator[Fields]:
    with blaming(file.name), file.random_access() as whole:
        table = pq.ParquetFile(whole, buffer_size=PIECE_BYTES, pre_buffer=False)
        for group in range(table.num_row_groups):
            stored = table.metadata.row_group(group)
            row_bytes = 1 + stored.total_byte_size // max(1, stored.num_rows)
            if row_bytes > RECORD_BYTES:
                raise InputError(f"{file.name}, row group {group + 1}: {TOO_LARGE}")
            rows = max(1, min(_BATCH_ROWS, PIECE_BYTES // row_bytes))
            for batch in table.iter_batches(rows, [group], use_threads=False):
                yield from recast(batch, file.name, texts).to_pylist(maps_as_pydicts="lossy")


def recast(batch: pa.RecordBatch, source: str, texts: Collection[str]) -> pa.RecordBatch:
    for at, column in enumerate(batch.schema):
        if (plain := _plain(column.type)) == column.type:
            continue
        try:
            values = batch[at].cast(plain, safe=not pa.types.is_temporal(plain))
            batch = batch.set_column(at, column.name, values)
        except pa.ArrowInvalid:  # Other bytes go to `meta` in Base64.
            if field_key(column.name) in texts:
                cause = f"the column {column.name!r} is not UTF-8 text"
                raise InputError(f"{source}: {cause}") from None
    return batch


def _plain(kind: pa.DataType) -> pa.DataType:
    """Some writers store text as bare bytes, and Python's times stop at microseconds."""
    if pa.types.is_binary(kind) or pa.types.is_large_binary(kind):
        return pa.large_string()
    if pa.types.is_list(kind):
        return pa.list_(kind.value_field.with_type(_plain(kind.value_type)))
    if getattr(kind, "unit", None) != "ns":
        return kind
    if pa.types.is_timestamp(kind):
        return pa.timestamp("us", kind.tz)
    return pa.duration("us") if pa.types.is_duration(kind) else pa.time64("us")
