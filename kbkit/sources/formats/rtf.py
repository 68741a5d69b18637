"""Rich Text Format, as news databases export it: a file is one document."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from striprtf.striprtf import rtf_to_text

from kbkit.files.inputs import SourceFile
from kbkit.records import Document
from kbkit.sources import blocks
from kbkit.sources.cutting import whole_piece
from kbkit.sources.fields import known
from kbkit.sources.file_dates import stated_day
from kbkit.sources.pieces import MalformedError, Piece, ReadOptions, Record
from kbkit.sources.raised import END, START, resolved
from kbkit.sources.symbols import without_private

# The library drops all formatting, so what matters of it goes through as private characters.
_CELL, _ROW, _EDGE, _HEADING, _INSIDE = "\ufdd2\ufdd3\ufdd4\ufdd5\ufdd6"
_MARKS = re.compile(f"[{_EDGE}{_HEADING}](-?[0-9]+)([hv]?);|[{_CELL}{_ROW}{_INSIDE}]")
_TOKEN = re.compile(
    r"([{}])|\\(?:(deleted|striked?|v|super|up|nosupersub|sub|plain|pard?|intbl|cell|row|cellx"
    r"|clmrg|clvmrg|outlinelevel|listtext|pntext|footnote|line)(?![a-zA-Z])(-?[0-9]{0,9}) ?"
    r"|[\\{}])"
)
_NOTE = re.compile(r"\{\\\*\s*(?=\\footnote)")
_SAVED = re.compile(r"\\(?:revtim|creatim)\s*\\yr([0-9]{4})\s*\\mo([0-9]{1,2})\s*\\dy([0-9]{1,2})")
_BULLET = re.compile(r"\A\s*[·•§o-]\t")
_RAISED_BY = 4  # Half points.


class _State(NamedTuple):
    unseen: frozenset[str] = frozenset()
    is_raised: bool = False
    is_note: bool = False
    is_in_table: bool = False
    heading: str = ""


def split(file: SourceFile, options: ReadOptions) -> Iterator[Piece]:
    yield whole_piece("rtf", file, file.blocks(), cost=30)


def parse(piece: Piece, options: ReadOptions) -> Iterator[Record]:
    markup = piece.payload.decode("cp1252", "replace")
    try:
        text = rtf_to_text(_marked(markup), errors="replace")  # type: ignore[no-untyped-call]
    except (ValueError, LookupError, TypeError, OverflowError) as error:
        raise MalformedError(f"the RTF is damaged: {error}") from error
    # RTF escapes are UTF-16 code units, so an emoji comes as two halves.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = without_private(text.replace(START + END, "").replace("\xad", ""))
    days = (stated_day("{}{:0>2}{:0>2}".format(*each)) for each in _SAVED.findall(markup))
    meta = known({"date": max(days, default="")})
    yield Document(piece.id, "", resolved(blocks.joined(_blocks(text))), meta)


def _marked(markup: str) -> str:
    """The same file without what is struck out or hidden, and with its footnotes at the end."""
    markup = _NOTE.sub("{", markup)
    body: list[str] = []
    notes: list[str] = []
    state, outer, done, merged = _State(), [], 0, ""
    for token in _TOKEN.finditer(markup):
        brace, word, number = token.groups()
        if not (brace or word):
            continue
        parts = notes if state.is_note else body
        if (text := markup[done : token.start()]) and not state.unseen:
            parts.append(f"{START}{text}{END}" if state.is_raised else text)
        done = token.end()
        if brace:
            parts.append(brace)
            if brace == "{":
                outer.append(state)
            elif len(outer) > 1:
                was_note, state = state.is_note, outer.pop()
                if was_note and not state.is_note:
                    body.append(notes.pop())
            else:
                return "".join([*body[:-1], *notes, "}"])
        elif word in ("clmrg", "clvmrg"):
            merged = "h" if word == "clmrg" else "v"
        elif word == "cellx":
            parts.append(f"{_EDGE}{number or 0}{merged};")
            merged = ""
        else:
            state = _changed(state, word, number)
            (notes if state.is_note else body).append(_written(state, word))
    return "".join([*body, markup[done:], *notes])


def _changed(state: _State, word: str, number: str) -> _State:
    match word:
        case "deleted" | "strike" | "striked" | "v":
            unseen = state.unseen - {word} if number == "0" else state.unseen | {word}
            return state._replace(unseen=unseen)
        case "super" | "up" | "sub" | "nosupersub":
            is_up = word == "up" and int(number.lstrip("-") or 6) >= _RAISED_BY
            return state._replace(is_raised=is_up or (word == "super" and number != "0"))
        case "plain":
            return state._replace(unseen=frozenset(), is_raised=False)
        case "pard" | "intbl":
            return state._replace(is_in_table=word == "intbl", heading="")
        case "outlinelevel" if number in tuple("012345678"):
            return state._replace(heading=f"{_HEADING}{number};")
        case "footnote":
            return _State(state.unseen, is_note=True)
    return state


def _written(state: _State, word: str) -> str:
    if word in ("par", "line", "footnote"):
        return _INSIDE if state.is_in_table else state.heading + "\\par "
    # An empty group ends the control word before it, as the one that is left out did.
    return {"cell": _CELL, "row": _ROW + "\\par "}.get(word, "{}")


def _blocks(text: str) -> Iterator[str]:
    lines = filter(str.strip, text.split("\n"))
    for is_table, run in groupby(lines, key=lambda line: _ROW in line):
        if is_table:
            yield blocks.table(_rows(list(run)))
            continue
        for line in run:
            words = _MARKS.sub(" ", line)
            if _HEADING in line:
                yield blocks.heading(int(line.rpartition(_HEADING)[2][0]) + 1, words)
            else:
                yield from blocks.unwrapped(_BULLET.sub("- ", words))


def _rows(lines: list[str]) -> list[list[blocks.Cell]]:
    """A row states where each of its cells ends, and a cell spans the columns up to there."""
    layouts: list[dict[int, str]] = []
    for line in lines:
        edges = {int(edge): merged for edge, merged in _MARKS.findall(line) if edge}
        layouts.append(edges or (layouts[-1] if layouts else {}))
    columns = sorted({edge for layout in layouts for edge in layout})
    rows = []
    above: dict[int, blocks.Cell] = {}
    for line, layout in zip(lines, layouts, strict=True):
        *texts, rest = (
            blocks.one_line(_MARKS.sub("", part).strip() for part in cell.split(_INSIDE))
            for cell in line.split(_CELL)
        )
        rows.append(row := [blocks.Cell(text) for text in texts + [rest] * bool(rest)])
        start = 0
        for at, edge in enumerate(sorted(layout) if len(layout) == len(row) else ()):
            end = bisect_right(columns, edge)
            origin = {"v": above.get(edge), "h": row[at - 1]}.get(layout[edge]) or row[at]
            row[at] = above[edge] = blocks.Cell(row[at].text or origin.text[:200], end - start)
            start = end
    return rows
