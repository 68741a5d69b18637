"""Semantic Scholar's `abstracts` dataset has no titles or dates. They are in its `papers`."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain

import msgspec
from msgspec.structs import replace

from kbkit.errors import InputError
from kbkit.sources.pieces import Piece, ReadOptions


class _Line(msgspec.Struct, omit_defaults=True):
    """What an abstract takes from its paper, if that has it."""

    corpusid: int | str
    title: object = None
    year: object = None
    publicationdate: object = None
    publicationtypes: object = None
    journal: object = None
    venue: object = None
    url: object = None
    externalids: object = None


_decode = msgspec.json.Decoder(_Line).decode


def with_paper_titles(pieces: Iterable[Piece], options: ReadOptions) -> Iterator[Piece]:
    """The pieces, but with such abstracts held back until all the papers have gone by."""
    pieces = iter(pieces)
    for piece in pieces:
        if (
            options.format in (None, "jsonl", "s2orc")
            and not options.text_field
            and dataset_of(piece)
        ):
            try:
                yield from _joined(chain([piece], pieces))
            except sqlite3.Error as error:
                cause = f"its papers and abstracts cannot be matched: {error}"
                raise InputError(f"{piece.source}: {cause}. TMPDIR names the place") from error
        else:
            yield piece


def dataset_of(piece: Piece) -> str | None:
    """`abstracts` or `papers`, if the piece is from one of those datasets."""
    if piece.format != "jsonl" or b'"corpusid"' not in piece.payload[:4096]:
        return None
    try:
        names = msgspec.json.decode(piece.payload.lstrip().partition(b"\n")[0], type=dict).keys()
    except ValueError, RecursionError:
        return None
    return {"abstract": "abstracts", "title": "papers"}.get("".join(names & {"abstract", "title"}))


def _joined(pieces: Iterator[Piece]) -> Iterator[Piece]:
    # A database without a name lies on disk, and goes when it is closed or the process dies.
    with closing(sqlite3.connect("", check_same_thread=False)) as spool:
        spool.execute("CREATE TABLE papers (id INTEGER, fields BLOB)")
        spool.execute("CREATE TABLE abstracts (piece BLOB)")
        has_papers = False
        for piece in pieces:
            dataset = dataset_of(piece)
            if dataset == "abstracts":
                spool.execute("INSERT INTO abstracts VALUES (?)", [msgspec.msgpack.encode(piece)])
                continue
            if dataset == "papers":
                papers = filter(None, map(_line, piece.payload.splitlines()))
                rows = ((str(one.corpusid), msgspec.json.encode(one)) for one in papers)
                spool.executemany("INSERT INTO papers VALUES (?, ?)", rows)
                has_papers = True
            yield piece
        spool.execute("CREATE INDEX by_id ON papers (id)")
        for (data,) in spool.execute("SELECT piece FROM abstracts ORDER BY rowid"):
            piece = msgspec.msgpack.decode(data, type=Piece)
            if has_papers:
                lines = (_titled(line, spool) for line in piece.payload.splitlines())
                piece = replace(piece, payload=b"\n".join(lines))
            yield piece


def _line(data: bytes) -> _Line | None:
    try:
        return _decode(data)
    except ValueError, RecursionError:  # It is rejected, with its line, when its piece is parsed.
        return None


def _titled(line: bytes, spool: sqlite3.Connection) -> bytes:
    if not (abstract := _line(line)):
        return line
    query = "SELECT fields FROM papers WHERE id = ? ORDER BY rowid DESC"
    paper = spool.execute(query, [str(abstract.corpusid)]).fetchone()
    return b"%b,%b" % (paper[0][:-1], line.lstrip()[1:]) if paper else line
