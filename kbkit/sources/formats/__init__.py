"""The formats, by name. Each is a module that loads when first needed, or another package's."""

from collections.abc import Iterable
from functools import cache
from importlib import import_module
from typing import Protocol, cast

from kbkit.errors import InputError, OptionError
from kbkit.files.inputs import SourceFile
from kbkit.sources.layouts import SIGNATURES
from kbkit.sources.pieces import Piece, ReadOptions, Record

ENTRY_POINTS = "kbkit.formats"

_MODULES = {
    "jsonl": "json_lines",
    "json": "json_arrays",
    "csv": "delimited",
    "tsv": "delimited",
    "excel": "excel",
    "parquet": "parquet",
    "text": "text",
    "lines": "lines",
    "markdown": "markdown",
    "pdf": "pdf",
    "word": "word",
    "rtf": "rtf",
    "email": "mail",
    "html": "html",
    "warc": "warc",
    "wet": "warc",
    "rss": "feeds",
    "atom": "feeds",
    "mediawiki": "mediawiki",
    "wikiextractor-doc": "wikiextractor",
    "pubmed": "pubmed",
    "medline": "medline",
    "conceptnet": "conceptnet",
}
LAYOUTS = (*SIGNATURES, "plain", "beir", "dpr", "scifact")
"""Names that say what a record's fields mean, and leave the kind of file to be recognised."""


class Format(Protocol):
    """A module or an object that reads one kind of file.

    One from another package may also have `recognises(file) -> bool`, which looks at `file.head`
    and `file.suffix`, and is asked before the built-in formats.
    """

    def split(self, file: SourceFile, options: ReadOptions) -> Iterable[Piece]:
        """Cut a file into pieces that carry this format's name. Runs in one process."""

    def parse(self, piece: Piece, options: ReadOptions) -> Iterable[Record]:
        """Give a record for each one in the piece, `Rejected` if malformed. Runs in any process."""


@cache
def plugins() -> dict[str, Format]:
    from importlib.metadata import entry_points

    loaded = {}
    for entry in sorted(entry_points(group=ENTRY_POINTS), key=lambda entry: entry.name):
        try:
            loaded[entry.name] = entry.load()
        except Exception as error:
            raise InputError(
                f"The format {entry.name!r} ({entry.value}) does not load: {error}."
                " Mend or uninstall its package"
            ) from error
    return loaded


def check_format(name: str | None) -> None:
    if name and name not in (*_MODULES, *LAYOUTS) and name not in plugins():
        names = ", ".join(sorted({*_MODULES, *LAYOUTS, *plugins()}))
        raise OptionError(f"There is no format {name!r}. Choose from {names}")


def load(name: str) -> Format:
    if name in _MODULES:
        return cast(Format, import_module(f"{__name__}.{_MODULES[name]}"))
    check_format(name)
    return plugins()[name]
