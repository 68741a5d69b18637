"""CSV and TSV, DPR's passages among them."""

from collections.abc import Iterator, Sequence

import msgspec

from kbkit.errors import InputError
from kbkit.sources.cutting import packed_pieces
from kbkit.sources.fields import TEXT_FIELDS, missing_field, wanted_keys
from kbkit.sources.files import SourceFile
from kbkit.sources.layouts import documents
from kbkit.sources.pieces import Piece, ReadOptions, Record, Rejected
from kbkit.sources.tables import Delimited, Table, is_id_and_text, named_cells


def split(file: SourceFile, options: ReadOptions) -> Iterator[Piece]:
    text = Delimited(file, options.encoding)
    table = text.under_header(wanted_keys(options.text_field, TEXT_FIELDS))
    if table is None and not options.text_field and is_id_and_text(text.opening):
        table = text.with_columns(["id", "text"], "\t")
    if table is None:
        raise no_text_column(file, options, text.likely_header())
    return table_pieces(table)


def no_text_column(file: SourceFile, options: ReadOptions, header: Sequence[str]) -> InputError:
    return InputError(f"{file.name}: {missing_field('text', options.text_field, header)}")


def table_pieces(table: Table) -> Iterator[Piece]:
    sized = (
        row if isinstance(row, Rejected) else (row, sum(map(len, row[1]), len(row[1])))
        for row in table.rows
    )
    return packed_pieces("csv", table.source, sized, table.header)


def parse(piece: Piece, options: ReadOptions) -> Iterator[Record]:
    header, rows = msgspec.msgpack.decode(piece.payload)
    located = ((line, named_cells(header, cells)) for line, cells in rows)
    return documents(located, piece.source, options)
