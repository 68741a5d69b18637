"""The values that pass between kbkit's layers."""

from collections.abc import Callable
from enum import StrEnum
from typing import Any

from msgspec import Struct

Meta = dict[str, Any]


class Document(Struct, frozen=True):
    """A text in a knowledge base. `meta` holds every other field of its source record."""

    id: str
    title: str
    text: str
    meta: Meta = {}


class Hit:
    """A document that a search found. Its text is read from disk when first asked for."""

    __slots__ = ("_document", "_key", "_load", "kb", "score")

    def __init__(self, kb: str, score: float, load: Callable[[int], Document], key: int) -> None:
        self.kb = kb
        self.score = score
        self._load = load
        self._key = key
        self._document: Document | None = None

    @property
    def document(self) -> Document:
        if self._document is None:
            self._document = self._load(self._key)
        return self._document

    @property
    def id(self) -> str:
        return self.document.id

    @property
    def title(self) -> str:
        return self.document.title

    @property
    def text(self) -> str:
        return self.document.text

    @property
    def meta(self) -> Meta:
        return self.document.meta

    def __repr__(self) -> str:
        return f"Hit(kb={self.kb!r}, id={self.id!r}, title={self.title!r}, score={self.score:.3f})"


class Label(StrEnum):
    SUPPORTED = "SUPPORTED"
    REFUTED = "REFUTED"
    NOT_ENOUGH_INFO = "NOT_ENOUGH_INFO"


class Claim(Struct, frozen=True):
    """A statement to check. `label` is its known answer, and `meta` its file's other columns."""

    id: str
    text: str
    label: Label | None = None
    meta: Meta = {}
