"""Web archives: the pages of a WARC file, or the text that a WET file has extracted from them."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec
from warcio.bufferedreaders import BufferedReader
from warcio.recordloader import ArcWarcRecordLoader

from kbkit.errors import InputError
from kbkit.files.decoding import page_text
from kbkit.files.inputs import SourceFile, blaming
from kbkit.records import Document
from kbkit.sources.cutting import packed_pieces
from kbkit.sources.fields import known
from kbkit.sources.markup import host
from kbkit.sources.pieces import (
    RECORD_BYTES,
    TOO_LARGE,
    Filtered,
    MalformedError,
    Piece,
    ReadOptions,
    Record,
    Rejected,
)

_COST = 20
_LINE_BYTES = 1 << 16
_HEADER_BYTES = 1 << 20
# warcio would pass these on still compressed. It unpacks `br` if brotli is installed.
_PACKINGS = {"br", "zstd", "compress"} - set(BufferedReader.get_supported_decompressors())


class _Capture(msgspec.Struct, array_like=True):
    """What was fetched from one address. Its ordinal in the file stands in for a line number."""

    ordinal: int
    url: str
    crawled: str
    media_type: str
    body: bytes = b""
    left_out: str = ""


class _Metered:
    """Keeps a header that never ends from filling the memory."""

    def __init__(self, file: SourceFile) -> None:
        self._file = file
        self.read = file.stream.read
        self.header_bytes = 0

    def tell(self) -> int:  # Asked only of a record without a length, which is then refused.
        return 0

    def readline(self, size: int | None = None) -> bytes:
        line = self._file.stream.readline(min(size or _LINE_BYTES, _LINE_BYTES))
        self.header_bytes += len(line)
        if self.header_bytes > _HEADER_BYTES:
            raise InputError(f"{self._file.name} is damaged: a record's headers do not end")
        return line


def split(file: SourceFile, options: ReadOptions) -> Iterator[Piece]:
    for piece in packed_pieces("warc", file.name, _captures(file)):
        yield msgspec.structs.replace(piece, cost=_COST)


def _captures(file: SourceFile) -> Iterator[tuple[_Capture, int] | Rejected]:
    loader, stream, ordinal = ArcWarcRecordLoader(verify_http=False), _Metered(file), 0
    with blaming(file.name):
        while first := stream.readline():
            if not first.strip():
                continue
            ordinal += 1
            record = loader.parse_record_stream(stream, first, known_format="warc")
            if record.rec_headers.get_header("Content-Length") is None:
                raise EOFError(f"record {ordinal} has no length")
            if record.rec_type in ("response", "resource", "conversion"):
                capture = _capture(record, ordinal)
                too_large = len(capture.body) > RECORD_BYTES
                yield (
                    Rejected(file.name, ordinal, TOO_LARGE)
                    if too_large
                    else (capture, len(capture.body) + 100)
                )
            while record.raw_stream.read(_HEADER_BYTES):
                pass
            if record.raw_stream.limit:
                raise EOFError(f"record {ordinal} stops before its end")
            stream.header_bytes = 0


def _capture(record: Any, ordinal: int) -> _Capture:
    header, http = record.rec_headers.get_header, record.http_headers
    media_type = (http.get_header("Content-Type") if http else header("Content-Type")) or ""
    capture = _Capture(
        ordinal, header("WARC-Target-URI", ""), header("WARC-Date", "")[:10], media_type.lower()
    )
    if http and http.get_statuscode() != "200":
        capture.left_out = "failed or redirected request"
    elif not re.match(r"text/(html|plain)|application/xhtml|$", capture.media_type):
        capture.left_out = "not a web page"
    elif (packing := http and http.get_header("Content-Encoding", "").lower()) in _PACKINGS:
        capture.left_out = f"page compressed with {packing}"
    else:
        capture.body = record.content_stream().read(RECORD_BYTES + 1)
        if not media_type and not capture.body[:1024].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(
            b"<"
        ):
            capture.body, capture.left_out = b"", "not a web page"
    return capture


def parse(piece: Piece, options: ReadOptions) -> Iterator[Record]:
    for capture in msgspec.msgpack.decode(piece.payload, type=tuple[None, list[_Capture]])[1]:
        try:
            yield Filtered(capture.left_out) if capture.left_out else _document(capture)
        except MalformedError as error:
            yield Rejected(piece.source, capture.ordinal, f"{capture.url}: {error}")


def _document(capture: _Capture) -> Document:
    text = page_text(capture.body, media_type=capture.media_type)
    # A page was published no later than it was crawled.
    meta = {
        "date": capture.crawled,
        "url": capture.url,
        "source": host(capture.url),
        "crawled": capture.crawled,
    }
    if capture.media_type.startswith("text/plain"):
        lines = filter(None, map(str.strip, text.splitlines()))
        return Document(capture.url, "", "\n\n".join(lines), known(meta))
    from kbkit.sources.formats.html import page

    found = page(capture.url, text, capture.url)
    return Document(found.id, found.title, found.text, known(meta) | found.meta)
