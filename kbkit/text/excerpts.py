"""Consecutive statements written out as Markdown that stands alone."""

import re
from collections.abc import Iterable, Sequence

from kbkit.text import tables
from kbkit.text.blocks import UNMARKED_HEADING
from kbkit.text.inline import escaped, without_markup
from kbkit.text.labels import CONTINUED
from kbkit.text.structure import Kind, Statement, shared_headings

_OPENING_MARK = {Kind.ITEM: "- ", Kind.QUOTE: "> ", Kind.CODE: "```\n"}
_QUOTED_LINE = re.compile(r"\n[\s>]*+")


def excerpt(text: str, run: Sequence[Statement], after: int, restate: bool) -> str:
    """The statements under their headings and table header. The one before them ends at `after`.

    With `restate`, the first one's speaker and lead-in are repeated too.
    """
    last = run[0]
    parts = [_headings(last.headings, 0)]
    if restate and last.speaker:
        parts.append(f"{last.speaker} ({CONTINUED}):\n\n")
    if restate and last.lead_in:
        parts.append(f"[{escaped(last.lead_in)} …]\n\n")
    parts += _opening(text[after : last.start], last, not after, restate), _words(text, last)
    for each in run[1:]:
        parts += _between(text[last.end : each.start], last, each), _words(text, each)
        last = each
    return "".join(parts)


def _between(gap: str, last: Statement, each: Statement) -> str:
    if gap in (" ", "\n\n") and each.kind is last.kind is Kind.SENTENCE:
        return gap
    if each.block == last.block:
        if each.kind is Kind.ROW:
            return "\n"
        return " " if each.kind is Kind.SENTENCE and gap.isspace() else gap
    if each.kind is last.kind is Kind.CODE and gap.isspace():
        return gap
    closing = "\n```" if last.kind is Kind.CODE else ""
    headings = _headings(each.headings, shared_headings(last, each))
    return f"{closing}\n\n{headings}{_opening(gap, each, False, False)}"


def _opening(gap: str, statement: Statement, is_first: bool, restate: bool) -> str:
    """What stands before a statement that starts a block: its marks, label or table header."""
    if statement.kind is Kind.HEADING:
        return ""
    if statement.kind is Kind.ROW:
        header = statement.header
        return f"{_row(header)}\n{'|---' * len(header)}|\n" if header else ""
    # A label may stand on a line of its own.
    _, newline, own = gap.rpartition("\n")
    if statement.kind is Kind.SENTENCE and gap.rstrip().endswith(":"):
        _, newline, own = gap.rstrip().rpartition("\n")
        own = "" if own.startswith("#") else f"{own} "
    mark = _OPENING_MARK.get(statement.kind, "")
    is_label = any(map(str.isupper, own))
    if not own.strip() or statement.kind is Kind.CODE or (restate and is_label):
        return mark
    return own if newline or is_first else mark + own.lstrip()


def _words(text: str, statement: Statement) -> str:
    words = text[statement.start : statement.end]
    if statement.kind is Kind.ROW:
        return words if words[0] == "|" else _row(tables.cells_of(words, statement.header))
    if statement.kind is Kind.HEADING:
        return _heading(escaped(without_markup(words)), len(statement.headings) + 1)
    if "\n" not in words:
        return words
    # Unwrapped, since a cut can leave a first line so short that it reads as a title.
    return " ".join(
        (_QUOTED_LINE.sub(" ", words) if statement.kind is Kind.QUOTE else words).split()
    )


def _headings(path: Sequence[str], given: int) -> str:
    deeper = enumerate(path[given:], given + 1)
    return "".join(f"{_heading(escaped(words), depth)}\n\n" for depth, words in deeper)


def _heading(words: str, depth: int) -> str:
    return f"{'#' * depth} {words}" if depth < UNMARKED_HEADING else f"**{words}**"


def _row(cells: Iterable[str]) -> str:
    return "| " + " | ".join(escaped(cell).replace("|", "\\|") for cell in cells) + " |"
