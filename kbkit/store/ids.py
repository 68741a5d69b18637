"""Ids: how they compare, and how a passage's is made from its document's."""

from collections.abc import Iterable
from unicodedata import normalize

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from kbkit.records import Document
from kbkit.text.keys import keys_of


def canonical(id: str) -> str:
    """The form in which ids compare, whether their accents are composed or not."""
    return normalize("NFC", id)


def forms(id: str) -> set[str]:
    """The spellings under which a shard may list an id. Format 1 hashed each as it was written."""
    return {id} if id.isascii() else {id, canonical(id), normalize("NFD", id)}


def lookup_keys(ids: Iterable[str]) -> NDArray[np.uint64]:
    return keys_of({each for id in ids for each in forms(id)})


def as_passages(document: Document, texts: list[str]) -> list[Document]:
    """Passage `n` has the id `ID#n`, and its document's title and meta.

    The meta also has `ID` as `document`, unless that field is the user's own.
    """
    meta = {**document.meta, "document": document.meta.get("document", document.id)}
    return [
        Document(f"{document.id}#{number}", document.title, text, meta)
        for number, text in enumerate(texts, 1)
    ]


def whole_id(passage_id: str) -> str:
    """The id of the document that a passage was cut from."""
    return passage_id.rpartition("#")[0]


def renamed(document: Document, name: str, is_passage: bool) -> Document:
    """A stored document, or a passage of one, under the id that the ledger gives the document."""
    if not is_passage:
        return replace(document, id=name)
    stored, _, number = document.id.rpartition("#")
    meta = document.meta
    if meta.get("document") == stored:
        meta = {**meta, "document": name}
    return replace(document, id=f"{name}#{number}", meta=meta)
