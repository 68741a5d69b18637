"""A saved e-mail, or a web page saved as one file (.mhtml). Attachments are not read."""

import re
from collections.abc import Iterator
from email import message_from_bytes, policy
from email.message import Message

from kbkit.files.decoding import SURROGATE, page_text, unix_newlines
from kbkit.files.inputs import SourceFile
from kbkit.records import Document
from kbkit.sources.blocks import joined, unwrapped
from kbkit.sources.cutting import whole_piece
from kbkit.sources.fields import iso_day, known
from kbkit.sources.markup import squeezed
from kbkit.sources.pages.reading import fragment_text
from kbkit.sources.pieces import MalformedError, Piece, ReadOptions, Record

_QUOTED_LINES = re.compile(r"(?:^>.*\n?)+", re.MULTILINE)
_QUOTE_SIGNS = re.compile(r"^[> ]+", re.MULTILINE)


def split(file: SourceFile, options: ReadOptions) -> Iterator[Piece]:
    yield whole_piece("email", file, file.blocks(), cost=30)


def parse(piece: Piece, options: ReadOptions) -> Iterator[Record]:
    try:
        message = message_from_bytes(piece.payload, policy=policy.default)
        title, date, sender = (_header(message[name]) for name in ("subject", "date", "from"))
        root = message.get_body(("html",)) or message
        url = _header(root["content-location"])
        text = _decoded(root, options) if url else _shown(message, options)
    except Exception as error:  # The parser lets many kinds through on a malformed header.
        raise MalformedError(f"the message is damaged: {error}") from error
    if url:
        from kbkit.sources.formats.html import page

        yield page(piece.id, text, url)
    else:
        yield Document(piece.id, title, text, known({"date": iso_day(date), "source": sender}))


def _shown(part: Message, options: ReadOptions) -> str:
    """The text that a mail program shows. A picture in the body cuts it into several parts."""
    if part.get_content_disposition() == "attachment":
        return ""
    if part.is_multipart():
        inner = (each for each in part.get_payload() if isinstance(each, Message))
        texts = filter(None, (_shown(each, options) for each in inner))
        is_choice = part.get_content_subtype() in ("alternative", "related")
        return next(texts, "") if is_choice else "\n\n".join(texts)
    if part.get_content_type() == "text/html":
        return fragment_text(_decoded(part, options))
    if part.get_content_type() != "text/plain":
        return ""
    return joined(unwrapped(_QUOTED_LINES.sub(_quotation, _decoded(part, options))))


def _quotation(lines: re.Match[str]) -> str:
    """One sign for each quoted paragraph, and none inside its sentences."""
    return "".join(f"\n\n> {each}\n\n" for each in unwrapped(_QUOTE_SIGNS.sub("", lines[0])))


def _decoded(part: Message, options: ReadOptions) -> str:
    body = part.get_payload(decode=True)
    body = body if isinstance(body, bytes) else b""
    return unix_newlines(page_text(body, options.encoding, _header(part["content-type"])))


def _header(value: object) -> str:
    return squeezed(SURROGATE.sub("\ufffd", str(value or "")))
