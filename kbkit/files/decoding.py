"""Bytes to text. The formats read only UTF-8."""

import codecs
import logging
import math
import re
from collections.abc import Iterator
from itertools import chain

from charset_normalizer import from_bytes
from w3lib.encoding import html_to_unicode, read_bom

from kbkit.errors import InputError, OptionError
from kbkit.files.inputs import BLOCK_BYTES, SourceFile

logger = logging.getLogger(__name__)

SURROGATE = re.compile("[\ud800-\udfff]")
# Prose in Windows-1252 scores about 0.01. Other alphabets and damaged UTF-8 mostly score more.
_MOST_CHAOS = 0.1
# One bad byte makes the library drop UTF-8. An answer that reads "é" as "Ã©" is refused.
_GARBLED = re.compile("[Â-ÅÐÑ][\xa1-\xbf]|â€")


def check_encoding(encoding: str | None) -> None:
    try:
        "a".encode(encoding or "utf-8")
    except LookupError, UnicodeError:
        raise OptionError(f"{encoding!r} is not an encoding. Try utf-8 or cp1252") from None


def _encoding_of(data: bytes) -> str:
    """Windows-1252 if the library finds nothing else. All the rest has to be valid UTF-8."""
    matches = from_bytes(
        data,
        cp_isolation=["utf_8", "cp1252"],
        threshold=math.inf,  # Or it drops sound UTF-8 that is full of symbols.
        preemptive_behaviour=False,  # Or it obeys any "charset=" in the text.
        steps=1,  # Its usual short samples score high for the words that they cut.
        chunk_size=1 << 15,
    )
    only = matches.best() if len(matches) == 1 else None
    is_sound = only and only.chaos < _MOST_CHAOS and not _GARBLED.search(str(only))
    return only.encoding if only and is_sound else "utf_8"


def opening_text(file: SourceFile, encoding: str | None) -> str:
    """The start of a file, good enough to recognise its format by."""
    encoding = encoding or read_bom(file.head)[0] or "utf_8"
    return file.head.decode(encoding, "replace").lstrip("\ufeff")


def utf8_blocks(file: SourceFile, encoding: str | None) -> Iterator[bytes]:
    """A file as UTF-8. Invalid bytes are left in, for the reader to reject their records."""
    blocks, encoding = file.blocks(), encoding or read_bom(file.head)[0]
    for block in blocks:
        if not encoding:
            if block.isascii():  # Which tells nothing about the rest.
                yield block
                continue
            block += file.stream.readline(BLOCK_BYTES)  # So that no character is cut in two.
            if (encoding := _encoding_of(block)) == "cp1252":
                logger.info("%s is read as Windows-1252. --encoding names another.", file.name)
        if codecs.lookup(encoding).name.startswith("utf-8"):
            yield block.removeprefix(codecs.BOM_UTF8)
            yield from blocks
            return
        try:
            for text in codecs.iterdecode(chain([block], blocks), encoding):
                yield text.removeprefix("\ufeff").encode()
        except UnicodeError as error:
            raise InputError(
                f"{file.name} is not valid {encoding}. Name its encoding with --encoding"
            ) from error


def page_text(body: bytes, encoding: str | None = None, media_type: str | None = None) -> str:
    """A web page or a feed, which names its own encoding, as a browser reads it."""
    if body[-5:].lower() == b"<meta":  # The library panics on a page that is cut off just here.
        body = body[:-5]
    return body.decode(encoding, "replace") if encoding else html_to_unicode(media_type, body)[1]


def is_encodable(text: str) -> bool:
    try:
        return text.isascii() or bool(text.encode())
    except UnicodeEncodeError:
        return False


def unix_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
