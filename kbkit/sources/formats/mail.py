"""A saved e-mail, or a web page saved as one file (.mhtml). Attachments are not read."""

from collections.abc import Iterator
from email import message_from_bytes, policy

from kbkit.records import Document
from kbkit.sources.cutting import whole_piece
from kbkit.sources.decoding import SURROGATE, page_text, unix_newlines
from kbkit.sources.fields import iso_day, known
from kbkit.sources.files import SourceFile
from kbkit.sources.markup import paragraphs, plain_text, squeezed
from kbkit.sources.pieces import MalformedError, Piece, ReadOptions, Record


def split(file: SourceFile, options: ReadOptions) -> Iterator[Piece]:
    yield whole_piece("email", file, file.blocks(), cost=30)


def parse(piece: Piece, options: ReadOptions) -> Iterator[Record]:
    try:
        message = message_from_bytes(piece.payload, policy=policy.default)
        title, date, sender = (_header(message[name]) for name in ("subject", "date", "from"))
        part = message.get_body(("plain", "html")) or message
        body, media_type = part.get_payload(decode=True), _header(part["content-type"])
        url = _header(part["content-location"])
    except Exception as error:  # The parser lets many kinds through on a malformed header.
        raise MalformedError(f"the message is damaged: {error}") from error
    if not isinstance(body, bytes) or part.get_content_maintype() != "text":
        body = b""
    text = unix_newlines(page_text(body, options.encoding, media_type))
    if url:
        from kbkit.sources.formats.html import page

        yield page(piece.id, text, url)
    else:
        is_html = part.get_content_subtype() == "html"
        text = plain_text(text) if is_html else paragraphs(text.split("\n\n"))
        yield Document(piece.id, title, text, known({"date": iso_day(date), "source": sender}))


def _header(value: object) -> str:
    return squeezed(SURROGATE.sub("\ufffd", str(value or "")))
