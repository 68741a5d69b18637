"""Tables that only the alignment of their cells shows."""

import re
from bisect import bisect_left, bisect_right

from kbkit.sources import blocks
from kbkit.sources.printed.lines import joined_lines
from kbkit.sources.printed.spans import Span

type Row = list[Span]
type Column = tuple[float, float]

_HEADER_ROWS = 3
_WIDEST_HEADER = 12
_FIGURE = re.compile(r"(?!(?:19|20)[0-9]{2}\b)[-−+(£$€<>~]*[0-9][0-9.,]*\s?\S{0,3}")


def covered(span: Span, columns: list[Column]) -> range:
    first = bisect_left(columns, span.left, key=lambda column: column[1])
    first = min(first, len(columns) - 1)
    return range(first, max(bisect_right(columns, span.right, key=lambda c: c[0]), first + 1))


def unruled_table(rows: list[Row], columns: list[Column]) -> tuple[list[Span], str] | None:
    while len(rows[-1]) == 1 and not rows[-1][0].text[0].islower():
        rows = rows[:-1]
    merged: list[dict[int, Row]] = []
    for row in rows:
        cells: dict[int, Row] = {}
        for span in row:
            cells.setdefault(covered(span, columns)[0], []).append(span)
        if merged and _wraps(cells, merged[-1], len(columns)):
            for column, spans in cells.items():
                merged[-1].setdefault(column, []).extend(spans)
        else:
            merged.append(cells)
    has_figures = [any(_FIGURE.fullmatch(c[0].text) for at, c in r.items() if at) for r in merged]
    if len(merged) < 2 or (len(merged) == 2 and not has_figures[1] and len(columns) < 3):
        return None
    header = has_figures.index(True) if True in has_figures[: _HEADER_ROWS + 1] else 0
    # Only a header has gaps in the rows above its last.
    if len(columns) < 3 or any(len(row) == len(columns) for row in merged[: max(header - 1, 0)]):
        header = 0
    written = [_cells(row, columns, at < header) for at, row in enumerate(merged)]
    for at in range(header - 1):
        written[at] = _groups(merged[at], columns)
    return [span for row in rows for span in row], blocks.table(written)


def _wraps(cells: dict[int, Row], above: dict[int, Row], width: int) -> bool:
    """Whether a line only goes on with the cells of the row above it."""
    texts = [spans[0].text for spans in cells.values()]
    if len(cells) == width or any(map(_FIGURE.fullmatch, texts)):
        return len(above) == 1 and 0 in above and 0 in cells and cells[0][0].text[0].islower()
    is_below = 0 not in cells and 0 in above and cells.keys() <= above.keys() and len(cells) == 1
    return is_below or all(text[0].islower() or text[0] == "(" for text in texts)


def _groups(row: dict[int, Row], columns: list[Column]) -> list[blocks.Cell]:
    """An upper header stands over as many columns as it is in the middle of."""
    cells, done, row = [], 0, dict(sorted(row.items()))
    for column, following in zip(row, [*list(row)[1:], len(columns)], strict=True):
        span = row[column][0]
        first, last = max(column, done), max(min(covered(span, columns)[-1], following - 1), done)
        centred = [
            (start, end)
            for start in range(max(done, min(column, 1), column - _WIDEST_HEADER), first + 1)
            for end in range(last, min(following, last + _WIDEST_HEADER))
            if abs(columns[start][0] + columns[end][1] - span.left - span.right) < 2 * span.size
            and (following == len(columns) or columns[end][1] < _between(span, row[following][0]))
        ]
        start, end = max(centred, key=lambda each: each[1] - each[0], default=(first, last))
        text = joined_lines(each.text for each in row[column])
        cells += [*[blocks.Cell("")] * (start - done), blocks.Cell(text, end + 1 - start, 1, True)]
        done = end + 1
    return cells


def _between(left: Span, right: Span) -> float:
    return (left.right + right.left) / 2 + 2 * left.size


def _cells(row: dict[int, Row], columns: list[Column], is_header: bool) -> list[blocks.Cell]:
    if list(row) == [0]:
        return [blocks.Cell(joined_lines(span.text for span in row[0]), len(columns))]
    cells, column = [], 0
    while column < len(columns):
        spans = row.get(column, [])
        width = len(covered(spans[0], columns)) if spans else 1
        width = next((step for step in range(1, width) if column + step in row), width)
        is_bold = bool(spans) and all(span.is_bold for span in spans)
        text = joined_lines(span.text for span in spans)
        cells.append(blocks.Cell(text, width, 1, is_header or is_bold))
        column += width
    return cells
