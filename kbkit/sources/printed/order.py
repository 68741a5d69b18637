"""A page is read in the file's order, but for its tables and interleaved columns."""

from collections.abc import Iterable
from dataclasses import replace

from kbkit.sources.printed.columns import side_by_side
from kbkit.sources.printed.drawings import Drawings
from kbkit.sources.printed.grids import ruled_tables
from kbkit.sources.printed.spans import Span

_MOVED_TABLES = 20


def in_reading_order(spans: list[Span], drawings: Drawings) -> list[Span]:
    spans = _replaced(spans, ruled_tables(spans, drawings))
    spans = _replaced(spans, side_by_side(spans))
    # Some programs draw a page's tables last, far from their captions.
    for table in [span for span in spans if span.is_table][:_MOVED_TABLES]:
        above = [span for span in spans if _is_above(span, table)]
        if above:
            spans.remove(table)
            nearest = min(reversed(above), key=lambda span: round(span.baseline))
            spans.insert(spans.index(nearest) + 1, table)
    return spans


def _is_above(span: Span, table: Span) -> bool:
    overlaps = span.left < table.right and span.right > table.left
    return overlaps and not span.is_turned and 0 < span.baseline - table.baseline < 6 * table.size


def _replaced(
    spans: list[Span], parts: Iterable[tuple[list[Span], str | list[Span]]]
) -> list[Span]:
    """Each table, or set of columns, takes the place of the first of its spans."""
    owners: dict[Span, int] = {}
    pending: dict[int, list[Span]] = {}
    for number, (inside, whole) in enumerate(parts):
        owners |= dict.fromkeys(inside, number)
        pending[number] = [_table(inside, whole)] if isinstance(whole, str) else whole
    if not owners:
        return spans
    return [
        new for old in spans for new in (pending.pop(owners[old], []) if old in owners else [old])
    ]


def _table(inside: list[Span], text: str) -> Span:
    top = max(inside, key=lambda span: span.baseline)
    left, right = min(span.left for span in inside), max(span.right for span in inside)
    return replace(top, text=text, left=left, right=right, is_turned=False, is_table=True)
