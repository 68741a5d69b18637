"""A warning where a field that is not read looks more like the text than the one that is."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from msgspec.structs import replace

from kbkit.records import Document
from kbkit.sources import formats
from kbkit.sources.bodies import is_aside, prose_of
from kbkit.sources.pieces import Piece, ReadOptions

logger = logging.getLogger(__name__)

_FILES = 8
_RECORDS = 20
_BYTES = 1 << 16
_LONGER = 1.5
_OF_REVIEW = ("claim", "rating", "explanation")  # A fact-check leaves these out on purpose.


def with_field_notes(pieces: Iterable[Piece], options: ReadOptions) -> Iterator[Piece]:
    """The pieces as they are. The first records of the first few files are looked at."""
    seen: set[str] = set()
    noted: set[str] = set()
    for piece in pieces:
        is_new = len(seen) < _FILES and piece.source not in seen
        if is_new and piece.format in ("jsonl", "json", "csv") and not options.text_field:
            seen.add(piece.source)
            for name in _longer_fields(piece, options):
                if name not in noted:
                    noted.add(name)
                    logger.warning(
                        "%s: the field %r is longer than the text, and is not searched."
                        " If it is the text, name it with --text-field.",
                        piece.source,
                        name,
                    )
        yield piece


def _longer_fields(piece: Piece, options: ReadOptions) -> list[str]:
    if piece.format == "jsonl" and (end := piece.payload.find(b"\n", _BYTES)) > 0:
        piece = replace(piece, payload=piece.payload[:end])
    records = islice(formats.load(piece.format).parse(piece, options), _RECORDS)
    documents = [one for one in records if isinstance(one, Document)]
    counts = Counter(
        name
        for document in documents
        for name, value in document.meta.items()
        if not (is_aside(name) or (name in _OF_REVIEW and "rating" in document.meta))
        and len(prose_of(value)) > _LONGER * len(document.text)
    )
    return [name for name, count in counts.items() if 2 * count > len(documents)]
