"""Sources to records: `split` runs in one process, and `parse` in as many as there are."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from kbkit.errors import InputError
from kbkit.files.decoding import check_encoding
from kbkit.files.inputs import FileError, PathName, SourceFile
from kbkit.files.listing import Entry, list_source, open_entry, reading
from kbkit.files.results import is_report_text
from kbkit.records import Document
from kbkit.sources import formats
from kbkit.sources.cutting import SETTLED, settled, settled_record
from kbkit.sources.field_notes import with_field_notes
from kbkit.sources.fields import header_keys, missing_field
from kbkit.sources.formats.json_lines import object_pieces
from kbkit.sources.objects import ArrowStream, documents_of
from kbkit.sources.paper_titles import with_paper_titles
from kbkit.sources.pieces import (
    OBJECTS,
    Filtered,
    MalformedError,
    Piece,
    ReadOptions,
    Record,
    Rejected,
)
from kbkit.sources.recognition import UnknownFormatError, is_blank, recognise
from kbkit.sources.strays import Strays

logger = logging.getLogger(__name__)

Sources = PathName | Iterable[PathName] | Iterable[Document | Mapping[str, Any]] | ArrowStream
"""Files, folders, globs or `-`, or else the documents themselves. A string is never a text."""


def split(sources: Sources, options: ReadOptions, exclude: Path | None = None) -> Iterator[Piece]:
    """Cut the sources into pieces, in a fixed order. Nothing under `exclude` is read."""
    paths, objects = paths_or_pieces(sources, options)
    files = [(entry, options) for path in paths for entry in list_source(path, exclude).entries]
    any_read = False
    for piece in completed(objects or split_files(files), options):
        any_read = any_read or not is_filtered(piece)
        yield piece
    if paths and not any_read:
        raise InputError(f"{', '.join(map(str, paths[:3]))}: there are no records to read")


def paths_or_pieces(
    sources: Sources, options: ReadOptions
) -> tuple[list[PathName], Iterator[Piece] | None]:
    """The paths that the sources are, or else the documents that they are, as pieces."""
    formats.check_format(options.format)
    check_encoding(options.encoding)
    items = documents_of(sources)
    if (first := next(items, None)) is None:
        return [], None
    if not isinstance(first, str | os.PathLike):
        return [], object_pieces(chain([first], items), OBJECTS)
    paths = [first, *items]
    if not all(isinstance(path, str | os.PathLike) for path in paths):
        raise InputError("The sources mix paths with documents. Give one kind or the other")
    return paths, None


def is_filtered(piece: Piece) -> bool:
    return piece.format == SETTLED and isinstance(settled_record(piece), Filtered)


def parse(piece: Piece, options: ReadOptions) -> Iterable[Record]:
    """One record for each that the piece holds. A malformed one comes as `Rejected`."""
    if piece.format == SETTLED:
        return [settled_record(piece)]
    records = formats.load(piece.format).parse(piece, options)
    return _whole_file(records, piece) if piece.id else records


def read(sources: Sources, options: ReadOptions = ReadOptions()) -> Iterator[Record]:  # noqa: B008
    """Both steps in this process."""
    for piece in split(sources, options):
        yield from parse(piece, options)


def _whole_file(records: Iterable[Record], piece: Piece) -> Iterator[Record]:
    try:
        for record in records:
            is_report = isinstance(record, Document) and is_report_text(record.text)
            yield Filtered("report of kbkit's") if is_report else record
    except MalformedError as error:
        yield Rejected(piece.source, piece.line, str(error))


def split_files(
    files: Sequence[tuple[Entry, ReadOptions]], skipped: Iterable[Entry] = ()
) -> Iterator[Piece]:
    """Cut files, each with its own options. `skipped` are the others in the same sources."""
    strays = {options: Strays(options) for options in {options for _, options in files}}
    for entry in skipped if files else ():
        if entry.path and entry.path.lower().endswith((".html", ".htm")):
            for each in strays.values():  # A saved page's folder belongs to it all the same.
                each.passes_over(SourceFile(entry.path, entry.relative, False, b"", BytesIO()))
    with reading([entry for entry, _ in files]) as advance:
        for index, (entry, options) in enumerate(files):
            for file in open_entry(entry, advance):
                for piece in _unless_stray(file, options, strays[options]):
                    yield replace(piece, file=index)
    for each in strays.values():
        each.note()


def _unless_stray(file: SourceFile, options: ReadOptions, strays: Strays) -> Iterator[Piece]:
    try:
        yield from () if strays.passes_over(file) else _pieces(file, options)
    except UnknownFormatError:
        if not file.found:
            raise
        strays.add_unknown(file)
        yield settled(Filtered("file of an unknown format"))
    except FileError as error:
        if not file.found:
            raise
        yield settled(Rejected(file.name, 1, error.cause))


def first_piece(entry: Entry, options: ReadOptions) -> Piece | None:
    strays = Strays(options)
    pieces = (each for file in open_entry(entry) for each in _unless_stray(file, options, strays))
    with closing(pieces):
        return next((piece for piece in pieces if not is_filtered(piece)), None)


def suits(piece: Piece, options: ReadOptions) -> bool:
    """Whether a piece's records have the fields that the options name."""
    if piece.id:
        return True
    found = [record for record in parse(piece, options) if isinstance(record, Document)]
    return any(document.title or not options.title_field for document in found)


def _pieces(file: SourceFile, options: ReadOptions) -> Iterator[Piece]:
    if is_blank(file, options.encoding):
        if not file.found:
            raise InputError(f"{file.name} is empty")
        yield Piece("text", file.name, 1, b"", id=file.relative)
        return
    pieces = iter(formats.load(_format_of(file, options)).split(file, options))
    if first := next(pieces, None):
        yield first
        yield from pieces
    elif not file.found:
        logger.info("%s holds no records.", file.name)


def _format_of(file: SourceFile, options: ReadOptions) -> str:
    if options.format and options.format not in formats.LAYOUTS:
        return options.format
    for name, plugin in formats.plugins().items():
        if not options.format and hasattr(plugin, "recognises") and plugin.recognises(file):
            return name
    format = recognise(file, options.encoding, header_keys(options))
    return "tsv" if (format, options.format) == ("text", "triples") else format


def completed(pieces: Iterable[Piece], options: ReadOptions) -> Iterator[Piece]:
    """The pieces, after the steps that look across them."""
    pieces = with_field_notes(with_paper_titles(pieces, options), options)
    return _with_titles(pieces, options) if options.title_field else pieces


def _with_titles(pieces: Iterator[Piece], options: ReadOptions) -> Iterator[Piece]:
    """Catch a misspelt title field. Any one record may lack a title, but not all the first."""
    for piece in pieces:
        found = [record for record in parse(piece, options) if isinstance(record, Document)]
        if found and not piece.id and not any(document.title for document in found):
            cause = missing_field("title", options.title_field, list(found[0].meta))
            raise InputError(f"{piece.source}: {cause}")
        yield piece
        if found:
            break
    yield from pieces
