"""Plain text with one document a line."""

from collections.abc import Iterator

from kbkit.files.inputs import SourceFile
from kbkit.records import Document
from kbkit.sources.cutting import as_text, cut_pieces
from kbkit.sources.pieces import MalformedError, Piece, ReadOptions, Record, Rejected


def split(file: SourceFile, options: ReadOptions) -> Iterator[Piece]:
    return cut_pieces("lines", file, options)


def parse(piece: Piece, options: ReadOptions) -> Iterator[Record]:
    for line, data in enumerate(piece.payload.splitlines(), piece.line):
        try:
            if text := as_text(data).strip():
                yield Document("", "", text)
        except MalformedError as error:
            yield Rejected(piece.source, line, str(error))
