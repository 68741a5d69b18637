"""Word's .docx: a file is one document, with its tracked changes accepted."""

import io
import re
from collections.abc import Iterator
from zipfile import ZipFile

import mammoth

from kbkit.files.inputs import SourceFile
from kbkit.files.unpacking import unzipped_size
from kbkit.records import Document
from kbkit.sources.cutting import whole_piece
from kbkit.sources.markup import title_and_text
from kbkit.sources.pieces import RECORD_BYTES, TOO_LARGE, MalformedError, Piece, ReadOptions, Record

_STYLES = "p[style-name='Title'] => h1:fresh\nstrike => !"
_MARKUP = (".xml", ".rels")
# Mammoth knows a superscript, but not text raised by two points or more, as LibreOffice writes one.
_RAISED = re.compile(rb'<w:position w:val="(?:[4-9]|[1-9][0-9])"')
_NOTE_LINK = re.compile(r'(?:<sup>)?<a href="#(?:foot|end)note-[^>]*>[^<]*</a>(?:</sup>)?')
_CELL_PARAGRAPH = re.compile(r"(?<=<t[dh]>)<p>|</p>(?=</t[dh]>)")


def split(file: SourceFile, options: ReadOptions) -> Iterator[Piece]:
    yield whole_piece("word", file, file.blocks(), cost=100)


def parse(piece: Piece, options: ReadOptions) -> Iterator[Record]:
    content = io.BytesIO(piece.payload)
    try:
        if unzipped_size(content, _MARKUP) > RECORD_BYTES:
            raise ValueError(TOO_LARGE)
        markup = mammoth.convert_to_html(
            _with_superscripts(content),
            style_map=_STYLES,
            include_embedded_style_map=False,
            convert_image=lambda image: [],
        ).value
    except Exception as error:  # Mammoth lets many kinds through on a damaged file.
        raise MalformedError(f"the Word file is damaged or locked: {error}") from error
    yield Document(piece.id, *title_and_text(_CELL_PARAGRAPH.sub("", _NOTE_LINK.sub("", markup))))


def _with_superscripts(content: io.BytesIO) -> io.BytesIO:
    with ZipFile(content) as original, ZipFile(copy := io.BytesIO(), "w") as changed:
        for name in {name for name in original.namelist() if name.endswith(_MARKUP)}:
            markup = _RAISED.sub(b'<w:vertAlign w:val="superscript"', original.read(name))
            changed.writestr(name, markup)
    return copy
