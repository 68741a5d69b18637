"""Reports laid out for a terminal. Users' text goes in as `Text`, which is never markup."""

from collections.abc import Iterator

from rich import box, table
from rich.console import Group, RenderableType
from rich.text import Text

from kbkit.reports.plain import flat
from kbkit.reports.report import Entry, Report, Table

_COLOURS = {"supports": "green", "refutes": "red", "open": "yellow", "only quotes": "magenta"}


def _text(content: str, style: str = "") -> Text:
    return Text(flat(content), style)


def brief(report: Report) -> RenderableType:
    def parts() -> Iterator[RenderableType]:
        yield from (_text(report.headline, "bold"), _text(report.summary))
        for section in report.sections:
            if section.brief:
                yield from map(_table, section.tables)
                yield _text(section.text, "dim")

    return Group(*parts())


def _table(source: Table) -> table.Table:
    grid = table.Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for place, name in enumerate(source.header):
        grid.add_column(
            _text(name), justify="left" if source.is_words(place) else "right", overflow="fold"
        )
    for row in source.rows:
        grid.add_row(*(_text(str(value), "bold" if value.strong else "") for value in row))
    return grid


def verdict_lines(entry: Entry, label: str) -> Text:
    lines = [
        Text.assemble((label, f"bold {_COLOURS[entry.tone]}"), "  ", _text(entry.claim, "bold")),
        Text.assemble("  ", _text(entry.note, "yellow" if entry.tags else "dim")),
    ]
    for quote in entry.quotes:
        stance = f"  {quote.stance}: ", _COLOURS.get(quote.stance, "dim")
        lines.append(Text.assemble(stance, _text(f"{quote.lead}“{quote.text}”")))
        lines.append(Text.assemble("    ", _text(quote.source, "dim")))
    return Text("\n").join([*lines, Text()])
