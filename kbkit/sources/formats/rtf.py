"""Rich Text Format, as news databases export it: a file is one document."""

import re
from collections.abc import Iterator

from striprtf.striprtf import rtf_to_text

from kbkit.files.inputs import SourceFile
from kbkit.records import Document
from kbkit.sources.cutting import whole_piece
from kbkit.sources.markup import EXPONENT, paragraphs
from kbkit.sources.pieces import MalformedError, Piece, ReadOptions, Record

# The library drops all formatting, so it would read a 4 corrected to 7 as 47, and 10^5 as 105.
_STRUCK = re.compile(r"\\(?<!\\\\)(deleted|strike)\b(?:[^\\{}]++|\\(?!\1[0]|plain).)*+", re.DOTALL)
_RAISED = re.compile(r"\\(?<!\\\\)(?:super|up(?:[4-9]|[1-9][0-9])?)\b ?")  # In half points.
_EXPONENT_MARK = re.compile(rf"\0(?<=[0-9]\0)(?={EXPONENT.pattern})")


def split(file: SourceFile, options: ReadOptions) -> Iterator[Piece]:
    yield whole_piece("rtf", file, file.blocks(), cost=30)


def parse(piece: Piece, options: ReadOptions) -> Iterator[Record]:
    markup = _RAISED.sub("\0", _STRUCK.sub("", piece.payload.decode("cp1252", "replace")))
    try:
        text = rtf_to_text(markup, errors="replace")  # type: ignore[no-untyped-call]
    except (ValueError, LookupError, TypeError, OverflowError) as error:
        raise MalformedError(f"the RTF is damaged: {error}") from error
    # RTF escapes are UTF-16 code units, so an emoji comes as two halves.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = _EXPONENT_MARK.sub("^", text).replace("\0", "")
    yield Document(piece.id, "", paragraphs(text.split("\n")))
