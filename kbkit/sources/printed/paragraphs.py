"""Lines into headings, items and paragraphs, which run on over columns and pages."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from kbkit.sources import blocks
from kbkit.sources.printed.lines import joined_lines
from kbkit.sources.printed.spans import BULLETS, MARKER, Span
from kbkit.sources.raised import END, START

_OTHER_SIZE = 1.12
_WIDE_GAP = 1.3
_HEADING_LENGTH = 200
_HEADER_LENGTH = 5000
_INTERRUPTIONS = 12
_ITEM = re.compile(rf"(?:{MARKER.pattern}) +|[{BULLETS}]")
_FINISHED = re.compile(rf"[.!?:。؟][\"”’)\]]*(?:{START}[^{END}]*{END})*\Z")
_LABEL = re.compile(rf"[A-Z][\w.' -]{{0,30}}: |{START}|\[[0-9]+\] ")
_CAPTION = re.compile(r"(?:Fig(?:ure|\.)|Table|Chart|Source) ?[0-9:]", re.IGNORECASE)
_HEADER = re.compile(r"\|.*\n\|---.*\n")
_LEADERS = re.compile(r" ?\.(?: ?\.){5,} ?(?=\S)")
_SECTION = re.compile(r"[0-9]+((?:\.[0-9]+)*)\.? ")


@dataclass(slots=True)
class _Paragraph:
    lines: list[Span]
    opens_column: bool
    is_item: bool = False


def body_size(spans: Iterable[Span]) -> float:
    sizes: Counter[float] = Counter()
    for span in spans:
        sizes[span.size] += 1 if span.is_table else len(span.text)
    return max(sizes, key=sizes.__getitem__, default=1)


def page_blocks(pages: list[list[Span]], size: float) -> Iterator[str]:
    found = _rejoined([each for page in pages for each in _paragraphs(_lines(page))], size)
    texts = [joined_lines(line.text for line in each.lines) for each in found]
    ranks = [_rank(each, text, size) for each, text in zip(found, texts, strict=True)]
    levels = {rank: at for at, rank in enumerate(sorted(set(filter(None, ranks)), reverse=True), 1)}
    indents: list[float] = []
    for each, text, rank in zip(found, texts, ranks, strict=True):
        first = each.lines[0]
        if first.is_table:
            yield first.text
        elif rank:
            section = _SECTION.match(text)
            yield blocks.heading(levels[rank] + (section[1].count(".") if section else 0), text)
        elif each.is_item and (marker := _ITEM.match(text)):
            indents = [*(left for left in indents if left < first.left - size / 2), first.left]
            indents = indents[-1:] if each.opens_column else indents[: blocks.LIST_LEVELS]
            sign, rest = marker[0].strip(), text[marker.end() :]
            number = int(sign[:-1]) if sign[:-1].isdecimal() else None
            yield blocks.item(rest if number or len(sign) == 1 else text, len(indents) - 1, number)
            continue
        else:
            yield blocks.paragraph(
                _LEADERS.sub(": ", text) if ".." in text or ". ." in text else text
            )
        indents = []


def _rank(paragraph: _Paragraph, text: str, size: float) -> float:
    """How much a heading stands out. Other text has 0."""
    first = paragraph.lines[0]
    if first.is_table or first.is_turned or len(text) > _HEADING_LENGTH or text[0].islower():
        return 0
    if first.size > _OTHER_SIZE * size and text[-1] not in ".,;":
        return round(first.size) * any(map(str.isalpha, text))
    is_bold = first.is_bold and paragraph.lines[-1].is_bold and first.size > size / _OTHER_SIZE
    return is_bold and blocks.is_title(text) and not _CAPTION.match(text)


def _lines(spans: list[Span]) -> list[Span]:
    lines: list[Span] = []
    for span in spans:
        last = lines[-1] if lines else span
        is_beside = abs(last.baseline - span.baseline) < span.size / 3 and span.left > last.left
        if is_beside and not (span.is_table or last.is_table):
            last.text, last.right = f"{last.text} {span.text}", span.right
            last.is_bold &= span.is_bold
        elif len(last.text) == 1 and last.text.isupper() and last.size > 2 * span.size:
            span.text = last.text + span.text  # A large initial.
            lines[-1] = span
        else:
            lines.append(span)
    return lines


def _paragraphs(lines: list[Span]) -> list[_Paragraph]:
    gaps = [(above.baseline - below.baseline) / below.size for above, below in pairwise(lines)]
    # Where most paragraphs are short, the middle gap is one between paragraphs.
    pitches = sorted(gap for gap in gaps if gap > 0.9) or [1]
    widest = _WIDE_GAP * min(pitches[len(pitches) // 4], 2.4)
    found = [_Paragraph([line], True, bool(_ITEM.match(line.text))) for line in lines[:1]]
    for below, gap in zip(lines[1:], gaps, strict=True):
        last = found[-1]
        above = last.lines[-1]
        is_apart = (
            gap < -0.5 or above.is_table or below.is_table or above.is_turned != below.is_turned
        )
        is_item = bool(_ITEM.match(below.text))
        if above.is_turned and below.is_turned:
            is_new = abs(above.left - below.left) > 2 * below.size
        elif not is_apart and not is_item and below.text[0].islower() and gap < 2 * widest:
            is_other = abs(above.size - below.size) > 0.05 * below.size
            is_new = gap > widest and (is_other or bool(_FINISHED.search(above.text[-20:])))
        else:
            is_new = is_apart or gap > widest or _ends(last, below, is_item)
        if is_new:
            found.append(_Paragraph([below], gap < -0.5 or above.is_table, is_item))
        else:
            last.lines.append(below)
    return found


def _ends(paragraph: _Paragraph, below: Span, is_item: bool) -> bool:
    """Whether a line at the usual distance still starts a block."""
    above = paragraph.lines[-1]
    is_finished = bool(_FINISHED.search(above.text[-20:]))
    room = max(below.right, paragraph.lines[0].right) - above.right
    next_word = len(below.text.partition(" ")[0])
    is_short = room > (next_word + 4) * below.size * 0.6
    # A full line may be measured in its small capitals.
    other_size = _OTHER_SIZE if is_finished or is_short or above.is_bold else 1.3
    if max(above.size, below.size) > other_size * min(above.size, below.size):
        return True
    if above.text[-1].isalnum() and _LEADERS.search(above.text):
        return True
    if is_item:
        return (
            is_finished
            or is_short
            or paragraph.is_item
            or above.is_bold
            or below.text[0] in BULLETS
        )
    if above.is_bold != below.is_bold and (paragraph.lines[0].is_bold or is_finished):
        return True
    if paragraph.is_item and below.left < paragraph.lines[0].left + 1 and is_short:
        return True
    if _LABEL.match(below.text):
        return is_finished or is_short or bool(_LABEL.match(paragraph.lines[0].text))
    # A line that stops far short is a heading's or an address's, unless its last word leads on.
    last_word = above.text.rpartition(" ")[2]
    leads_on = last_word.endswith((",", "-", "\ufffe")) or (
        last_word.islower() and len(last_word) < 6
    )
    if is_short and room > (above.right - above.left) / 2 and not leads_on:
        return True
    is_indented = below.left - above.left > below.size * 0.7 and len(paragraph.lines) > 1
    return is_finished and (is_short or is_indented)


def _rejoined(found: list[_Paragraph], size: float) -> list[_Paragraph]:
    """A sentence that a column's end cuts goes on after any notes, captions and tables."""
    kept: list[_Paragraph] = []
    unfinished, passed, has_turned, has_heading = None, 0, False, False
    for each in found:
        first = each.lines[0]
        if kept and each.opens_column and _extended(kept[-1].lines[0], first):
            continue
        has_turned |= each.opens_column
        is_caption = bool(_CAPTION.match(first.text))
        is_aside = first.is_table or first.is_turned or is_caption
        may_go_on = not is_aside and (has_turned or passed)
        may_go_on = may_go_on and (first.text[0].islower() or not has_heading)
        if unfinished and may_go_on and _goes_on(unfinished, each):
            unfinished.lines += each.lines
            each = unfinished
        else:
            kept.append(each)
            is_small = first.size * _OTHER_SIZE < size
            is_stray = sum(len(line.text) for line in each.lines) < 80
            has_heading |= not (is_aside or is_small) and (first.is_bold or first.size > size)
            if is_aside or is_small or (unfinished and is_stray and has_turned):
                passed += 1
                unfinished = unfinished if passed < _INTERRUPTIONS else None
                if unfinished or is_aside:
                    continue
        last = each.lines[-1]
        is_cut = len(last.text) > 20 and not last.is_bold and not _FINISHED.search(last.text[-20:])
        unfinished, passed, has_turned, has_heading = each if is_cut else None, 0, False, False
    return kept


def _extended(table: Span, following: Span) -> bool:
    """Add to a table the rows that the next page gives without a header."""
    if not (table.is_table and following.is_table and _HEADER.match(following.text)):
        return False
    header, rule, rows = following.text.split("\n", 2)
    is_empty = not header.strip("| ")
    if f"\n{rule}\n" not in table.text[:_HEADER_LENGTH] or following.is_bold:
        return False
    if is_empty or table.is_bold:
        table.text += f"\n{rows}" if is_empty else f"\n{header}\n{rows}"
    return is_empty or table.is_bold


def _goes_on(unfinished: _Paragraph, following: _Paragraph) -> bool:
    last, first = unfinished.lines[-1], following.lines[0]
    if abs(last.size - first.size) > 0.05 * last.size or following.is_item or first.is_bold:
        return False
    if first.text[0].islower():
        return True
    # Before a capital or a figure, only a paragraph's line shows that its sentence was cut.
    is_prose = len(unfinished.lines) > 1 or (len(last.text) > 50 and not unfinished.is_item)
    is_header = len(following.lines) == 1 and not _FINISHED.search(first.text[-20:])
    return is_prose and not is_header and not _LABEL.match(first.text)
