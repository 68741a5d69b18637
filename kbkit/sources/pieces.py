"""The two steps of reading: one process cuts sources into pieces, and many parse the pieces."""

from dataclasses import dataclass

from msgspec import Struct

from kbkit.files.inputs import BLOCK_BYTES
from kbkit.records import Document, Edge

PIECE_BYTES = BLOCK_BYTES
RECORD_BYTES = 64 << 20
NESTING_LEVELS = 100

PUBMED, WIKIMEDIA = "pubmed", "wikimedia"
"""The catalogues whose later records replace or delete earlier ones."""

OBJECTS = "the documents given"
"""What stands for the source of documents that are given in Python."""

TOO_LARGE = f"the record is larger than {RECORD_BYTES >> 20} MiB"
TOO_DEEP = f"the record is nested more than {NESTING_LEVELS} levels deep"
NOT_UTF8 = "the text is not valid UTF-8. Name the file's encoding with --encoding"


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """How to read sources. What is left as `None` is worked out from the content."""

    format: str | None = None
    encoding: str | None = None
    id_field: str | None = None
    title_field: str | None = None
    text_field: str | None = None
    include: str | None = None
    """A pattern such as `*.xml.gz`: other files in folders and archives are passed over."""
    intro: bool = False
    """Keep only what comes before the first heading of a Wikipedia article."""
    keep_retracted: bool = False
    language: str | None = None
    """Which of ConceptNet's languages to keep, if not `en`."""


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
    id: str = ""
    """The id of the document, where a whole file is one."""
    file: int = 0
    """Its file's place among those that are read. `split_files` sets it."""


class Replacement(Struct, frozen=True):
    """A document that, by its format's rules, takes the place of any earlier one with its id."""

    document: Document


class Deletion(Struct, frozen=True):
    """An order to drop the earlier document with this id, if there is one."""

    id: str
    reason: str = "deleted"
    catalogue: str = PUBMED
    """Whose id it is. Documents of another catalogue with that id stay."""


class Filtered(Struct, frozen=True, tag=True):
    """A sound record left out on purpose, such as a redirect or a retracted paper."""

    reason: str


class Passed(Struct, frozen=True, tag=True):
    """Many filtered records at once, by reason."""

    counts: dict[str, int]


class Rejected(Struct, frozen=True, tag=True):
    """A malformed record."""

    source: str
    line: int
    cause: str

    def __str__(self) -> str:
        return f"{self.source}, line {self.line}: {self.cause}"


class MalformedError(ValueError):
    """What is wrong with a record, raised by code that does not know where the record is."""


type Record = Document | Edge | Replacement | Deletion | Filtered | Passed | Rejected
"""What parsing gives for each record. A document may have a blank id or text."""
