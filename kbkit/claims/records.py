"""A claim file of any format, or Python objects, to rows."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from kbkit.claims.options import ClaimOptions
from kbkit.claims.rows import Row, claim_keys, sound_rows, with_class_name
from kbkit.claims.tables import text_rows, workbook_rows
from kbkit.errors import InputError
from kbkit.files.inputs import SourceFile, blaming
from kbkit.records import Claim
from kbkit.sources import formats
from kbkit.sources.cutting import SETTLED, settled_record
from kbkit.sources.formats import json_arrays, json_lines
from kbkit.sources.layouts import check_nesting
from kbkit.sources.objects import as_record, items_of
from kbkit.sources.pieces import MalformedError, Piece, ReadOptions
from kbkit.sources.recognition import is_blank, recognise

FORMATS = ("jsonl", "json", "csv", "tsv", "excel", "parquet", "lines")
GIVEN = "the claims given"


def file_rows(file: SourceFile, options: ClaimOptions) -> Iterator[Row]:
    if not file.found and is_blank(file, options.encoding):
        raise InputError(f"{file.name} is empty")
    format = options.format or recognise(file, options.encoding, claim_keys(options))
    if format in ("jsonl", "json", "parquet"):
        classes = _parquet_classes(file) if format == "parquet" else {}
        reading = ReadOptions(encoding=options.encoding, text_field=options.claim_field)
        rows = _decoded(formats.load(format).split(file, reading))
        return (with_class_name(row, classes, options) for row in rows) if classes else rows
    if format == "excel":
        return workbook_rows(file, options)
    if format not in (*FORMATS, "text", "markdown"):
        raise InputError(f"{file.name} is {format}. Claims come from {', '.join(FORMATS)}")
    return text_rows(file, format, options)


def object_rows(source: Any, options: ClaimOptions) -> Iterator[Row]:
    """A row for each item. They pass through JSON, which copies them and checks their size."""
    ready: dict[int, Claim] = {}

    def records() -> Iterator[Any]:
        for line, item in enumerate(items_of(source), 1):
            if item is None or isinstance(item, str):
                item = Claim("", item or "")
            if isinstance(item, Claim):
                ready[line] = Claim("", "", item.label, dict(item.meta), item.unsupported)
                item = {"id": item.id, "claim": item.text} if item.id else {"claim": item.text}
            elif isinstance(item, Mapping) and isinstance(item.get("sources"), list | tuple):
                item = {**item, "sources": list(map(as_record, item["sources"]))}
            yield item

    features = getattr(source, "features", None) if hasattr(type(source), "features") else None
    columns = features.items() if isinstance(features, Mapping) else ()
    classes = {name: kind.names for name, kind in columns if hasattr(kind, "names")}
    for row in _decoded(json_lines.object_pieces(records(), GIVEN)):
        yield replace(with_class_name(row, classes, options), given=ready.pop(row.line, None))


def _decoded(pieces: Iterable[Piece]) -> Iterator[Row]:
    for piece in pieces:
        if piece.format == SETTLED:
            raise InputError(str(settled_record(piece)))
        records = json_arrays.rows(piece) if piece.format == "json" else json_lines.rows(piece)
        for row in sound_rows(piece.source, records):
            try:
                check_nesting(row.fields)
            except MalformedError as error:
                raise row.error(str(error)) from None
            yield row


def _parquet_classes(file: SourceFile) -> Mapping[str, Sequence[str]]:
    """Hugging Face stores labels as numbers, and their names in the file's metadata."""
    import pyarrow.parquet as pq

    if not file.stream.seekable():
        return {}
    with blaming(file.name):
        about = json.loads((pq.read_schema(file.stream).metadata or {}).get(b"huggingface", "{}"))
        file.stream.seek(0)
        columns = about.get("info", {}).get("features", {}).items()
        return {name: kind["names"] for name, kind in columns if "names" in kind}
