"""Page numbers, and the headers and footers that run from page to page."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from kbkit.sources.printed.lines import rows_of
from kbkit.sources.printed.spans import Span

_MARGIN = 0.18
_ROWS = 3
_NUMBER = re.compile(r"[0-9]{1,6}")
_PAGE_NUMBER = re.compile(
    r"[-–—\[ ]*(?:(?:page|seite|página|pagina|p\.) ?)?(?:[0-9]{1,3}|[ivx]{1,5})"
    r"(?: ?(?:/|of|von|de|sur) ?[0-9]{1,4})?[-–—\] ]*",
    re.IGNORECASE,
)


class Page(NamedTuple):
    spans: list[Span]
    bottom: float
    top: float


def without_margins(pages: list[Page], body_size: float) -> list[list[Span]]:
    """A line in the margin goes if other pages have it there too, but for their own numbers."""
    places: defaultdict[tuple[str, int, int], dict[int, Span]] = defaultdict(dict)
    gone = set()
    for number, page in enumerate(pages):
        for span, is_outermost in _in_margins(page):
            if is_outermost and _PAGE_NUMBER.fullmatch(span.text):
                gone.add(span)
            height = round(span.baseline / 4)
            places[span.text, height, 0][number] = span
            # "Ward 2" at the top of the second page may be its heading.
            if span.size <= body_size * 1.05 and not (span.is_bold and span.size >= body_size):
                for found in _NUMBER.finditer(span.text[:200]):
                    rest = f"{span.text[: found.start()]}#{span.text[found.end() :]}"
                    places[rest, height, int(found[0]) - number][number] = span
    for copies in places.values():
        if len(copies) >= (2 if len(pages) < 8 else 3):
            spans = list(copies.values())
            gone.update(spans[spans[0].size > body_size * 1.15 :])  # The first is then a title.
    return [[span for span in page.spans if span not in gone] for page in pages]


def _in_margins(page: Page) -> Iterator[tuple[Span, bool]]:
    """The few rows at either end of a page that a gap sets apart from the rest."""
    depth = _MARGIN * (page.top - page.bottom)
    level = [span for span in page.spans if not span.is_turned]
    for sign, edge in ((1, page.top), (-1, page.bottom)):
        near = [span for span in level if sign * (edge - span.baseline) < depth + 3 * span.size]
        rows = rows_of(near)[::sign][: _ROWS + 1]
        apart = 0
        for at, row in enumerate(rows[:_ROWS]):
            if sign * (edge - row[0].baseline) > depth or any(span.is_table for span in row):
                break
            gap = abs(row[0].baseline - rows[at + 1][0].baseline) if at + 1 < len(rows) else depth
            if gap > 1.6 * row[0].size:
                apart = at + 1
        yield from ((span, at == 0) for at, row in enumerate(rows[:apart]) for span in row)
