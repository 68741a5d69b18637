"""JSON Lines: one object a line. Objects from Python and Parquet travel this way too."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import msgspec

from kbkit.files.decoding import SURROGATE
from kbkit.files.inputs import SourceFile
from kbkit.records import Document, Meta
from kbkit.sources.cutting import as_text, batches, cut_pieces, settled
from kbkit.sources.layouts import Located, check_nesting, documents
from kbkit.sources.layouts.triples import is_edge
from kbkit.sources.pieces import (
    RECORD_BYTES,
    TOO_DEEP,
    TOO_LARGE,
    Piece,
    ReadOptions,
    Record,
    Rejected,
)


class _Usual(msgspec.Struct, forbid_unknown_fields=True, gc=False):
    """The fields of an export. A piece that has no others is decoded in one call."""

    text: str
    id: str = ""
    title: str = ""
    meta: Meta | None = None


_decode_usual = msgspec.json.Decoder(_Usual).decode_lines
_decode = msgspec.json.Decoder().decode


def split(file: SourceFile, options: ReadOptions) -> Iterator[Piece]:
    return cut_pieces("jsonl", file, options)


def parse(piece: Piece, options: ReadOptions) -> Iterable[Record]:
    renamed = options.id_field or options.title_field or options.text_field
    if not renamed and options.format in (None, "jsonl", "plain"):
        try:
            usual = _decode_usual(piece.payload)
            metas = [one.meta for one in usual if one.meta]
            for meta in metas:
                check_nesting(meta)
            if not any(map(is_edge, metas)):
                return [Document(one.id, one.title, one.text, one.meta or {}) for one in usual]
        except ValueError, RecursionError:
            pass  # Line by line, each record gets its own layout or its own complaint.
    return documents(rows(piece), piece.source, options)


def rows(piece: Piece) -> Iterator[Located]:
    for line, data in enumerate(piece.payload.splitlines(), piece.line):
        if row := decode_row(piece.source, line, data):
            yield row


def decode_row(source: str, line: int, data: bytes) -> Located | None:
    """One JSON object, or `None` for a blank line."""
    try:
        try:
            value = _decode(data)
        except ValueError:
            if not (text := as_text(data).lstrip("\ufeff").strip().rstrip("\x1a")):
                return None
            value = _decode_loosely(text)
    except RecursionError:
        return Rejected(source, line, TOO_DEEP)
    except json.JSONDecodeError as error:
        cause = f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
        return Rejected(source, line + error.lineno - 1, cause)
    except ValueError as error:
        return Rejected(source, line, str(error))
    if type(value) is not dict:
        return Rejected(source, line, "the record is not a JSON object")
    return line, value


def _decode_loosely(text: str) -> Any:
    """Read what other programs pass off as JSON: NaN, raw tabs, and half a surrogate pair."""
    value = json.loads(text, strict=False, parse_constant=lambda name: None)
    mended = SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False))
    return json.loads(mended, parse_constant=lambda name: None)


def object_pieces(objects: Iterable[Document | Mapping[str, Any]], source: str) -> Iterator[Piece]:
    """Pieces of Python objects, whose ordinals stand in for line numbers."""
    line = 1
    for batch in batches(_encoded(objects, source)):
        if isinstance(batch, Rejected):
            yield settled(batch)
            line += 1
        else:
            yield Piece("jsonl", source, line, b"\n".join(batch))
            line += len(batch)


def _encoded(
    objects: Iterable[Document | Mapping[str, Any]], source: str
) -> Iterator[tuple[bytes, int] | Rejected]:
    encode = msgspec.json.Encoder(enc_hook=_as_builtin).encode
    for line, value in enumerate(objects, 1):
        try:
            value = value._asdict() if hasattr(value, "_asdict") else value
            try:
                data = encode(value)
            except UnicodeEncodeError:  # Escaped, a lone surrogate is mended when it is decoded.
                data = json.dumps(msgspec.to_builtins(value, enc_hook=_as_builtin)).encode()
        except RecursionError:
            yield Rejected(source, line, TOO_DEEP)
        except (TypeError, ValueError) as error:
            yield Rejected(source, line, str(error))
        else:
            yield (
                Rejected(source, line, TOO_LARGE) if len(data) > RECORD_BYTES else (data, len(data))
            )


def _as_builtin(value: Any) -> object:
    if hasattr(value, "keys"):  # A mapping, a database's row or a data frame's.
        return dict(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    if (text := str(value)) == object.__repr__(value):
        raise TypeError(f"a value of the type {type(value).__name__} cannot be stored")
    return text
