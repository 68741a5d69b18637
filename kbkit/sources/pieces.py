"""The two steps of reading: one process cuts sources into pieces, and many parse the pieces."""

from dataclasses import dataclass

from msgspec import Struct

from kbkit.records import Document


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """How to read sources. What is left as `None` is worked out from the content."""

    format: str | None = None
    encoding: str | None = None
    id_field: str | None = None
    title_field: str | None = None
    text_field: str | None = None


class Piece(Struct, frozen=True):
    """About a megabyte of whole records, which parses without the rest of its source.

    The same input and options always give the same pieces, so a build can resume by their hash.
    """

    format: str
    source: str
    line: int
    payload: bytes
    cost: int = 1
    """Time to parse and index a byte of the payload, with JSON Lines as 1."""


class Replacement(Struct, frozen=True):
    """A document that, by its format's rules, takes the place of any earlier one with its id."""

    document: Document


class Deletion(Struct, frozen=True):
    """An order to drop the earlier document with this id."""

    id: str


class Filtered(Struct, frozen=True):
    """A sound record left out on purpose, such as a redirect or a retracted paper."""

    reason: str


class Rejected(Struct, frozen=True):
    """A malformed record."""

    source: str
    line: int
    cause: str

    def __str__(self) -> str:
        return f"{self.source}, line {self.line}: {self.cause}"


Record = Document | Replacement | Deletion | Filtered | Rejected
"""What parsing gives for each record. A document may have a blank id or text."""
