"""An article's lines to blocks: headings, paragraphs, lists, tables and infoboxes."""

import re
from collections.abc import Iterable, Iterator

from kbkit.sources.blocks import LIST_LEVELS, heading, item, paragraph
from kbkit.sources.pieces import NESTING_LEVELS, TOO_DEEP, MalformedError
from kbkit.sources.wikitext.infoboxes import NAME_MARK, infobox_table, without_marks
from kbkit.sources.wikitext.tables import OpenTable
from kbkit.sources.wikitext.tidying import tidied

HEADING = re.compile(r"\n(=.*=)[ \t]*+(?=\n|$)")

_END_MATTER = {"references", "notes", "footnotes", "citations", "further reading", "external links"}
_END_MATTER |= {"see also", "works cited", "notes and references", "references and notes"}
_END_SECTION = re.compile(
    rf"\n== *+(?i:{'|'.join(sorted(_END_MATTER))}) *+==(?:[^\n]*+\n(?!==[^=]|=[^=]))*+[^\n]*+"
)

type Section = tuple[int, str, Iterable[str]]
"""A heading's level and words, and the blocks that lie directly under it."""


def without_end_matter(source: str) -> str:
    """Most of what is left out, taken away early: it is dense with links and templates."""
    return _END_SECTION.sub("", source)


def article_blocks(text: str, intro: bool) -> Iterator[str]:
    opening, *rest = HEADING.split("\n" + text)
    lines = [line.strip() for line in opening.split("\n")]
    # The infobox is written first and shown at the side. An article opens with its lead.
    yield from _blocks(line for line in lines if not line.startswith(NAME_MARK))
    yield from (infobox_table(line) for line in lines if line.startswith(NAME_MARK))
    if not intro:
        yield from under_headings(map(_section, rest[::2], rest[1::2], strict=True))


def _section(line: str, body: str) -> Section:
    level = min(len(line) - len(line.lstrip("=")), len(line) - len(line.rstrip("=")))
    lines = map(str.strip, body.split("\n"))
    return level, tidied(line.strip("=")), (_blocks if "|" in body else _prose)(lines)


def under_headings(sections: Iterable[Section]) -> Iterator[str]:
    """Each section's blocks, but for end matter and headings with nothing under them."""
    waiting: dict[int, str] = {}
    skipped_level = 0
    for level, title, blocks in sections:
        if skipped_level and level > skipped_level:
            continue
        skipped_level = level if title.lower() in _END_MATTER else 0
        waiting = {above: words for above, words in waiting.items() if above < level}
        waiting[level] = title
        for block in () if skipped_level else filter(None, blocks):
            yield from (heading(*each) for each in waiting.items())
            waiting = {}
            yield block


def _blocks(lines: Iterable[str]) -> Iterator[str]:
    """A table inside another comes out first, as a table of its own."""
    tables: list[OpenTable] = []
    prose: list[str] = []
    for line in lines:
        opens = line.lstrip(": ").startswith("{|")
        if tables and tables[-1].ends_before(line):
            yield from _table(tables.pop())
        # Templates open tables too, and then the first sign of one is a row.
        if opens or (not tables and line.startswith(("|", "!")) and not line.startswith("|}")):
            if len(tables) == NESTING_LEVELS:
                raise MalformedError(TOO_DEEP)
            yield from _prose(prose)
            prose = []
            tables.append(OpenTable(is_marked=opens))
        if line.startswith("|}"):
            yield from _table(tables.pop()) if tables else ()
            line = line[2:].strip()
        if not opens and not (tables and tables[-1].take(line)):
            prose.append(line)
    for table in reversed(tables):
        prose += table.overrun()
        yield from _table(table)
    yield from _prose(prose)


def _table(table: OpenTable) -> Iterable[str]:
    return (
        _prose([table.caption, "", *table.cell_lines()]) if table.is_layout() else [table.block()]
    )


def _prose(lines: Iterable[str]) -> Iterator[str]:
    held: list[str] = []
    numbers = [0] * LIST_LEVELS
    for line in [*lines, ""]:
        if line and not line.startswith(("*", "#", ":", ";", "----", NAME_MARK)):
            held.append(line)
            continue
        if held:
            yield paragraph(tidied(" ".join(held)))
            held, numbers = [], [0] * LIST_LEVELS
        if line.startswith(NAME_MARK):
            yield infobox_table(line)
        elif line.startswith(("*", "#", ":", ";")):
            yield _listed(line, numbers)
        else:
            numbers = [0] * LIST_LEVELS


def _listed(line: str, numbers: list[int]) -> str:
    """A line that starts with a list's marks. `numbers` counts the items at each depth."""
    words = line.lstrip("*#:;")
    marks, text = line[: len(line) - len(words)], tidied(without_marks(words))
    if marks[-1] == ";" and text:  # A term, which leads in to what follows.
        term, _, meaning = text.partition(":")
        return paragraph(f"{term.strip()}: {meaning}")
    depth = min(len(marks.replace(":", "").replace(";", "")), LIST_LEVELS) - 1
    if depth < 0:  # Only indented.
        return paragraph(text)
    if marks[-1] == ":":
        return item(text, depth + 1)
    numbers[depth:] = [numbers[depth] + 1, *[0] * (LIST_LEVELS - depth - 1)]
    return item(text, depth, numbers[depth] if marks[-1] == "#" else None)
