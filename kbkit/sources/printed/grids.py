"""Tables whose cells are ruled."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from kbkit.sources import blocks
from kbkit.sources.printed.drawings import Drawings, Rule
from kbkit.sources.printed.lines import joined_lines, rows_of
from kbkit.sources.printed.spans import Span

_NEAR = 3.0
_RULES = 500
_CELL_LINES = 25
_FIGURE = re.compile(r"[-−£$€]*[0-9][0-9.,% )]*")

type Place = tuple[int, int]


def ruled_tables(spans: list[Span], drawings: Drawings) -> Iterator[tuple[list[Span], str]]:
    """The spans of each table, and the table as it is written."""
    if not drawings.upright or max(len(drawings.upright), len(drawings.level)) > _RULES:
        return
    free = spans
    for level, upright in _frames(drawings):
        ends = min(rule.start for rule in level), max(rule.end for rule in level)
        xs = _edges([*ends, *(rule.at for rule in upright)])
        ends = min(rule.start for rule in upright), max(rule.end for rule in upright)
        ys = _edges([-at for at in (*ends, *(rule.at for rule in level))])
        if len(xs) < 3 or len(ys) < 3:
            continue
        inside = [s for s in free if ys[0] < -s.baseline < ys[-1] and xs[0] < _middle(s) < xs[-1]]
        is_filled = len(inside) >= max(4, len(xs) * len(ys) / 20)
        if is_filled and (rows := _rows(inside, xs, ys, level, upright)):
            taken = set(inside)
            free = [span for span in free if span not in taken]
            yield inside, blocks.table(rows)


def _frames(drawings: Drawings) -> list[tuple[list[Rule], list[Rule]]]:
    """The level and the upright rules of each set that touch one another."""
    frames: list[tuple[set[int], list[Rule]]] = []
    level = drawings.level
    for rule in drawings.upright:
        near = range(*(bisect_left(level, (at,)) for at in (rule.start - _NEAR, rule.end + _NEAR)))
        crossed = {at for at in near if level[at].start - _NEAR < rule.at < level[at].end + _NEAR}
        if crossed:
            met = [frame for frame in frames if not crossed.isdisjoint(frame[0])]
            frames = [frame for frame in frames if crossed.isdisjoint(frame[0])]
            crossed = crossed.union(*(frame[0] for frame in met))
            frames.append((crossed, [rule, *(each for frame in met for each in frame[1])]))
    return [([level[at] for at in crossed], upright) for crossed, upright in frames]


def _edges(places: Iterable[float]) -> list[float]:
    found: list[float] = []
    for place in sorted(places):
        if not found or place > found[-1] + _NEAR:
            found.append(place)
    return found


def _middle(span: Span) -> float:
    return (span.left + span.right) / 2


def _walls(rules: Iterable[Rule], edges: list[float], across: list[float]) -> set[Place]:
    """Which edges are drawn, beside which cells."""
    middles = [(low + high) / 2 for low, high in pairwise(across)]
    return {
        (edge, beside)
        for at, start, end in rules
        for edge in [bisect_right(edges, at) - 1]
        for beside in range(bisect_left(middles, start), bisect_left(middles, end))
    }


def _unruled_walls(spans: list[Span], xs: list[float], ys: list[float]) -> set[Place]:
    """A row without upright rules still has cells, if its spans keep each to a column."""
    walls = set()
    for row in rows_of(spans):
        columns = [bisect_left(xs, span.left + 1) - 1 for span in row]
        keeps = columns == [bisect_left(xs, span.right - 1) - 1 for span in row]
        if keeps and len(set(columns)) == len(row) > 1:
            walls |= {(column, _row_of(row[0], ys)) for column in columns}
    return walls


def _row_of(span: Span, ys: list[float]) -> int:
    return max(bisect_left(ys, -span.baseline - span.size / 3) - 1, 0)


def _rows(
    spans: list[Span], xs: list[float], ys: list[float], level: list[Rule], upright: list[Rule]
) -> list[list[blocks.Cell]]:
    above = _walls((Rule(-at, start, end) for at, start, end in level), ys, xs)
    beside = _walls((Rule(at, -end, -start) for at, start, end in upright), xs, ys)
    if len(beside) < len(xs) * (len(ys) - 1):
        beside |= _unruled_walls(spans, xs, ys)
    origins: dict[Place, Place] = {}
    for row in range(len(ys) - 1):
        for column in range(len(xs) - 1):
            if column and (column, row) not in beside:
                origins[row, column] = origins[row, column - 1]
            elif row and (row, column) not in above and origins[row - 1, column][1] == column:
                origins[row, column] = origins[row - 1, column]
            else:
                origins[row, column] = row, column
    content: defaultdict[Place, list[Span]] = defaultdict(list)
    for span in spans:
        content[origins[_row_of(span, ys), bisect_left(xs, _middle(span)) - 1]].append(span)
    lines = {
        at: [own] if len(own) == 1 or own[0].is_turned else rows_of(own)
        for at, own in content.items()
    }
    if _is_no_table(lines, len(set(origins.values()))):
        return []
    rows: list[list[blocks.Cell]] = []
    for row in range(len(ys) - 1):
        places = [origins[row, column] for column in range(len(xs) - 1)]
        widths = Counter(places)
        rows += _band([(lines.get(origin, []), width) for origin, width in widths.items()])
    return rows


def _is_no_table(lines: dict[Place, list[list[Span]]], cells: int) -> bool:
    """Charts have grids too, pages have frames, and some tables rule only a few columns."""
    all_lines = [line for inside in lines.values() for line in inside]
    return (
        len({row for row, _ in lines}) < 2
        or len({column for _, column in lines}) < 2
        or len(lines) < cells / 5
        or sum(len(line) > 1 and not line[0].is_turned for line in all_lines) > len(all_lines) / 4
        or any(
            len(inside) > _CELL_LINES
            and sum(len(line[0].text) for line in inside) > 35 * len(inside)
            for inside in lines.values()
        )
    )


def _band(cells: list[tuple[list[list[Span]], int]]) -> list[list[blocks.Cell]]:
    """The row between two rules, or the rows, where figures stand one above another in it."""

    def cell(lines: list[list[Span]], width: int) -> blocks.Cell:
        if len(lines) == 1 and len(lines[0]) == 1:
            return blocks.Cell(lines[0][0].text, width, 1, lines[0][0].is_bold)
        is_bold = bool(lines) and all(line[0].is_bold for line in lines)
        text = joined_lines(" ".join(span.text for span in line) for line in lines)
        return blocks.Cell(text, width, 1, is_bold)

    stacks = [
        lines
        for lines, _ in cells[1:]
        if len(lines) > 1 and all(_FIGURE.fullmatch(line[0].text) for line in lines)
    ]
    if len(stacks) < (1 if len(cells[0][0]) > 1 else 2):
        return [[cell(*each) for each in cells]]
    starts = [-line[0].baseline - line[0].size / 2 for line in max(stacks, key=len)[1:]]
    parts: list[list[list[list[Span]]]] = [[[] for _ in cells] for _ in range(len(starts) + 1)]
    for column, (lines, _) in enumerate(cells):
        for line in lines:
            is_shared = len(lines) == 1 and len(cells[0][0]) == 1
            for part in parts if is_shared else [parts[bisect_left(starts, -line[0].baseline)]]:
                part[column].append(line)
    return [[cell(own, width) for own, (_, width) in zip(row, cells, strict=True)] for row in parts]
