"""A claim file of any format to records with fields."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from kbkit.claims.options import ClaimOptions
from kbkit.claims.published import DEBATE_COLUMNS, debate_claims, debate_separator, with_labels
from kbkit.errors import InputError
from kbkit.files.decoding import is_encodable
from kbkit.files.inputs import FileError, SourceFile
from kbkit.sources import formats
from kbkit.sources.cutting import SETTLED, settled_record
from kbkit.sources.fields import CLAIM_FIELDS, Fields, field_key, missing_field, wanted_keys
from kbkit.sources.formats import json_arrays, json_lines
from kbkit.sources.headers import is_id_and_text, is_prose, is_table
from kbkit.sources.layouts import Located, check_nesting
from kbkit.sources.pieces import (
    NOT_UTF8,
    MalformedError,
    Piece,
    ReadOptions,
    Rejected,
)
from kbkit.sources.recognition import recognise
from kbkit.sources.rows import ONE_COLUMN
from kbkit.sources.tables import Delimited, Table, table_of

FORMATS = ("jsonl", "json", "csv", "tsv", "excel", "parquet", "lines")

type ClaimRow = tuple[str, int, Fields]
"""A record with its file and line."""

# Reports put an apostrophe before a cell that a spreadsheet would take for a formula.
_GUARD = re.compile(r"^'(?='*\s*[=+\-@\t\r])")
_RULE = re.compile(r"[-=_*:\s]*")
_MARKDOWN_HEADING = re.compile(r"#{1,6} |```")
_MARKDOWN_BULLET = re.compile(r"^\s*(?:[-*+]|[0-9]{1,3}[.)]) +")


def claim_rows(file: SourceFile, options: ClaimOptions) -> Iterator[ClaimRow]:
    wanted = wanted_keys(options.claim_field, CLAIM_FIELDS)
    format = options.format or recognise(file, options.encoding, wanted)
    if format in ("jsonl", "json", "parquet"):
        reading = ReadOptions(encoding=options.encoding, text_field=options.claim_field)
        return piece_rows(formats.load(format).split(file, reading), file.name)
    if format == "excel":
        return _workbook_rows(file, options)
    if format not in (*FORMATS, "text", "markdown"):
        raise InputError(f"{file.name} is {format}. Claims come from {', '.join(FORMATS)}")
    text = Delimited(file, options.encoding)
    if format == "lines":
        return _line_rows(file.name, text.lines(), markdown=False)
    return _text_rows(file, text, format, options)


def _text_rows(
    file: SourceFile, text: Delimited, format: str, options: ClaimOptions
) -> Iterator[ClaimRow]:
    wanted = wanted_keys(options.claim_field, CLAIM_FIELDS)
    tabular = format in ("csv", "tsv") or (format == "markdown" and is_table(text.opening, wanted))
    if tabular and (table := text.under_header(wanted)):
        return _table_rows(table)
    if separator := debate_separator(text.opening):
        rows = debate_claims(_sound(text.with_columns(DEBATE_COLUMNS, separator).records()))
        return ((file.name, line, fields) for line, fields in rows)
    if is_id_and_text(text.opening):
        return _table_rows(text.with_columns(["id", "claim"], "\t"))
    # There is no header. Read one claim a line only if no line could be a row of cells.
    lines = [line for line in text.opening if line.strip()]
    if tabular:
        in_doubt = bool(lines) and (not is_prose(lines) or _may_be_header(lines[0]))
    else:
        in_doubt = len(lines) > 1 and _has_columns(lines)
    if in_doubt or options.claim_field:
        cause = missing_field("claim", options.claim_field, text.likely_header())
        raise FileError(file.name, f"{cause}, or use --claims-format lines for one claim a line")
    if tabular:
        return _table_rows(text.with_columns(["claim"], ONE_COLUMN))
    return _line_rows(file.name, text.lines(), markdown=format == "markdown")


def piece_rows(pieces: Iterable[Piece], source: str) -> Iterator[ClaimRow]:
    for line, fields in with_labels(_sound(_decoded(pieces))):
        yield source, line, fields


def _decoded(pieces: Iterable[Piece]) -> Iterator[Located]:
    for piece in pieces:
        if piece.format == SETTLED:
            raise InputError(str(settled_record(piece)))
        for row in json_arrays.rows(piece) if piece.format == "json" else json_lines.rows(piece):
            if not isinstance(row, Rejected):
                try:
                    check_nesting(row[1])
                except MalformedError as error:
                    row = Rejected(piece.source, row[0], str(error))
            yield row


def _sound(rows: Iterable[Located]) -> Iterator[tuple[int, Fields]]:
    for row in rows:
        if isinstance(row, Rejected):
            raise InputError(str(row))
        yield row


def _table_rows(table: Table) -> Iterator[ClaimRow]:
    blank = dict.fromkeys(filter(None, table.header), "")
    for line, cells in _sound(table.records()):
        if not _RULE.fullmatch("".join(cells.values())):
            fields = {
                _GUARD.sub("", name): _GUARD.sub("", cell) for name, cell in (blank | cells).items()
            }
            yield table.source, line, fields


def _line_rows(source: str, lines: Iterable[str], *, markdown: bool) -> Iterator[ClaimRow]:
    first = True
    for number, line in enumerate(lines, 1):
        if not is_encodable(line):
            raise InputError(str(Rejected(source, number, NOT_UTF8)))
        if _RULE.fullmatch(line) or (markdown and _MARKDOWN_HEADING.match(line)):
            continue
        if not (first and field_key(line) in ("claim", "claims")):
            yield source, number, {"claim": _MARKDOWN_BULLET.sub("", line) if markdown else line}
        first = False


def _workbook_rows(file: SourceFile, options: ClaimOptions) -> Iterator[ClaimRow]:
    from kbkit.sources.formats.excel import Workbook

    workbook = Workbook(file)
    tables = list(workbook.tables(wanted_keys(options.claim_field, CLAIM_FIELDS), "claim"))
    if not tables:
        sheet = workbook.first_sheet()
        header, is_list = sheet.likely_header(), all(len(cells) == 1 for _, cells in sheet.opening)
        if options.claim_field or not (header and is_list) or _may_be_header(header[0]):
            raise FileError(file.name, missing_field("claim", options.claim_field, header))
        tables = [table_of(sheet.source, ["claim"], sheet.rows())]
    return chain.from_iterable(map(_table_rows, tables))


def _has_columns(lines: Sequence[str]) -> bool:
    """Whether the lines are all tabbed, or rows under a row of names, as a piped CSV is."""
    return all("\t" in line.strip() for line in lines) or any(
        re.fullmatch(rf"\w[\w ]*(?:{mark}[^\W\d][\w ]*)+", lines[0])
        and all(mark in line for line in lines)
        for mark in ",;"
    )


def _may_be_header(cell: str) -> bool:
    return len(cell.split()) < 3 and not cell.rstrip(' "').endswith((".", "?", "!"))
