"""A text's lines grouped into headings, paragraphs, list items and table rows."""

import re
from collections.abc import Iterator
from enum import StrEnum

from msgspec import Struct

from kbkit.text import tables, wordlists
from kbkit.text.inline import without_markup


class Kind(StrEnum):
    SENTENCE = "sentence"
    ITEM = "item"
    ROW = "row"
    QUOTE = "quote"
    CODE = "code"
    HEADING = "heading"
    LEAD_IN = "lead-in"
    """A block, never a statement: `[... …]` repeats the lead-in at the start of a chunk."""


class Block(Struct, gc=False):
    """`text[start:end]` is its content, without the mark that opens it."""

    kind: Kind
    start: int
    end: int
    level: int = 0
    """A heading's rank, or the indent of an item or a paragraph."""
    header: tuple[str, ...] = ()
    opens: bool = True
    """False for an item's later paragraphs and a table's later rows."""
    number: int = 0
    """That of a numbered item."""


class _Line(Struct, gc=False):
    text: str
    start: int
    end: int
    indent: int


# A bold or short line ranks below every `#` heading.
UNMARKED_HEADING = 7
# A line this long may have been wrapped.
_FULL_LINE = 56
# Text with longer lines than this is not hard-wrapped.
_WIDEST_WRAP = 130
_RUN_OF_LINES = re.compile(r"(?:^[^\S\n]*+\S[^\n]*+\n?)++", re.MULTILINE)
_MARK = re.compile(
    r"""(?P<fence>(?:```|~~~)[^`]*+$|`{4,}+\w*+$)
    |(?P<rule>(?:[-=*_][ ]?){3,}+$)
    |(?P<heading>\#{1,6})\s++(?=.{1,500}$)
    |(?P<lead_in>\[)(?=.*\ …\]$)
    |(?P<item>[-*+•◦▪●‣–]|\d{1,3}[.)]|\(\w\)|\([ivx]{2,4}\)|[a-z]\))\s++
    |(?P<quote>>(?:\s*+>)*+)(?!=|\d)\s*+(?P<quoted_item>[-*+]\s++)?
    |(?P<bold>\*\*[^*]{1,300}+\*\*:?$|__[^_]{1,300}+__:?$)""",
    re.VERBOSE,
)
LABELLED = re.compile(
    r"(?:\[?[\d:]{4,8}\]? )?\**+[A-Z][^:\n.!?]{0,40}+(?:\.[^:\n.!?]{1,30}+)?:\**+(?:\s|$)"
)
_ENDED = re.compile(r"[.!?:…。][\s\"'”’)\]*_]{0,4}$")


def blocks(text: str) -> list[Block]:
    """The blocks that marks and line breaks show, in order."""
    found: list[Block] = []
    fence = ""
    for run in _RUN_OF_LINES.finditer(text):
        lines, start = run[0].rstrip(), run.start()
        # Most runs are one line of prose.
        if (lines[0].isupper() or lines[0] in '"“') and "\n" not in lines and not fence:
            found.append(Block(Kind.SENTENCE, start, start + len(lines)))
        else:
            fence = _read_run(list(_lines(lines, start)), found, fence)
    return found


def has_ended(line: str) -> bool:
    """Whether a line ends in the punctuation that closes a sentence or a lead-in."""
    return _ENDED.search(line[-5:]) is not None


def _lines(run: str, offset: int) -> Iterator[_Line]:
    for line in run.split("\n"):
        if content := line.strip():
            margin = len(line) - len(line.lstrip())
            indent = len(line[:margin].expandtabs(4)) if margin else 0
            yield _Line(content, offset + margin, offset + margin + len(content), indent)
        offset += len(line) + 1


def _read_run(lines: list[_Line], found: list[Block], fence: str) -> str:
    """Add the blocks of lines with no blank between them. Returns the code fence left open."""
    width = max(len(line.text) for line in lines)
    current: Block | None = None
    at = 0
    while at < len(lines):
        line, before = lines[at], lines[at - 1]
        at += 1
        mark = _MARK.match(line.text)
        role = mark.lastgroup if mark else None
        start = line.start + mark.end() if mark else line.start
        if role == "fence" and line.text.startswith(fence):
            fence, current = "" if fence else line.text[:3], None
        elif fence:
            found.append(Block(Kind.CODE, line.start, line.end))
        elif role == "rule":
            if current and current.kind is Kind.SENTENCE and _is_underlined(current, before):
                current.kind, current.level = Kind.HEADING, 1 if line.text[0] == "=" else 2
            current = None
        elif mark and role == "heading":
            bare = line.text.rstrip("#")
            end = line.start + len(bare.rstrip()) if bare[-1:] == " " else line.end
            if start < end:
                found.append(Block(Kind.HEADING, start, end, len(mark["heading"])))
            current = None
        elif role == "lead_in":
            found.append(Block(Kind.LEAD_IN, start, line.end - len(" …]")))
            current = None
        elif mark and role == "item":
            number = int(mark["item"][:-1]) if line.text[0].isdecimal() else 0
            found.append(current := Block(Kind.ITEM, start, line.end, line.indent, number=number))
        elif role in ("quote", "quoted_item"):
            if start == line.end:
                current = None
            elif current and current.kind is Kind.QUOTE and role == "quote":
                current.end = line.end
            else:
                found.append(current := Block(Kind.QUOTE, start, line.end))
        elif (after := _read_table(lines, at - 1, found)) >= at:
            at, current = after, None
        elif current and _runs_on(current, before, line, width):
            current.end = line.end
        elif role == "bold" and not line.text.rstrip("*_").endswith((".", "!")):
            found.append(Block(Kind.HEADING, line.start, line.end, UNMARKED_HEADING))
            current = None
        elif found and found[-1].kind is Kind.ITEM and line.indent > found[-1].level:
            current = Block(Kind.ITEM, line.start, line.end, found[-1].level, opens=False)
            found.append(current)
        else:
            found.append(current := Block(Kind.SENTENCE, line.start, line.end, line.indent))
    return fence


def _is_underlined(paragraph: Block, line: _Line) -> bool:
    is_short = len(line.text) <= _WIDEST_WRAP
    return paragraph.start == line.start and is_short and not has_ended(line.text)


def _read_table(lines: list[_Line], at: int, found: list[Block]) -> int:
    """Add the rows of the table that starts at this line, if one does. Returns the next line."""
    if at + 1 == len(lines):
        return at
    delimiter = tables.delimiter_of([line.text for line in lines[at : at + 3]])
    if not delimiter:
        return at
    head, count = lines[at], len(found)
    header = tuple(map(without_markup, tables.split_row(head.text, delimiter)))
    if delimiter == "\t" and head.indent > lines[at + 1].indent:
        header = ("", *header)
    at += 1
    while at < len(lines) and delimiter in (row := lines[at]).text:
        if delimiter not in "|\t" and len(tables.split_row(row.text, delimiter)) != len(header):
            break
        if row.text.strip("|-:+ \t"):
            found.append(Block(Kind.ROW, row.start, row.end, 0, header, len(found) == count))
        at += 1
    if len(found) == count and any(header):
        found.append(Block(Kind.ROW, head.start, head.end))
    return at


def _runs_on(block: Block, before: _Line, line: _Line, width: int) -> bool:
    """Whether the break between two lines is only the wrapping of one paragraph."""
    if line.text[0].islower():
        return True
    if has_ended(before.text):
        is_full = len(before.text) > _FULL_LINE and width <= _WIDEST_WRAP
        is_inside = block.kind is Kind.SENTENCE or line.indent > block.level
        if before.text[-1] == "." and before.text.rsplit(maxsplit=1)[-1][:-1] in wordlists.TITLES:
            return True
        return is_full and is_inside and before.text[-1] != ":" and not LABELLED.match(line.text)
    last = before.text.rsplit(maxsplit=1)[-1]
    if last[-1] in ",;-–—(&" or last in wordlists.UNFINISHED:
        return True
    if LABELLED.match(line.text):
        return False
    if block.kind is Kind.ITEM:
        return line.indent > block.level or len(before.text) > _FULL_LINE
    if width > _WIDEST_WRAP:
        return len(before.text) > 1.5 * _FULL_LINE
    # A line is wrapped when the next word would not have fitted on it.
    return len(before.text) + len(line.text.split(maxsplit=1)[0]) >= max(0.75 * width, 36)
