"""ConceptNet's assertions, cut down to the graph that QA-GNN and Decker search."""

from collections.abc import Iterator

import msgspec
import numpy as np
from numpy.typing import NDArray

from kbkit.files.inputs import SourceFile
from kbkit.records import Edge
from kbkit.sources.cutting import as_text, cut, settled
from kbkit.sources.pieces import (
    Filtered,
    MalformedError,
    Passed,
    Piece,
    ReadOptions,
    Record,
    Rejected,
)

# Each kept relation, with those that are merged into it. A star swaps head and tail.
_MERGED = {
    "Antonym": "DistinctFrom",
    "AtLocation": "LocatedNear",
    "CapableOf": "",
    "Causes": "CausesDesire MotivatedByGoal*",
    "CreatedBy": "",
    "Desires": "",
    "HasProperty": "",
    "HasSubevent": "HasFirstSubevent HasLastSubevent HasPrerequisite Entails MannerOf",
    "IsA": "InstanceOf DefinedAs",
    "MadeOf": "",
    "NotCapableOf": "",
    "NotDesires": "",
    "PartOf": "HasA*",
    "ReceivesAction": "",
    "RelatedTo": "SimilarTo Synonym",
    "UsedFor": "",
}
_RELATIONS = {
    f"/r/{name.rstrip('*')}": (merged, name.endswith("*"))
    for merged, others in _MERGED.items()
    for name in (merged, *others.split())
}
# These join so many concepts that a path through one means nothing.
_HUBS = frozenset(["uk", "us", "take", "make", "object", "person", "people"])

_EXTERNAL = "/r/ExternalURL"
_LINK = "external link"
_FOREIGN = "another language"
_ROW_SHAPE = np.frombuffer(b"\t\t\t\t\n", np.uint8)


class _Share(msgspec.Struct, array_like=True):
    """The rows that are left of a stretch, with their lines, and the count of the others."""

    passed: dict[str, int]
    lines: list[int]
    rows: list[bytes]


class _Details(msgspec.Struct):
    weight: float = 1.0


_decode_details = msgspec.json.Decoder(_Details).decode


def split(file: SourceFile, options: ReadOptions) -> Iterator[Piece]:
    for part in cut(file, options.encoding):
        if isinstance(part, Rejected):
            yield settled(part)
        else:
            share = _sifted(*part, _prefix(options))
            yield Piece("conceptnet", file.name, part[0], msgspec.msgpack.encode(share))


def _prefix(options: ReadOptions) -> str:
    return f"/c/{(options.language or 'en').lower()}/"


def _sifted(line: int, stretch: bytes, prefix: str) -> _Share:
    """Nine rows in ten are in other languages. Drop them without making a string of any."""
    data = np.frombuffer(stretch, np.uint8)
    marks = np.flatnonzero(data <= ord("\n"))
    regular = stretch.endswith(b"\n") and len(marks) % len(_ROW_SHAPE) == 0
    if not regular or (data[marks].reshape(-1, len(_ROW_SHAPE)) != _ROW_SHAPE).any():
        rows = stretch.splitlines()  # `parse` makes the same choices, and finds the fault.
        return _Share({}, list(range(line, line + len(rows))), rows)
    before_relation, before_head, before_tail, _, ends = marks.reshape(-1, len(_ROW_SHAPE)).T
    links = _followed_by(data, before_relation, f"{_EXTERNAL}\t")
    native = _followed_by(data, before_head, prefix) & _followed_by(data, before_tail, prefix)
    kept = np.flatnonzero(native & ~links)
    starts = np.concatenate([[0], ends[:-1] + 1])
    spans = zip(starts[kept].tolist(), ends[kept].tolist(), strict=True)
    passed = {_LINK: int(links.sum()), _FOREIGN: int((~native & ~links).sum())}
    return _Share(passed, (kept + line).tolist(), [stretch[start:end] for start, end in spans])


def _followed_by(data: NDArray[np.uint8], tabs: NDArray[np.intp], text: str) -> NDArray[np.bool_]:
    matches = np.ones(len(tabs), np.bool_)
    for offset, byte in enumerate(text.encode(), 1):
        matches &= data.take(tabs + offset, mode="clip") == byte
    return matches


def parse(piece: Piece, options: ReadOptions) -> Iterator[Record]:
    share, prefix = msgspec.msgpack.decode(piece.payload, type=_Share), _prefix(options)
    if counts := {reason: count for reason, count in share.passed.items() if count}:
        yield Passed(counts)
    for line, row in zip(share.lines, share.rows, strict=True):
        try:
            if row.strip():
                yield _assertion(as_text(row).split("\t", 5), prefix)
        except MalformedError as error:
            yield Rejected(piece.source, line, str(error))


def _assertion(cells: list[str], prefix: str) -> Edge | Filtered:
    if len(cells) != 5:
        raise MalformedError("a ConceptNet row has 5 cells with tabs between, and this has not")
    _, relation, start, end, details = cells
    if relation == _EXTERNAL:
        return Filtered(_LINK)
    if not (start.startswith(prefix) and end.startswith(prefix)):
        return Filtered(_FOREIGN)
    if relation not in _RELATIONS:
        return Filtered("context" if relation == "/r/HasContext" else "unused relation")
    # What follows the name is a part of speech and a sense: /c/en/accessory/n/wn/artifact.
    head, tail = start.split("/", 4)[3].lower(), end.split("/", 4)[3].lower()
    if not head or not tail:
        raise MalformedError("a concept has no name")
    if head == tail:
        return Filtered("self-loop")
    if prefix == "/c/en/" and (head in _HUBS or tail in _HUBS):
        return Filtered("hub")
    try:
        weight = _decode_details(details).weight
    except (ValueError, RecursionError) as error:
        raise MalformedError(f"the last cell is not JSON with a weight: {error}") from None
    merged, swapped = _RELATIONS[relation]
    return Edge(tail, merged, head, weight) if swapped else Edge(head, merged, tail, weight)
