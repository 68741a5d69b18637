"""Text that stands side by side without rules: a table, or the columns of a page."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import groupby, pairwise

from kbkit.sources.printed.lines import rows_of
from kbkit.sources.printed.spans import Span
from kbkit.sources.printed.unruled import Column, Row, covered, unruled_table

_ROW_PITCH = 2.8  # Ems.
_PROSE_LENGTH = 36
_CELL_LINES = 4
_NUMBERED_LINES = 15


def side_by_side(spans: list[Span]) -> Iterator[tuple[list[Span], str | list[Span]]]:
    """The spans of each such part, with the table that they make or the order to read them in."""
    if numbers := _line_numbers(spans):
        yield list(numbers), []
    for stretch in _between_paragraphs([span for span in spans if span not in numbers]):
        order = {span: at for at, span in enumerate(stretch)}
        for rows in _runs(rows_of(stretch)):
            if len(columns := _columns(rows)) < 2:
                continue
            stacks: list[Row] = [[] for _ in columns]
            inside = [span for row in rows for span in row]
            for span in inside:
                stacks[covered(span, columns)[0]].append(span)
            if all(map(_is_running, stacks)):
                yield inside, [span for stack in stacks for span in stack]
            elif _is_table(rows, len(columns), order) and (table := unruled_table(rows, columns)):
                yield table


def _line_numbers(spans: list[Span]) -> set[Span]:
    """Bills, manuscripts and transcripts number their lines in the margin."""
    numbers = [span for span in spans if len(span.text) < 5 and span.text.isdecimal()]
    if len(numbers) < _NUMBERED_LINES:
        return set()
    lines = [span for span in spans if len(span.text) > 25]
    margin = min((span.left for span in lines), default=0)
    numbers = [row[0] for row in rows_of(span for span in numbers if span.right < margin)]
    is_count = all(int(one.text) + 1 == int(other.text) for one, other in pairwise(numbers))
    # A ranking has more cells than lines.
    is_prose = len(lines) > len(numbers) / 4 and len(spans) < 2.5 * len(numbers)
    return set(numbers) if is_count and is_prose and len(numbers) >= _NUMBERED_LINES else set()


def _between_paragraphs(spans: list[Span]) -> Iterator[list[Span]]:
    """What the file gives line after line is a paragraph, and is in the right order already."""
    prose: set[Span] = set()
    for at, (above, below) in enumerate(pairwise(spans)):
        if (
            len(above.text) >= _PROSE_LENGTH
            and 0.5 < (above.baseline - below.baseline) / above.size < 2.1
            and -4 < (above.left - below.left) / above.size < 4
            and not (at and _is_beside(spans[at - 1], above))
            and not (at + 2 < len(spans) and _is_beside(below, spans[at + 2], above))
        ):
            prose.add(above)
            prose.add(below)
    for is_prose, stretch in groupby(spans, lambda span: span in prose or span.is_table):
        if not is_prose and len(level := [span for span in stretch if not span.is_turned]) >= 4:
            yield level


def _is_beside(left: Span, right: Span, top: Span | None = None) -> bool:
    """Whether `right` starts beside the lines from `top` down to `left`, as a row's next cell."""
    return (
        right.left > left.right and left.baseline - 1 < right.baseline < (top or left).baseline + 1
    )


def _is_table(rows: list[Row], width: int, order: dict[Span, int]) -> bool:
    """Captions, forms and diagrams also set text side by side, but not row by row or in full."""
    full = [row for row in rows if len(row) > 1]
    steps = [order[right] - order[left] for row in full for left, right in pairwise(row)]
    filled = sum(map(len, full)) / (width * len(full))
    if sum(0 < step <= _CELL_LINES for step in steps) >= 0.8 * len(steps):
        return filled >= 0.5 and len(full) >= len(rows) / 4
    is_level = all(abs(row[0].baseline - row[-1].baseline) < 0.2 * row[0].size for row in full)
    return is_level and filled >= 0.8 and len(full) >= max(0.8 * len(rows), 3)


def _runs(rows: list[Row]) -> Iterator[list[Row]]:
    """Close rows of several spans, and the single ones among them that keep to their column."""
    run: list[Row] = []
    full: Row = []
    for row in rows:
        if run:
            is_close = run[-1][0].baseline - row[0].baseline < _ROW_PITCH * row[0].size
            crosses = len(row) == 1 and row[0].left < full[0].right and row[0].right > full[1].left
            if not is_close or crosses:
                yield run
                run = []
        if len(row) > 1:
            full = row
        if run or len(row) > 1:
            run.append(row)
    if run:
        yield run


def _columns(rows: list[Row]) -> list[Column]:
    """The fullest rows set the columns. A cell that lies over two does not join them."""
    several = sorted((row for row in rows if len(row) > 1), key=len, reverse=True)
    if len(several) < 2:
        return []
    columns: list[Column] = []
    misfits = 0
    for span in (span for row in several for span in row):
        first = bisect_left(columns, span.left, key=lambda column: column[1])
        end = bisect_right(columns, span.right, key=lambda column: column[0])
        if end == first:
            columns.insert(first, (span.left, span.right))
        elif end == first + 1:
            columns[first] = min(columns[first][0], span.left), max(columns[first][1], span.right)
        else:
            misfits += 1
    count = sum(map(len, several))
    # The wide spaces of justified lines, and the labels of a chart, do not line up.
    is_aligned = misfits <= count / 6 and count >= max(2, len(several) / 2.5) * len(columns) - 1
    return columns if is_aligned else []


def _is_running(stack: Row) -> bool:
    """Whether sentences run on from line to line."""
    pairs = list(pairwise(span.text for span in stack))
    run_on = sum(below[0].islower() and len(above) > 15 for above, below in pairs)
    is_wordy = sum(len(span.text) for span in stack) > 20 * len(stack)
    has_stop = any(". " in span.text or span.text[-1] == "." for span in stack)
    return is_wordy and run_on >= max(0.3 * len(pairs), 1) and (has_stop or len(stack) > 8)
