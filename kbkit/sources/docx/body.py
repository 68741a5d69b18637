"""The paragraphs and tables of a Word file, as it prints with its changes accepted."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from kbkit.sources import blocks
from kbkit.sources.docx.equations import M, equation
from kbkit.sources.docx.styles import Numbering, Properties, Styles, W, integer, is_on, properties
from kbkit.sources.raised import raised
from kbkit.sources.symbols import symbol
from kbkit.sources.xml_records import Element

_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_UNREAD = {_FALLBACK, *(W + name for name in ("del", "moveFrom", "pPr", "rPr", "sdtPr", "rt"))}
_SIGNS = {f"{W}tab": " ", f"{W}ptab": " ", f"{W}br": "\n", f"{W}cr": "\n", f"{W}noBreakHyphen": "-"}
_NOTES = {f"{W}footnoteReference": "footnote", f"{W}endnoteReference": "endnote"}
_NEW_LINE = re.compile(r"\n(?! *+[a-zß-ÿ])")
_PLAIN_NUMBER = re.compile(r"([0-9]{1,9})[.)]?")
_LAYOUT_CELL = 600
_RAISED_BY = 4  # Half points. LibreOffice writes a superscript so.


class Block(NamedTuple):
    words: str
    written: str
    level: int | None = None
    """That of a heading, where the title has 0."""
    is_bold: bool = False
    is_table: bool = False


@dataclass(slots=True)
class _Paragraph:
    style: Properties
    parts: list[str] = field(default_factory=list)
    boxes: list[Block] = field(default_factory=list)
    is_bold: bool = True


@dataclass(slots=True)
class _Field:
    code: str = ""
    shows_result: bool = False
    chosen: str = ""
    has_text: bool = False


class Body:
    """Reads blocks in order, as fields and numbering run on from one to the next."""

    def __init__(self, styles: Styles, numbering: Numbering) -> None:
        self._styles, self._numbering = styles, numbering
        self._fields: list[_Field] = []
        self.notes: dict[tuple[str, str], None] = {}
        """The kind and id of each note whose mark was read."""

    def read(self, parent: Element) -> list[Block]:
        found = []
        for child in _children(parent, "p", "tbl"):
            found += self._paragraph(child) if child.tag == f"{W}p" else self._table(child)
        return found

    def _paragraph(self, element: Element) -> list[Block]:
        own = properties(element.find(f"{W}pPr"))
        paragraph = _Paragraph(style := self._styles.of(own.get("pStyle", "")) | own)
        self._inline(element, paragraph)
        text = "".join(paragraph.parts)
        if not (words := " ".join(text.split())):
            return paragraph.boxes
        depth, level = max(integer(style.get("ilvl")), 0), integer(style.get("outlineLvl"), 9) + 1
        label = self._numbering.next_label(style.get("numId", ""), depth)
        labelled = f"{label} {words}" if label else words
        if level < 10:
            found = [Block(labelled, blocks.heading(level, labelled), level)]
        elif label is not None:
            number = _PLAIN_NUMBER.fullmatch(label)
            line = (
                blocks.item(words, depth, int(number[1]))
                if number
                else blocks.item(labelled, depth)
            )
            found = [Block(labelled, line, is_bold=paragraph.is_bold)]
        elif paragraph.is_bold and blocks.is_title(words):
            found = [Block(words, blocks.heading(6, words), is_bold=True)]
        else:
            lines = filter(None, map(blocks.paragraph, _NEW_LINE.split(text)))
            found = [Block(line, line, is_bold=paragraph.is_bold) for line in lines]
        return found + paragraph.boxes

    def _inline(self, parent: Element, paragraph: _Paragraph) -> None:
        for child in parent:
            if child.tag == f"{W}r":
                self._run(child, paragraph)
            elif child.tag in (f"{M}oMath", f"{M}oMathPara"):
                paragraph.parts.append(equation(child).rstrip())
                paragraph.is_bold = False
            elif child.tag == f"{W}txbxContent":
                paragraph.boxes += self.read(child)
            elif child.tag == f"{W}fldSimple":
                self._fields.append(_Field(child.get(f"{W}instr", ""), shows_result=True))
                self._inline(child, paragraph)
                del self._fields[-1:]
            elif _is_shown(child):
                self._inline(child, paragraph)

    def _run(self, run: Element, paragraph: _Paragraph) -> None:
        own = properties(run.find(f"{W}rPr"))
        style = paragraph.style | self._styles.of(own.get("rStyle", "")) | own
        is_seen = not is_on(style, "vanish", "strike", "dstrike")
        is_raised = style.get("vertAlign") == "superscript"
        is_raised |= integer(style.get("position")) >= _RAISED_BY
        is_mark = "noteMark" in style
        for child in run:
            text = _SIGNS.get(child.tag, "")
            if child.tag == f"{W}t":
                text = child.text or ""
                if self._fields:
                    self._fields[-1].has_text = True
            elif child.tag == f"{W}sym":
                text = symbol(child.get(f"{W}char", ""), child.get(f"{W}font", ""))
            elif child.tag in (f"{W}fldChar", f"{W}instrText"):
                text = self._field(child)
            elif is_seen and child.tag in _NOTES:
                self.notes[_NOTES[child.tag], child.get(f"{W}id", "")] = None
                is_mark = True  # A mark of the writer's own follows in the same run.
            elif is_seen and len(child) and _is_shown(child):
                self._inline(child, paragraph)
            if text and is_seen and not (is_mark and len(text) < 4) and self._shows(is_raised):
                paragraph.parts.append(raised(text) if is_raised else text)
                paragraph.is_bold &= text.isspace() or is_on(style, "b")

    def _shows(self, is_raised: bool) -> bool:
        """A field shows its result and not its code. That of `NOTEREF` may be a note's mark."""
        return not self._fields or all(
            each.shows_result and not ("NOTEREF" in each.code and (is_raised or "\\f" in each.code))
            for each in self._fields[-4:]
        )

    def _field(self, element: Element) -> str:
        """Follow a field's parts, and give what a form's list or box has chosen."""
        step = element.get(f"{W}fldCharType")
        if step == "begin":
            self._fields.append(_Field(chosen=_chosen(element)))
        elif self._fields and step == "end":
            ended = self._fields.pop()
            return "" if ended.has_text else ended.chosen
        elif self._fields and step == "separate":
            self._fields[-1].shows_result = True
        elif self._fields:
            self._fields[-1].code = (self._fields[-1].code + (element.text or ""))[:200]
        return ""

    def _table(self, element: Element) -> list[Block]:
        found: list[Block] = []
        rows: list[list[blocks.Cell]] = []
        origins: dict[int, tuple[list[blocks.Cell], int]] = {}
        for row in _children(element, "tr"):
            style = properties(row.find(f"{W}trPr"))
            if "del" in style:
                continue
            is_header = is_on(style, "tblHeader") or (not rows and self._styles_first_row(element))
            column = max(integer(style.get("gridBefore")), 0)
            rows.append(cells := [blocks.Cell("", column)] * (column > 0))
            for cell in _children(row, "tc"):
                own, inside = properties(cell.find(f"{W}tcPr")), self.read(cell)
                found += inside
                span = max(integer(own.get("gridSpan")), 1)
                if own.get("vMerge", "restart") != "restart" and column in origins and not inside:
                    above, at = origins[column]
                    above[at] = above[at]._replace(rows=above[at].rows + 1)
                else:
                    stands_out = bool(inside) and all(b.is_bold or b.level for b in inside)
                    text = blocks.one_line(block.words for block in inside)
                    origins[column] = cells, len(cells)
                    cells.append(blocks.Cell(text, span, 1, is_header or stands_out))
                column += span
        is_layout = any(block.is_table for block in found) or any(
            len(cell.text) > _LAYOUT_CELL for cells in rows for cell in cells
        )
        has_header = len(rows) > 1 and len(rows[0]) > 1 and rows[0][-1].is_header
        if max(map(len, rows), default=0) < 2 or not found or (is_layout and not has_header):
            return found
        return [Block(blocks.one_line(b.words for b in found), blocks.table(rows), is_table=True)]

    def _styles_first_row(self, table: Element) -> bool:
        look = table.find(f"{W}tblPr/{W}tblLook")
        style = self._styles.of(properties(table.find(f"{W}tblPr")).get("tblStyle", ""))
        return "firstRow" in style and (look is None or look.get(f"{W}firstRow") != "0")


def _children(parent: Element, *names: str) -> Iterator[Element]:
    """Also those inside content controls and tracked insertions."""
    for child in parent:
        if child.tag.removeprefix(W) in names:
            yield child
        elif _is_shown(child):
            yield from _children(child, *names)


def _is_shown(element: Element) -> bool:
    """A control that nobody filled in holds only its prompt."""
    if element.tag == f"{W}sdt":
        return not is_on(properties(element.find(f"{W}sdtPr")), "showingPlcHdr")
    return element.tag not in _UNREAD


def _chosen(start: Element) -> str:
    if (box := start.find(f"{W}ffData/{W}checkBox")) is not None:
        state = properties(box)
        return "☒" if is_on(state, "checked" if "checked" in state else "default") else "☐"
    if (choice := start.find(f"{W}ffData/{W}ddList")) is not None:
        entries = [each.get(f"{W}val", "") for each in choice.iterchildren(f"{W}listEntry")]
        at = integer(properties(choice).get("result"))
        return "".join(entries[at : at + 1])
    return ""
