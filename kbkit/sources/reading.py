"""Sources to records: `split` runs in one process, and `parse` in as many as there are."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any, cast

from kbkit.errors import InputError
from kbkit.files.decoding import check_encoding
from kbkit.files.inputs import FileError, PathName, SourceFile
from kbkit.files.listing import open_files
from kbkit.records import Document
from kbkit.sources import formats
from kbkit.sources.cutting import SETTLED, settled, settled_record
from kbkit.sources.fields import header_keys, missing_field
from kbkit.sources.formats.json_lines import object_pieces
from kbkit.sources.pieces import Filtered, MalformedError, Piece, ReadOptions, Record, Rejected
from kbkit.sources.recognition import UnknownFormatError, is_blank, recognise
from kbkit.sources.strays import Strays

logger = logging.getLogger(__name__)

Sources = PathName | Iterable[PathName] | Iterable[Document | Mapping[str, Any]]
"""Files, folders, globs or `-`, or else the documents themselves. A string is never a text."""


def split(sources: Sources, options: ReadOptions, exclude: Path | None = None) -> Iterator[Piece]:
    """Cut the sources into pieces, in a fixed order. Nothing under `exclude` is read."""
    formats.check_format(options.format)
    check_encoding(options.encoding)
    single = isinstance(sources, str | os.PathLike | Mapping | Document)
    items = iter(cast(Iterable[Any], [sources] if single else sources))
    if (first := next(items, None)) is None:
        return
    items = chain([first], items)
    if isinstance(first, str | os.PathLike):
        pieces = _file_pieces(list(items), options, exclude)
    else:
        pieces = object_pieces(items, "the documents given")
    yield from _with_titles(pieces, options) if options.title_field else pieces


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
        yield from records
    except MalformedError as error:
        yield Rejected(piece.source, piece.line, str(error))


def _file_pieces(paths: list[Any], options: ReadOptions, exclude: Path | None) -> Iterator[Piece]:
    if not all(isinstance(path, str | os.PathLike) for path in paths):
        raise InputError("The sources mix paths with documents. Give one kind or the other")
    strays, any_read = Strays(options.include), False
    for file in open_files(paths, exclude=exclude):
        try:
            for piece in () if strays.passes_over(file) else _pieces(file, options):
                any_read = True
                yield piece
        except UnknownFormatError:
            if not file.found:
                raise
            strays.add_unknown(file)
            yield settled(Filtered("file of an unknown format"))
        except FileError as error:
            if not file.found:
                raise
            yield settled(Rejected(file.name, 1, error.cause))
    strays.note()
    if not any_read:
        raise InputError(f"{', '.join(map(str, paths[:3]))}: there are no records to read")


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
