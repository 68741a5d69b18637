"""`export`: documents, or other records, out to a file or to stdout."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, get_args

from msgspec import Raw
from xopen import xopen

from kbkit.api.opening import Base, StrPath, open
from kbkit.bases.exporting import exported, write_lines, write_lucene, write_parquet
from kbkit.errors import OptionError
from kbkit.files.outputs import check_output, writing
from kbkit.files.results import Kind
from kbkit.files.urls import public_json

ExportFormat = Literal["jsonl", "parquet", "lucene"]


def export(kb: Base, output: StrPath | None = None, *, format: ExportFormat | None = None) -> None:
    """Write the documents to a file, or to stdout. The format follows the file's name."""
    documents, format = exported(base := open(kb)), format or _format_of(output)
    if format not in get_args(ExportFormat):
        raise OptionError(f"format must be jsonl, parquet or lucene, not {format!r}")
    if format != "lucene":
        check_file(output, "export", base)
    if format == "jsonl":
        save_lines(documents, output, "export")
    elif output is None or output == "-":
        needed = "a folder" if format == "lucene" else "a file"
        raise OptionError(f"the format {format} needs {needed} to write to. Name one with -o")
    elif format == "lucene":
        write_lucene(documents, Path(output))
    else:
        with writing(Path(output), "export") as path:
            write_parquet(documents, path)


def _format_of(output: StrPath | None) -> ExportFormat:
    suffix = Path(output or "").suffix.lower()
    if suffix in (".csv", ".tsv", ".xlsx"):
        raise OptionError(f"export writes no {suffix} files. Name one in .jsonl or .parquet")
    return "parquet" if suffix == ".parquet" else "jsonl"


def check_file(output: StrPath | None, kind: Kind, kb: Base) -> None:
    """Refuse, before any work on a knowledge base, an output that would cost a file."""
    if output is not None and output != "-":
        path = Path(output)
        check_output(path, kind, [path] if path.is_file() and open(kb).has_source(path) else [])


def save_lines(items: Iterable[object], output: StrPath | None, kind: Kind = "ledger") -> None:
    """Write JSON Lines to stdout or to a file, which is compressed if its name says so."""
    if kind != "export":
        items = (Raw(public_json(item)) for item in items)
    if output is None or output == "-":
        write_lines(items, sys.stdout.buffer)
        return
    with writing(Path(output), kind) as path, xopen(path, "wb") as file:
        write_lines(items, file)
