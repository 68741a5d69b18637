"""The ledger's matches, spelled out for people."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Literal

import numpy as np
from msgspec import field

from kbkit.duplicates.containment import Wording
from kbkit.records import Document, Meta, Result
from kbkit.store.ledger import NOBODY
from kbkit.store.snapshot import Snapshot

_MOST_COMPARED = 2000  # Past this, difflib skips very common items, to stay quick.


class Duplicate(Result, frozen=True):
    """A document that was hidden, or that stays although it nearly repeats another."""

    status: Literal["hidden", "disagrees"]
    kb: str
    id: str
    title: str
    text: str
    meta: Meta
    survivor: str | None
    """The id of the document that stands in for a hidden one."""
    matched: str
    """The id of what it was compared with: the survivor, or a link in a chain to it."""
    matched_kb: str
    similarity: float
    differences: list[tuple[str, str]] = field(default_factory=list)
    """Words of this document, each beside what the matched one has in their place."""


def list_duplicates(snapshot: Snapshot, name: str) -> Iterator[Duplicate]:
    """Matches within the knowledge base in ingest order, then those with other ones."""
    matches = snapshot.ledger.matches.select(snapshot.ledger.matches.matched != NOBODY)
    columns = (column.tolist() for column in (matches.positions, *matches[2:]))
    for document, position, survivor, matched, similarity in zip(
        snapshot.documents(matches.positions), *columns, strict=True
    ):
        other = snapshot.document(matched)
        stand_in = other if survivor in (matched, NOBODY) else snapshot.document(survivor)
        yield Duplicate(
            "disagrees" if survivor == NOBODY else "hidden",
            snapshot.origin(position) or name,
            document.id, document.title, document.text, document.meta,
            None if survivor == NOBODY else stand_in.id,
            other.id,
            snapshot.origin(matched) or name,
            round(similarity, 4),
            differences(document, other),
        )  # fmt: skip
    external = sorted(snapshot.ledger.external.items())
    documents = snapshot.documents(np.array([position for position, _ in external], np.int64))
    for document, (position, match) in zip(documents, external, strict=True):
        yield Duplicate(
            "hidden",
            snapshot.origin(position) or name,
            document.id, document.title, document.text, document.meta,
            match.id, match.id, match.kb, round(match.similarity, 4),
        )  # fmt: skip


def differences(document: Document, other: Document) -> list[tuple[str, str]]:
    if (document.title, document.text) == (other.title, other.text):
        return []
    one, two = Wording.of(document), Wording.of(other)
    found = [(one.title, two.title)] if one.title != two.title else []
    for left, right in _unequal(one.sentences, two.sentences):
        found += _unequal(left.split(), right.split())
    return found


def _unequal(left: list[str], right: list[str]) -> list[tuple[str, str]]:
    crowded = max(len(left), len(right)) > _MOST_COMPARED
    edits = SequenceMatcher(None, left, right, autojunk=crowded).get_opcodes()
    return [
        (" ".join(left[start:end]), " ".join(right[other_start:other_end]))
        for kind, start, end, other_start, other_end in edits
        if kind != "equal"
    ]
