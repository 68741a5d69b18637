"""Claims in a table, a workbook or plain lines, with a header or without one."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from msgspec.structs import replace

from kbkit.claims.options import ClaimOptions
from kbkit.claims.published import headerless_set
from kbkit.claims.rows import Row, claim_keys, sound_rows
from kbkit.files.decoding import is_encodable
from kbkit.files.inputs import FileError, SourceFile
from kbkit.sources.fields import field_key, missing_field
from kbkit.sources.headers import is_id_and_text, is_prose, is_table
from kbkit.sources.pieces import NOT_UTF8
from kbkit.sources.rows import ONE_COLUMN
from kbkit.sources.tables import Delimited, Table, table_of

# Reports put an apostrophe before a cell that a spreadsheet would take for a formula.
_GUARD = re.compile(r"^'(?='*\s*[=+\-@\t\r])")
_RULE = re.compile(r"[-=_*:\s]*")
_MARKDOWN_HEADING = re.compile(r"#{1,6} |```")
_MARKDOWN_BULLET = re.compile(r"^\s*(?:[-*+]|[0-9]{1,3}[.)]) +")


def text_rows(file: SourceFile, format: str, options: ClaimOptions) -> Iterator[Row]:
    text, wanted = Delimited(file, options.encoding), claim_keys(options)
    if format == "lines":
        return _line_rows(file.name, text.lines(), markdown=False)
    if rows := headerless_set(text):
        return rows
    tabular = format in ("csv", "tsv") or (format == "markdown" and is_table(text.opening, wanted))
    if tabular and (table := text.under_header(wanted)):
        return _table_rows(table)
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


def workbook_rows(file: SourceFile, options: ClaimOptions) -> Iterator[Row]:
    from kbkit.sources.formats.excel import Workbook

    workbook = Workbook(file)
    tables = list(workbook.tables(claim_keys(options), "claim"))
    if not tables:
        sheet = workbook.first_sheet()
        header, is_list = sheet.likely_header(), all(len(cells) == 1 for _, cells in sheet.opening)
        if options.claim_field or not (header and is_list) or _may_be_header(header[0]):
            raise FileError(file.name, missing_field("claim", options.claim_field, header))
        tables = [table_of(sheet.source, ["claim"], sheet.rows())]
    return chain.from_iterable(map(_table_rows, tables))


def _table_rows(table: Table) -> Iterator[Row]:
    blank = dict.fromkeys(filter(None, table.header), "")
    for row in sound_rows(table.source, table.records()):
        if not _RULE.fullmatch("".join(row.fields.values())):
            cells = (blank | row.fields).items()
            yield replace(row, fields={_GUARD.sub("", k): _GUARD.sub("", v) for k, v in cells})


def _line_rows(source: str, lines: Iterable[str], *, markdown: bool) -> Iterator[Row]:
    first = True
    for number, line in enumerate(lines, 1):
        row = Row(source, number, {"claim": _MARKDOWN_BULLET.sub("", line) if markdown else line})
        if not is_encodable(line):
            raise row.error(NOT_UTF8)
        if _RULE.fullmatch(line) or (markdown and _MARKDOWN_HEADING.match(line)):
            continue
        if not (first and field_key(line) in ("claim", "claims")):
            yield row
        first = False


def _has_columns(lines: Sequence[str]) -> bool:
    """Whether the lines are all tabbed, or rows under a row of names, as a piped CSV is."""
    return all("\t" in line.strip() for line in lines) or any(
        re.fullmatch(rf"\w[\w ]*(?:{mark}[^\W\d][\w ]*)+", lines[0])
        and all(mark in line for line in lines)
        for mark in ",;"
    )


def _may_be_header(cell: str) -> bool:
    return len(cell.split()) < 3 and not cell.rstrip(' "').endswith((".", "?", "!"))
