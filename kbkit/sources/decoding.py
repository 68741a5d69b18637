"""Bytes in any encoding to UTF-8, which is all that the formats have to read."""

import codecs
import json
import logging
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain

from kbkit.errors import InputError, OptionError
from kbkit.sources.files import SourceFile
from kbkit.sources.pieces import PIECE_BYTES

logger = logging.getLogger(__name__)

SURROGATE = re.compile("[\ud800-\udfff]")
_DECLARED = re.compile(rb"""<(?:\?xml|meta)[^<>]*?(?:encoding|charset)=["']?([\w-]+)""", re.I)
_MEANS_WESTERN = re.compile(
    r"iso-8859-1|latin-?1|us-ascii", re.IGNORECASE
)  # As browsers take them.
_CONTROL = re.compile("[\x00-\x08\x0e-\x1a]")


def check_encoding(encoding: str | None) -> None:
    try:
        "a".encode(encoding or "utf-8")
    except (LookupError, UnicodeError):
        raise OptionError(f"{encoding!r} is not an encoding. Try utf-8 or cp1252") from None


def opening_text(file: SourceFile, encoding: str | None) -> str | None:
    """The start of a file, good enough to recognise its format by. `None` if it is not text."""
    encoding = encoding or json.detect_encoding(file.head)
    text = file.head.decode(encoding, "replace").removeprefix("\ufeff")
    sample = text[:4096]
    odd = len(_CONTROL.findall(sample))
    if encoding.startswith(("utf-16", "utf-32")):
        odd += sample.count("\ufffd")
    if encoding.endswith(("-be", "-le")) and not re.search("[ -~]{2}", sample):
        return None  # There is no byte-order mark, only a zero byte at the start.
    return None if odd > 2 + len(sample) // 20 else text


def is_blank(file: SourceFile, encoding: str | None) -> bool:
    text = opening_text(file, encoding) if len(file.head) < 1024 else None
    return text is not None and not text.strip()


def utf8_blocks(file: SourceFile, encoding: str | None) -> Iterator[bytes]:
    """A file as UTF-8. A stray byte is left in, so that it costs one record and not the file."""
    blocks = iter(partial(file.stream.read, PIECE_BYTES), b"")
    if not encoding and (marked := json.detect_encoding(file.head)) != "utf-8":
        encoding = marked
    for block in blocks:
        if not encoding and block.isascii():  # Which tells nothing about the rest.
            yield block
            continue
        encoding = encoding or _encoding_of(block, file)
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


def _encoding_of(block: bytes, file: SourceFile) -> str:
    text = codecs.getincrementaldecoder("utf-8")("replace").decode(block)
    broken = text.count("\ufffd") - block.count("\ufffd".encode())
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    if beyond_ascii >= 2 * broken and (beyond_ascii or len(block) == PIECE_BYTES):
        return "utf-8"
    from charset_normalizer import from_bytes

    declared = _DECLARED.search(file.head, 0, 4096)
    name = declared[1].decode().lower() if declared else "cp1252"
    if name.startswith("utf") or _MEANS_WESTERN.fullmatch(name):
        name = "cp1252"
    guess = from_bytes(block, cp_isolation=[name], threshold=0.5).best()
    if guess is None:
        raise InputError(
            f"{file.name} is not UTF-8, UTF-16 or Windows-1252. Name its encoding with --encoding"
        )
    if not declared:
        logger.info("%s is not UTF-8, so it is read as Windows-1252.", file.name)
    return guess.encoding


def page_text(body: bytes, charset: str) -> str:
    """A fetched page, in the encoding that its server or its own markup names."""
    if not charset and (declared := _DECLARED.search(body, 0, 4096)):
        charset = declared[1].decode()
    if _MEANS_WESTERN.fullmatch(charset):
        charset = "cp1252"
    try:
        return SURROGATE.sub("\ufffd", body.decode(charset or "utf-8", "replace"))
    except (LookupError, ValueError):
        return body.decode(errors="replace")


def is_encodable(text: str) -> bool:
    try:
        return text.isascii() or bool(text.encode())
    except UnicodeEncodeError:
        return False


def unix_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
