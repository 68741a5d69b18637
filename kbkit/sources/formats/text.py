"""Plain text: a file is one document, whose id is its path."""

from collections.abc import Iterator

from kbkit.files.decoding import utf8_blocks
from kbkit.files.inputs import SourceFile
from kbkit.records import Document
from kbkit.sources.cutting import as_text, whole_piece
from kbkit.sources.pieces import Piece, ReadOptions, Record


def split(file: SourceFile, options: ReadOptions) -> Iterator[Piece]:
    yield whole_piece("text", file, utf8_blocks(file, options.encoding))


def parse(piece: Piece, options: ReadOptions) -> Iterator[Record]:
    yield Document(piece.id, "", as_text(piece.payload).strip())
