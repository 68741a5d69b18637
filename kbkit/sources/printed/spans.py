"""A page's text as spans: stretches of one line with no wide gap in them, in the file's order."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import sub

from kbkit.sources.printed.drawings import Box, Drawings, Rule
from kbkit.sources.printed.letters import Letters
from kbkit.sources.raised import raised

BULLETS = "•◦▪▫■●○‣⁃∙·➢➤►▶❖\uf0b7\uf0a7\uf0d8\uf0fc\uf076\x7f"
MARKER = re.compile(
    rf"[{BULLETS}*–-]|[0-9]{{1,2}}[.)]|\(?(?:[a-z]|[ivx]{{2,4}}|[0-9]{{1,2}})\)|[a-z]\.|[\ue000-\uf8ff]"
)
"""What opens a list's item."""

# PDFium gives U+FFFE for a hyphen that ends a line.
_LINE = re.compile(r"[^\s\ufffe][^\r\n\ufffe]*\ufffe?")
_WORD = re.compile(r"\S+")
_LETTERS = re.compile(r"[^\W\d]{3}")
_FIGURES = re.compile(r"[0-9%)] +[-−(£$€]?[0-9][0-9.,%)]* +[-−(£$€]?[0-9]")
# All of these are in ems.
_GAP = 0.9
_WIDE_LETTERS = 0.56
_RAISED_BY = 0.2
_STRIKE_HEIGHTS = 0.14, 0.5
_TITLE_LENGTH = 100


@dataclass(slots=True, eq=False)
class Span:
    text: str
    left: float
    right: float
    baseline: float
    size: float
    is_bold: bool = False
    is_turned: bool = False
    is_table: bool = False
    """Whether the text is a whole table, already written."""


type _Part = tuple[int, int, float, float]


def spans(letters: Letters, drawings: Drawings) -> list[Span]:
    found: list[Span] = []
    for line in _LINE.finditer(letters.text):
        start, is_cut = line.start(), False
        for span in _line(letters, drawings, start, start + len(line[0].rstrip())):
            is_level = found and abs(span.baseline - found[-1].baseline) < span.size
            if not (is_level and _took(found[-1], span, is_cut)):
                found.append(span)
            is_cut = True
    return found


def _took(last: Span, span: Span, is_cut: bool) -> bool:
    """Join an item to its marker, and what PDFium parts because some of it is raised."""
    if is_cut and (len(last.text) > 6 or not MARKER.fullmatch(last.text)):
        return False
    size, rise = max(last.size, span.size), span.baseline - last.baseline
    if not -0.6 * size < rise < 0.6 * size or span.is_turned or last.is_turned:
        return False
    gap = span.left - last.right
    is_marker = len(last.text) < 7 and MARKER.fullmatch(last.text) and _LETTERS.search(span.text)
    if not -size / 2 < gap < size * (4 if is_marker else 0 if is_cut else _GAP):
        return False
    if rise > _RAISED_BY * size and span.size < last.size:
        last.text += raised(span.text)
    else:
        is_label = rise < -_RAISED_BY * size and last.size < span.size
        text = raised(last.text) if is_label else last.text
        last.text = text + " " * (gap > size / 5 or bool(is_marker)) + span.text
        if is_label or is_marker:
            last.baseline, last.size, last.is_bold = span.baseline, span.size, span.is_bold
        last.is_bold &= span.is_bold
    last.right = span.right
    return True


def _line(letters: Letters, drawings: Drawings, start: int, end: int) -> Iterator[Span]:
    text = letters.text
    # A line may start with a bullet or a large initial, so it is measured in its middle.
    word = _LETTERS.search(text, (start + end) // 2, end) or _LETTERS.search(text, start, end)
    baseline, size, is_turned = letters.setting(word.start() if word else start)
    boxes = letters.boxes(start, end)
    left, bottom, right, top = boxes[0] if boxes else (0, 0, 0, 0)
    if is_turned or not boxes:
        yield Span(text[start:end], left, right, (bottom + top) / 2, size, is_turned=True)
        return
    marks: dict[int, bool] = {}
    has_gap = False
    if len(boxes) > 1:
        lefts, bottoms, rights, _ = zip(*boxes, strict=True)
        left, right = min(lefts), max(rights)
        has_gap = max(map(sub, lefts[1:], rights, strict=False)) > _GAP * size
        if max(bottoms) > baseline + size / 10:
            marks = _raised(letters, boxes, start, end, baseline, size)
    if drawings.level or drawings.struck:
        for stretch in _struck(drawings, left, right, baseline, size):
            marks |= dict.fromkeys(_places(letters, start, end, *stretch), False)
    walls = [
        rule.at
        for rule in _between(drawings.upright, left, right)
        if rule.start < baseline + size / 3 < rule.end
    ]
    parts = [(start, end, left, right)]
    is_loose = right - left > _WIDE_LETTERS * size * (end - start)
    if (has_gap or walls or is_loose or _FIGURES.search(text, start, end)) and end - start > 1:
        parts = _cut(letters, start, end, size, walls)
    # A row is a header only if it is bold past its first cell.
    may_be_bold = len(parts) < 3 or letters.is_bold(end - 1) or letters.is_bold(parts[1][0])
    for start, end, left, right in parts:
        words = _marked(text, start, end, marks) if marks else text[start:end]
        is_bold = may_be_bold and end - start <= _TITLE_LENGTH and not text[start].islower()
        is_bold = (
            is_bold and letters.is_bold(end - 1) and (len(boxes) == 1 or letters.is_bold(start))
        )
        if words:
            yield Span(words, left, right, baseline, size, is_bold)


def _between(rules: list[Rule], low: float, high: float) -> list[Rule]:
    return rules[bisect_left(rules, (low,)) : bisect_left(rules, (high,))]


def _cut(letters: Letters, start: int, end: int, size: float, walls: list[float]) -> list[_Part]:
    """The start, end, left and right of each part between wide gaps and upright rules."""
    parts: list[_Part] = []
    for first, last, left, right in _words(letters, start, end, size):
        if parts:
            opening, _, before, after = parts[-1]
            is_walled = walls and bisect_left(walls, after - 1) < bisect_left(walls, left + 1)
            if left - after <= _GAP * size >= before - right and not is_walled:
                ends = (before, right) if before <= left else (left, after)
                parts[-1] = opening, last, *ends
                continue
        parts.append((first, last, left, right))
    return parts


def _words(letters: Letters, start: int, end: int, size: float) -> Iterator[_Part]:
    for word in _WORD.finditer(letters.text, start, end):
        start, end = word.span()
        first = letters.box(start)
        last = letters.box(end - 1) if end - start > 1 else first
        left, right = (first[0], last[2]) if first[0] <= last[0] else (last[0], first[2])
        if right - left < size * (_GAP + _WIDE_LETTERS * (end - start)) or word[0] > "\u3000":
            yield start, end, left, right
        else:  # Letter spacing alone can set the cells of a row apart.
            yield from ((at, at + 1, *letters.box(at)[::2]) for at in range(start, end))


def _places(letters: Letters, start: int, end: int, left: float, right: float) -> range:
    """Those of a line's letters whose middles lie between `left` and `right`."""

    def middle(place: int) -> float:
        box = letters.box(place - (letters.text[place] == " "))
        return (box[0] + box[2]) / 2

    first = bisect_left(range(end), left, start, key=middle)
    return range(first, bisect_left(range(end), right, first, key=middle))


def _raised(
    letters: Letters, boxes: list[Box], start: int, end: int, baseline: float, size: float
) -> dict[int, bool]:
    floor = baseline + _RAISED_BY * size
    # Hyphens and quotation marks lie as high, but are not as tall.
    high = [box for box in boxes if box[1] > floor - size / 10 and box[3] - box[1] > size / 4]
    return {
        place: True
        for left, _, right, _ in high
        for place in _places(letters, start, end, left, right)
        if letters.text[place] != " " and letters.origin(place)[1] > floor
    }


def _struck(
    drawings: Drawings, left: float, right: float, baseline: float, size: float
) -> Iterator[tuple[float, float]]:
    low, high = baseline + _STRIKE_HEIGHTS[0] * size, baseline + _STRIKE_HEIGHTS[1] * size
    for rule in _between(drawings.level, low, high):
        # A rule that runs on past the text belongs to a chart or a table.
        if left - size < rule.start < right and rule.end < right + size:
            yield rule.start, rule.end
    for box in drawings.struck:
        if box[1] < (low + high) / 2 < box[3]:
            yield box[0], box[2]


def _marked(text: str, start: int, end: int, marks: dict[int, bool]) -> str:
    """`marks` is true where a letter is raised, and false where it is struck out."""
    parts = []
    for mark, letters in groupby(map(marks.get, range(start, end))):
        run = text[start : (start := start + len(list(letters)))]
        parts.append(run if mark is None else raised(run) if mark else " " * (" " in run))
    return "".join(parts).strip()
