"""PDF: a file is one document. A scan without a text layer is an empty one."""

import io
import logging
import re
from collections.abc import Iterator
from functools import partial

import pypdf

from kbkit.records import Document
from kbkit.sources.cutting import whole_piece
from kbkit.sources.decoding import SURROGATE
from kbkit.sources.fields import known
from kbkit.sources.files import SourceFile
from kbkit.sources.markup import squeezed
from kbkit.sources.pieces import (
    PIECE_BYTES,
    RECORD_BYTES,
    TOO_LARGE,
    MalformedError,
    Piece,
    ReadOptions,
    Record,
)

_BROKEN_WORD = re.compile(r"(?<=[a-z]{2})-\n(?=[a-z]{2})|(?<=\w-)\n")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})

logging.getLogger("pypdf").addHandler(logging.NullHandler())


def split(file: SourceFile, options: ReadOptions) -> Iterator[Piece]:
    yield whole_piece("pdf", file, iter(partial(file.stream.read, PIECE_BYTES), b""), cost=30)


def parse(piece: Piece, options: ReadOptions) -> Iterator[Record]:
    pages, size = [], 0
    try:
        reader = pypdf.PdfReader(io.BytesIO(piece.payload))
        for page in reader.pages:
            pages.append(page.extract_text())
            if (size := size + len(pages[-1])) > RECORD_BYTES:
                raise ValueError(TOO_LARGE)
        about = reader.metadata or pypdf.DocumentInformation()
        title, author = about.title, about.author
    except Exception as error:  # pypdf lets many kinds through on a damaged file.
        raise MalformedError(f"the PDF is damaged or locked: {_clean(error)}") from error
    text = _BROKEN_WORD.sub("", "\n".join(pages).translate(_LIGATURES))
    paragraphs = filter(None, map(_clean, re.split(r"\n[ \t]*\n", text)))
    meta = known({"author": _clean(author), "pages": len(pages)})
    yield Document(piece.id, _clean(title), "\n\n".join(paragraphs), meta)


def _clean(text: object) -> str:
    return squeezed(SURROGATE.sub("\ufffd", str(text or "")).replace("\0", ""))
