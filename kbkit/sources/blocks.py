"""Writes headings, lists and tables as the plain Markdown that every reader gives."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

LIST_LEVELS = 8
TABLE_GROWTH = 20
"""How many times longer merged and missing cells may make a table. Past that it is read plainly."""

_ITEM = re.compile(r" *(?:-|[0-9]+\.) ")
_MARKER = re.compile(r"#{1,6} |\|")
_FIGURE = re.compile(r"[^\w\s]{0,2} ?[0-9][0-9.,: ]*+\S{0,6}")
_YEAR = re.compile(r"(?:1[5-9]|20)[0-9]{2}(?![0-9])")
_LABEL_LENGTH = 100
_OWN_LINE = re.compile(r"\s*(?:[-*•]\s|[0-9]{1,2}[.)]\s|[A-Z][\w.' -]{0,30}:\s)")
_BULLET = re.compile(r"( *)(?:[-*•]|([0-9]{1,2})[.)])\s")


class Cell(NamedTuple):
    """A cell as its file has it: once, however many columns and rows it covers."""

    text: str
    columns: int = 1
    rows: int = 1
    is_header: bool = False


type Row = list[Cell]

_EMPTY = Cell("")


def squeezed(text: str) -> str:
    """One space between words. Looking for anything else is quicker than splitting."""
    return " ".join(text.split()) if "  " in text or not text.isprintable() else text.strip()


def paragraph(text: str) -> str:
    """One line, which cannot be taken for a heading or a table's row."""
    text = squeezed(text)
    return f"\\{text}" if _MARKER.match(text) else text


def heading(level: int, text: str) -> str:
    words = text.split()
    return " ".join(["#" * min(max(level, 1), 6), *words]) if words else ""


def item(text: str, depth: int = 0, number: int | None = None) -> str:
    """A list's item, which lies inside `depth` others."""
    marker = "    " * min(depth, LIST_LEVELS - 1) + ("-" if number is None else f"{number}.")
    words = text.split()
    return " ".join([marker, *words]) if words else ""


def joined(blocks: Iterable[str]) -> str:
    """A document's text: blank lines between blocks, but none between the items of a list."""
    runs = groupby(filter(None, blocks), key=lambda block: bool(_ITEM.match(block)))
    return "\n\n".join(("\n" if is_list else "\n\n").join(run) for is_list, run in runs)


def is_title(text: str) -> bool:
    """Whether a line that stands out, as in bold type, is short enough to be a heading."""
    return len(text) <= _LABEL_LENGTH and text[-1] not in '.,;:!?”"' and not _FIGURE.fullmatch(text)


def one_line(paragraphs: Iterable[str]) -> str:
    """The paragraphs of a cell or an item."""
    parts: list[str] = []
    for text in filter(None, paragraphs):
        parts += ["" if not parts else " " if parts[-1][-1] in ".,;:!?" else "; ", text]
    return "".join(parts)


def unwrapped(text: str) -> list[str]:
    """The blocks of typed text, whose lines end where the screen did."""
    runs: list[list[str]] = [[]]
    for line in text.split("\n"):
        if not line.strip() or _OWN_LINE.match(line):
            runs.append([])
        runs[-1] += [line] * bool(line.strip())
    return list(filter(None, (_typed(" ".join(run)) for run in runs)))


def _typed(text: str) -> str:
    if marker := _BULLET.match(text):
        return item(
            text[marker.end() :], len(marker[1]) // 3, int(marker[2]) if marker[2] else None
        )
    return paragraph(text)


def properties(pairs: Iterable[tuple[str, str]], caption: str = "") -> str:
    """A table of names and their values, such as an infobox."""
    lines = [_line([name, value]) for name, value in pairs if value.strip()]
    return _written(paragraph(caption), ["", ""], lines) if lines else ""


def table(rows: Iterable[Sequence[Cell | str]], caption: str = "") -> str:
    """A pipe table. Where no cell is marked as a header, the content shows which are.

    A row that is one cell from side to side captions the rows below it, which get the header again.
    """
    given = [[_cell(each) for each in row] for row in rows]
    budget = TABLE_GROWTH * sum(len(cell.text) + 3 for row in given for cell in row)
    grid = _grid(given, budget)
    text = _sections(grid, paragraph(caption), budget) if grid else None
    plain = ("; ".join(cell.text for cell in row if cell.text) for row in given)
    return text or joined(map(paragraph, [caption, *plain]))


def _cell(given: Cell | str) -> Cell:
    text, columns, rows, is_header = Cell(given) if isinstance(given, str) else given
    return Cell(squeezed(text), max(columns, 1), max(rows, 1), is_header)


def _grid(given: list[Row], budget: int) -> list[Row] | None:
    """Each cell in every place that it covers, without the rows and columns that say nothing."""
    places: list[dict[int, Cell]] = [{} for _ in given]
    widest = sum(map(len, given))  # Pages write colspan=100 for "all of them".
    used = set()
    for at, row in enumerate(given):
        column = 0
        for cell in row:
            while column in places[at]:
                column += 1
            if cell.columns == cell.rows == 1:
                places[at][column] = cell
                if cell.text:
                    used.add(column)
                column += 1
                continue
            span, below = min(cell.columns, widest), places[at : at + cell.rows]
            if (budget := budget - span * len(below) * (len(cell.text) + 3)) < 0:
                return None
            for covered in below:
                covered.update(dict.fromkeys(range(column, column + span), cell))
            if cell.text:
                used.add(column)
            column += span
    places = [row for row in places if any(cell.text for cell in row.values())]
    if len(used) < 2 or len(places) < 2 or len(used) * len(places) > budget:
        return None
    columns = sorted(used)
    return [[row.get(column, _EMPTY) for column in columns] for row in places]


def _sections(grid: list[Row], caption: str, budget: int) -> str | None:
    top = next((at for at, row in enumerate(grid) if not _is_banner(row)), None)
    if top is None:
        return None
    caption = ": ".join(filter(None, [caption, *(row[0].text for row in grid[:top])]))
    end = top + _header_rows(grid[top:])
    header = [
        " ".join(dict.fromkeys(row[column].text for row in grid[top:end]))
        for column in range(len(grid[0]))
    ]
    blocks, label = [], ""
    for is_banner, rows in groupby(grid[end:], key=_is_banner):
        if is_banner:
            blocks += [paragraph(row[0].text) for row in rows]
            label = blocks[-1] if len(blocks[-1]) <= _LABEL_LENGTH else ""
            continue
        if label:
            blocks.pop()
        above = paragraph(": ".join(filter(None, [caption, label])))
        blocks.append(_written(above, header, [_line(c.text for c in row) for row in rows]))
        if (budget := budget - len(above) - sum(map(len, header))) < 0:
            return None
    return "\n\n".join(blocks) if any(not _is_banner(row) for row in grid[end:]) else None


def _is_banner(row: Row) -> bool:
    return all(cell is row[0] for cell in row)


def _header_rows(grid: list[Row]) -> int:
    def is_header(row: Row) -> bool:
        # The corner above the rows' own headers is often a plain cell.
        filled = [cell for cell in row[1:] if cell.text]
        return bool(filled) and not _is_banner(row) and all(cell.is_header for cell in filled)

    first, *rest = grid
    marked = next((at for at, row in enumerate(grid) if not is_header(row)), 0)
    # A row of nothing but the headers of the rows below it belongs to them.
    while marked > 1 and any(
        c.text and c is d for c, d in zip(*grid[marked - 1 : marked + 1], strict=True)
    ):
        marked -= 1
    if any(cell.is_header for row in grid[:marked] for cell in row[1:]):
        return marked
    if not rest or first[0].text.endswith(":"):
        return 0
    if len(first) == 2:
        names_figures = not _is_figure(first[1]) and all(_FIGURE.fullmatch(r[1].text) for r in rest)
        return int(not first[0].is_header and (names_figures or not first[0].text))
    if any(_is_figure(cell) for cell in first[1:]):
        return 0
    is_stacked = len(set(map(id, first))) < len(first) and any(c.columns > 1 for c in first)
    return 2 if is_stacked and len(rest) > 1 and not any(map(_is_figure, rest[0])) else 1


def _is_figure(cell: Cell) -> bool:
    return bool(_FIGURE.fullmatch(cell.text)) and not _YEAR.match(cell.text)


def _written(caption: str, header: list[str], lines: list[str]) -> str:
    return "\n".join(filter(None, [caption, _line(header), "|---" * len(header) + "|", *lines]))


def _line(cells: Iterable[str]) -> str:
    return "| " + " | ".join(squeezed(cell).replace("|", r"\|") for cell in cells) + " |"
