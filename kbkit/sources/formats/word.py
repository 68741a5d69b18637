"""Word's .docx: a file is one document, with its tracked changes accepted."""

import io
import re
import zlib
from collections.abc import Iterator
from zipfile import BadZipFile, ZipFile

from kbkit.files.inputs import SourceFile
from kbkit.files.unpacking import unzipped_size
from kbkit.records import Document
from kbkit.sources import blocks
from kbkit.sources.cutting import whole_piece
from kbkit.sources.docx.body import Body
from kbkit.sources.docx.equations import M
from kbkit.sources.docx.styles import Numbering, Styles, W
from kbkit.sources.fields import known
from kbkit.sources.file_dates import stated_day
from kbkit.sources.pieces import RECORD_BYTES, TOO_LARGE, MalformedError, Piece, ReadOptions, Record
from kbkit.sources.raised import resolved
from kbkit.sources.xml_records import Element, parse_xml

# The strict kind of file has the same elements under other names.
_STRICT = {
    b"http://purl.oclc.org/ooxml/wordprocessingml/main": W[1:-1].encode(),
    b"http://purl.oclc.org/ooxml/officeDocument/math": M[1:-1].encode(),
}
_MAIN_PART = re.compile(r"word/document\d*\.xml")
_DAMAGE = (BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


def split(file: SourceFile, options: ReadOptions) -> Iterator[Piece]:
    yield whole_piece("word", file, file.blocks(), cost=30)


def parse(piece: Piece, options: ReadOptions) -> Iterator[Record]:
    content = io.BytesIO(piece.payload)
    try:
        if unzipped_size(content, ".xml") > RECORD_BYTES:
            raise ValueError(TOO_LARGE)
        with ZipFile(content) as archive:
            document = _document(piece.id, archive)
    except _DAMAGE as error:
        raise MalformedError(f"the Word file is damaged or locked: {error}") from error
    yield document


def _document(id: str, archive: ZipFile) -> Document:
    main = _part(archive, next(filter(_MAIN_PART.fullmatch, archive.namelist()), ""))
    if main is None:
        raise ValueError("it has no word/document.xml")
    styles, numbering = (_part(archive, f"word/{name}.xml") for name in ("styles", "numbering"))
    body = Body(Styles(styles), Numbering(numbering))
    found = body.read(main)
    title = resolved(found.pop(0).words) if found and found[0].level in (0, 1) else ""
    text = resolved(blocks.joined(block.written for block in found))
    text = blocks.joined([text, *map(resolved, _notes(archive, body))])
    return Document(id, title, text or title, known({"date": _date(archive)}))


def _notes(archive: ZipFile, body: Body) -> Iterator[str]:
    """Only those whose marks are seen: a deleted sentence takes its note with it."""
    marked = list(body.notes)
    for kind in dict.fromkeys(kind for kind, _ in marked):
        part = _part(archive, f"word/{kind}s.xml")
        notes = {note.get(f"{W}id"): note for note in (() if part is None else part)}
        for note in (notes[id] for each, id in marked if each == kind and id in notes):
            yield from (block.written for block in body.read(note))


def _date(archive: ZipFile) -> str:
    """When it was last saved. A file's creation is often that of its template."""
    core = _part(archive, "docProps/core.xml")
    stamps = (core.findtext(f"{{*}}{name}") for name in ("modified", "created") if core is not None)
    return next(filter(None, map(stated_day, stamps)), "")


def _part(archive: ZipFile, name: str) -> Element | None:
    if name not in archive.namelist():
        return None
    markup = archive.read(name)
    for strict, usual in _STRICT.items():
        markup = markup.replace(strict, usual)
    return parse_xml(markup)
