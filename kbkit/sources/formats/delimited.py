"""CSV and TSV, DPR's passages among them."""

from collections.abc import Iterator, Sequence

import msgspec

from kbkit.errors import InputError
from kbkit.files.inputs import FileError, SourceFile
from kbkit.sources.cutting import packed_pieces
from kbkit.sources.fields import RELATION_FIELDS, header_keys, missing_field
from kbkit.sources.headers import find_header, is_id_and_text
from kbkit.sources.layouts import documents, is_readable, layout_of
from kbkit.sources.pieces import Piece, ReadOptions, Record, Rejected
from kbkit.sources.rows import SEPARATORS, opening_rows
from kbkit.sources.tables import Delimited, Table, named_cells


def split(file: SourceFile, options: ReadOptions) -> Iterator[Piece]:
    text = Delimited(file, options.encoding)
    if options.format == "triples":
        return table_pieces(_edge_table(file, text))
    table = text.under_header(header_keys(options))
    if table is None and not options.text_field and is_id_and_text(text.opening):
        table = text.with_columns(["id", "text"], "\t")
    if table is None:
        raise no_text_column(file, options, text.likely_header())
    if not is_readable(table.header, options):
        raise no_text_column(file, options, table.header)
    return table_pieces(table)


def _edge_table(file: SourceFile, text: Delimited) -> Table:
    # A concept may well be called "relation", so only a whole header counts as one.
    found = find_header(text.opening, RELATION_FIELDS)
    has_header = found and layout_of(tuple(found[1][1]), ReadOptions()) == "triples"
    if has_header and (table := text.under_header(RELATION_FIELDS)):
        return table
    for separator in SEPARATORS:
        widths = [len(cells) for _, cells in opening_rows(text.opening, separator)]
        if 2 * (widths.count(3) + widths.count(4)) > len(widths):
            return text.with_columns(["head", "relation", "tail", "weight"], separator)
    raise InputError(f"{file.name}: edges need the columns head, relation, tail and perhaps weight")


def no_text_column(file: SourceFile, options: ReadOptions, header: Sequence[str]) -> FileError:
    return FileError(file.name, missing_field("text", options.text_field, header))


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
