"""Wikitext's tables, whose marks stand at the start of a line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from kbkit.sources.blocks import Cell, table
from kbkit.sources.wikitext.calls import BREAK
from kbkit.sources.wikitext.infoboxes import without_marks
from kbkit.sources.wikitext.tidying import tidied, tidied_cell

_BORDER = re.compile(r"\|\|(?!\|[^|])")  # In `a|||b`, `a` is the attributes of an empty cell.
_HEADER_BORDER = re.compile(rf"{_BORDER.pattern}|!!")
_SPAN = re.compile(r"""(col|row)span\s*+=\s*+["']?+\s*+([0-9]{1,6})""", re.IGNORECASE)
# A template such as {{yes}} brings the bar that ends these, so the cell itself has none.
_ATTRIBUTES = re.compile(
    r"(?:\s*+(?:style|class|v?align|(?:row|col)span|width|bgcolor|scope|data-sort-\w++)"
    r"""\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s|]++);?)*+"""
)


@dataclass(slots=True)
class _OpenCell:
    attributes: str
    lines: list[str]
    is_header: bool

    def closed(self) -> Cell:
        text = BREAK.join(self.lines)
        if not text.isalnum():
            text = tidied_cell(without_marks(text))
        if not self.attributes:
            return Cell(text, 1, 1, self.is_header)
        spans = {kind.lower(): int(count) for kind, count in _SPAN.findall(self.attributes)}
        return Cell(text, spans.get("col", 1), spans.get("row", 1), self.is_header)


@dataclass(slots=True)
class OpenTable:
    """A table that is being read, line by line."""

    is_marked: bool
    """Whether `{|` opened it. If a template did, another may close it unseen."""
    caption: str = ""
    rows: list[list[_OpenCell]] = field(default_factory=lambda: [[]])

    def take(self, line: str) -> bool:
        """Add a line to the table. False if it belongs to no cell."""
        row = self.rows[-1]
        if line.startswith("|-"):
            self.rows.append([])
        elif line.startswith("|+"):
            self.caption = _cell(line[2:], is_header=False).lines[0]
        elif line.startswith("!"):
            row += (_cell(part, is_header=True) for part in _HEADER_BORDER.split(line[1:]))
        elif line.startswith("|"):
            row += (_cell(part, is_header=False) for part in _BORDER.split(line[1:]))
        elif row:
            row[-1].lines.append(line)
        return bool(row) or line.startswith("|")

    def ends_before(self, line: str) -> bool:
        if self.is_marked or not line or line.startswith(("|", "!")):
            return False
        return not self.rows[-1] or not self.rows[-1][-1].lines[-1]

    def overrun(self) -> list[str]:
        """Take back the paragraphs that the last cell swallowed, if the table is never closed."""
        lines = self.rows[-1][-1].lines if self.rows[-1] else []
        end = lines.index("", 1) if "" in lines[1:] else len(lines)
        rest, lines[end:] = lines[end:], []
        return rest

    def is_layout(self) -> bool:
        """Whether it is one row of cells, which sets lists or paragraphs side by side."""
        return sum(map(bool, self.rows)) == 1 and any(
            len(cell.lines) > 1 for row in self.rows for cell in row
        )

    def cell_lines(self) -> Iterator[str]:
        for row in self.rows:
            for cell in row:
                yield from [*cell.lines, ""]

    def block(self) -> str:
        rows = [[cell.closed() for cell in row] for row in self.rows if row]
        return table(rows, tidied(without_marks(self.caption)))


def _cell(source: str, *, is_header: bool) -> _OpenCell:
    attributes, bar, content = source.partition("|")
    if not bar:
        end = leading.end() if "=" in source and (leading := _ATTRIBUTES.match(source)) else 0
        attributes, content = source[:end], source[end:]
    return _OpenCell(attributes, [content.strip()], is_header)
