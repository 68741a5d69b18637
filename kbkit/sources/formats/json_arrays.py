"""JSON that is not one record a line: an array of records, bare or inside an API's reply."""

import json
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from kbkit.errors import InputError
from kbkit.files.decoding import utf8_blocks
from kbkit.files.inputs import SourceFile
from kbkit.sources.cutting import packed_pieces
from kbkit.sources.fields import CLAIM_FIELDS, field_key
from kbkit.sources.formats.json_lines import decode_row
from kbkit.sources.layouts import Located, documents
from kbkit.sources.pieces import (
    RECORD_BYTES,
    TOO_DEEP,
    TOO_LARGE,
    Piece,
    ReadOptions,
    Record,
    Rejected,
)

_WRAPPERS = ("message", "response")
_ARRAYS = ["items", "docs", "results", "data", "documents", "articles", "records", "rows"]
_ARRAYS += ["papers", "entries", "passages", "corpus", "examples", "claims", "queries"]
_ARRAYS += ["datafeedelement", "faq", "faqs", "questions"]
# An object with one of these is a record, whatever arrays it also has.
_TEXTS = {*CLAIM_FIELDS, "contents", "content", "body", "abstract"} - {"query", *_ARRAYS}
_OPENS_ARRAY = re.compile(rf'"(?:{"|".join(_ARRAYS)})"\s*:\s*\[|"message-type"', re.IGNORECASE)
_SPACE = re.compile(r"[ \t\r\n]*")


def is_json_lines(opening: str) -> bool:
    """Whether JSON that starts like this has a record on each line."""
    first, _, rest = opening.lstrip().partition("\n")
    if first.startswith("["):
        return rest.startswith("{") and first.rstrip().endswith("]")
    if _OPENS_ARRAY.search(first):
        try:
            return not _TEXTS.isdisjoint(map(field_key, json.loads(first)))
        except ValueError, RecursionError:
            return False
    return not rest.lstrip().startswith(('"', "}"))


def split(file: SourceFile, options: ReadOptions) -> Iterator[Piece]:
    records = _Walk(file, options).records()
    return packed_pieces("json", file.name, ((record, len(record[1])) for record in records))


def parse(piece: Piece, options: ReadOptions) -> Iterator[Record]:
    return documents(rows(piece), piece.source, options)


def rows(piece: Piece) -> Iterator[Located]:
    for line, data in msgspec.msgpack.decode(piece.payload)[1]:
        if row := decode_row(piece.source, line, data):
            yield row


class _Walk:
    """Steps through a file's outer brackets, and leaves each record to the standard decoder.

    The streaming libraries (ijson, json-stream) give no line numbers, and give up on a whole file
    for one stray byte. ijson also refuses NaN and integers past 64 bits.

    The buffer is UTF-8 read as Latin-1, so a slice of it turns back into the same bytes.
    """

    def __init__(self, file: SourceFile, options: ReadOptions) -> None:
        self._source = file.name
        self._blocks = utf8_blocks(file, options.encoding)
        self._texts = _TEXTS | {field_key(options.text_field or "text")}
        self._decode = json.JSONDecoder(strict=False).raw_decode
        self._buffer = ""
        self._at = 0
        self._line = 1

    def records(self) -> Iterator[tuple[int, bytes]]:
        while first := self._peek():
            if first not in "[{":
                raise self._error("not valid JSON: expected an array or an object")
            yield from self._array() if first == "[" else self._object(wrapped=False)

    def _array(self) -> Iterator[tuple[int, bytes]]:
        for _ in self._members("]"):
            line, data = self._line, self._value()[1]
            yield line, b'{"text":%b}' % data if data.startswith(b'"') else data

    def _object(self, *, wrapped: bool) -> Iterator[tuple[int, bytes]]:
        line, members = self._line, bytearray()
        is_record = is_reply = False
        for _ in self._members("}"):
            name, data = self._value()
            if not isinstance(name, str) or self._peek() != ":":
                raise self._error("not valid JSON: expected a name and a colon")
            self._at += 1
            key, first = field_key(name), self._peek()
            if not is_record and key in _ARRAYS and first == "[":
                is_reply = True
                yield from self._array()
            elif not is_record and not wrapped and key in _WRAPPERS and first == "{":
                is_reply = True
                yield from self._object(wrapped=True)
            else:
                is_record |= key in self._texts
                members += b",%b:%b" % (data, self._value()[1])
                if len(members) > RECORD_BYTES:
                    raise self._error(TOO_LARGE)
        if is_record or not is_reply:
            yield line, b"{%b}" % bytes(members[1:])

    def _members(self, closer: str) -> Iterator[None]:
        """Stop at each member of the array or object that opens here."""
        self._at += 1
        while (first := self._peek()) != closer:
            if not first:
                raise self._error(f"the file is cut short: {closer!r} is missing")
            yield
            if (after := self._peek()) == ",":
                self._at += 1
            elif after not in (closer, ""):
                raise self._error(f"not valid JSON: expected ',' or {closer!r}")
        self._at += 1

    def _peek(self) -> str:
        """The next character that is not space, or nothing at the end of the file."""
        while True:
            if space := _SPACE.match(self._buffer, self._at):
                self._move(space.end())
            if self._at < len(self._buffer) or not self._extend():
                return self._buffer[self._at : self._at + 1]

    def _value(self) -> tuple[Any, bytes]:
        while True:
            try:
                value, end = self._decode(self._buffer, self._at)
            except json.JSONDecodeError as error:
                unfinished = error.msg.startswith("Unterm") or error.pos > len(self._buffer) - 16
                if unfinished and self._extend():
                    continue
                self._move(error.pos)
                cause = (
                    "the file is cut short or not valid JSON" if unfinished else "not valid JSON"
                )
                raise self._error(f"{cause}: {error.msg.removesuffix(' at')}") from None
            except RecursionError:
                raise self._error(TOO_DEEP) from None
            except ValueError as error:
                raise self._error(str(error)) from None
            if end - self._at > RECORD_BYTES:
                raise self._error(TOO_LARGE)
            # A number that ends near the end of the buffer may go on in the next block.
            if type(value) not in (int, float) or end < len(self._buffer) - 2 or not self._extend():
                data = self._buffer[self._at : end].encode("latin-1")
                self._move(end)
                return value, data

    def _move(self, to: int) -> None:
        self._line += self._buffer.count("\n", self._at, to)
        self._at = to

    def _extend(self) -> bool:
        """Double what is held, so that a long record is decoded only a few times."""
        held = len(self._buffer) - self._at
        if held > RECORD_BYTES:
            raise self._error(TOO_LARGE)
        more = bytearray()
        for block in self._blocks:
            more += block
            if len(more) > min(held, RECORD_BYTES - held):
                break
        if more:
            self._buffer, self._at = self._buffer[self._at :] + more.decode("latin-1"), 0
        return bool(more)

    def _error(self, cause: str) -> InputError:
        return InputError(str(Rejected(self._source, self._line, cause)))
