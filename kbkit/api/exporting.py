"""`export`: documents, or other records, out to a file or to stdout."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, get_args

from xopen import xopen

from kbkit.api.opening import Base, StrPath, open
from kbkit.bases.exporting import exported, replacing, write_lines, write_lucene, write_parquet
from kbkit.errors import OptionError

ExportFormat = Literal["jsonl", "parquet", "lucene"]


def export(kb: Base, output: StrPath | None = None, *, format: ExportFormat | None = None) -> None:
    """Write the documents to a file, or to stdout. The format follows the file's name."""
    documents, format = exported(open(kb)), format or _format_of(output)
    if format not in get_args(ExportFormat):
        raise OptionError(f"format must be jsonl, parquet or lucene, not {format!r}")
    if format == "jsonl":
        save_lines(documents, output)
    elif output is None or output == "-":
        needed = "a folder" if format == "lucene" else "a file"
        raise OptionError(f"the format {format} needs {needed} to write to. Name one with -o")
    elif format == "lucene":
        write_lucene(documents, Path(output))
    else:
        with replacing(Path(output)) as path:
            write_parquet(documents, path)


def _format_of(output: StrPath | None) -> ExportFormat:
    suffix = Path(output or "").suffix.lower()
    if suffix in (".csv", ".tsv", ".xlsx"):
        raise OptionError(f"export writes no {suffix} files. Name one in .jsonl or .parquet")
    return "parquet" if suffix == ".parquet" else "jsonl"


def save_lines(items: Iterable[object], output: StrPath | None) -> None:
    """Write JSON Lines to stdout or to a file, which is compressed if its name says so."""
    if output is None or output == "-":
        write_lines(items, sys.stdout.buffer)
        return
    with replacing(Path(output)) as path, xopen(path, "wb") as file:
        write_lines(items, file)
