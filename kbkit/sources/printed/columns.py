"""Text that stands side by side without rules: a table, or the columns of a page."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

from kbkit.sources.printed.lines import joined_lines, rows_of
from kbkit.sources.printed.spans import Span
from kbkit.sources.printed.unruled import Column, Row, covered, unruled_table

_ROW_PITCH = 2.8  # Ems.
_PROSE_LENGTH = 36
_CELL_LINES = 6
_LEADS_ON = re.compile(r" (?:the|an?|of|in|on|at|to|by|for|and|with)\Z")
_NUMBERED_LINES = 15


def side_by_side(spans: list[Span]) -> Iterator[tuple[list[Span], str | list[Span]]]:
    """The spans of each such part, with the table that they make or the order to read them in."""
    if numbers := _line_numbers(spans):
        yield list(numbers), []
    wrapped: dict[Span, Row] = {}

    def lines(cells: Iterable[Span]) -> list[Span]:
        return [line for cell in cells for line in wrapped.get(cell, [cell])]

    for stretch in _between_paragraphs([span for span in spans if span not in numbers], wrapped):
        if len(stretch) < 4:
            continue
        order = {span: at for at, span in enumerate(stretch)}
        for rows in _runs(rows_of(stretch), wrapped):
            if len(columns := _columns(rows)) < 2:
                continue
            stacks: list[Row] = [[] for _ in columns]
            inside = [span for row in rows for span in row]
            for span in inside:
                stacks[covered(span, columns)[0]].append(span)
            if all(_is_running(lines(stack)) for stack in stacks):
                ordered = lines(span for stack in stacks for span in stack)
                yield ordered, ordered
            elif _is_table(rows, len(columns), order) and (table := unruled_table(rows, columns)):
                yield lines(table[0]), table[1]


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


def _between_paragraphs(spans: list[Span], wrapped: dict[Span, Row]) -> Iterator[list[Span]]:
    """What the file gives line after line is a paragraph, and is in the right order already.

    A short one beside a few words is a cell. It becomes one span, whose lines go to `wrapped`.
    """
    runs: list[Row] = []
    for at, span in enumerate(spans):
        if at and _follows(spans[at - 1], span):
            runs[-1].append(span)
        else:
            runs.append([span])
    stretch: Row = []
    for at, run in enumerate(runs):
        if len(run) == 1 and not run[0].is_table:
            stretch += [] if run[0].is_turned else run
            continue
        neighbours = (runs[at - 1][-1:] if at else []) + (
            runs[at + 1][:1] if at + 1 < len(runs) else []
        )
        beside = [span for span in neighbours if _is_beside(span, run)]
        if beside and 1 < len(run) <= _CELL_LINES and len(beside[0].text) < _PROSE_LENGTH:
            text, right = joined_lines(s.text for s in run), max(span.right for span in run)
            stretch.append(replace(run[0], text=text, right=right, baseline=beside[0].baseline))
            wrapped[stretch[-1]] = run
        elif beside and 1 < len(run) <= _CELL_LINES:
            stretch += run
        else:
            yield stretch
            stretch = []
    yield stretch


def _follows(above: Span, below: Span) -> bool:
    return (
        len(above.text) >= (_PROSE_LENGTH / 2 if below.text[0].islower() else _PROSE_LENGTH)
        and not (above.is_table or below.is_table)
        and 0.5 < (above.baseline - below.baseline) / above.size < 2.1
        and -4 < (above.left - below.left) / above.size < 4
    )


def _is_beside(span: Span, lines: Row) -> bool:
    is_apart = span.right < lines[0].left or span.left > lines[0].right
    return is_apart and lines[-1].baseline - 1 < span.baseline < lines[0].baseline + 1


def _is_table(rows: list[Row], width: int, order: dict[Span, int]) -> bool:
    """Captions, forms and diagrams also set text side by side, but not row by row or in full."""
    full = [row for row in rows if len(row) > 1]
    steps = [order[right] - order[left] for row in full for left, right in pairwise(row)]
    filled = sum(map(len, full)) / (width * len(full))
    if sum(0 < step <= _CELL_LINES for step in steps) >= 0.8 * len(steps):
        return filled >= 0.5 and len(full) >= len(rows) / 4
    is_level = all(abs(row[0].baseline - row[-1].baseline) < 0.2 * row[0].size for row in full)
    return is_level and filled >= 0.8 and len(full) >= max(0.8 * len(rows), 3)


def _runs(rows: list[Row], wrapped: dict[Span, Row]) -> Iterator[list[Row]]:
    """Close rows of several spans, and the single ones among them that keep to their column."""
    run: list[Row] = []
    full: Row = []
    for row in rows:
        if not run and _is_item(row):
            row[0].text += "."
            continue
        if run:
            bottom = min(wrapped.get(span, [span])[-1].baseline for span in run[-1])
            top = max(wrapped.get(span, [span])[0].baseline for span in row)
            is_close = bottom - top < _ROW_PITCH * row[0].size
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
    run_on = sum(
        len(above) > 15 and (below[0].islower() or bool(_LEADS_ON.search(above[-8:])))
        for above, below in pairs
    )
    is_wordy = sum(len(span.text) for span in stack) > 16 * len(stack)
    has_stop = any(". " in span.text or span.text[-1] == "." for span in stack)
    return is_wordy and run_on >= max(0.3 * len(pairs), 1) and (has_stop or len(stack) > 8)


def _is_item(row: Row) -> bool:
    """A list's number may have no full stop."""
    is_numbered = len(row) == 2 and len(row[0].text) < 3 and row[0].text.isdecimal()
    return (
        is_numbered and row[1].left - row[0].right < 1.5 * row[1].size and row[1].text[0].isupper()
    )
