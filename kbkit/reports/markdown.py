"""A report as Markdown."""

import html
import re
from collections.abc import Iterable, Iterator

from kbkit.files.results import MARK
from kbkit.reports.plain import flat
from kbkit.reports.report import Entry, Report, Table, Value

_MARKUP = re.compile(r"[\\`*_\[\]|#~$@]|^[-+=]|(?<=^\d)[.)](?= )|:(?=//)|(?<=www)\.")


def escape(text: str) -> str:
    return html.escape(_MARKUP.sub(r"\\\g<0>", flat(text)), quote=False)


def render(report: Report) -> str:
    blocks = [f"# {escape(report.headline)}", f"<!-- {MARK} -->", escape(report.summary)]
    for section in (*report.sections, report.made_with):
        blocks += [f"## {escape(section.title)}", escape(section.text)]
        for table in section.tables:
            blocks += [table.caption and f"### {escape(table.caption)}", "\n".join(_table(table))]
    if report.entries:
        blocks += ["## Claims", *("\n".join(_entry(entry)) for entry in report.entries)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _table(table: Table) -> Iterator[str]:
    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    def cell(value: Value) -> str:
        return f"**{escape(str(value))}**" if value.strong else escape(str(value))

    yield line(map(escape, table.header))
    yield line("---" if table.is_words(at) else "---:" for at in range(len(table.header)))
    yield from (line(map(cell, row)) for row in table.rows)


def _entry(entry: Entry) -> Iterator[str]:
    yield f"**{escape(entry.status)}** ({escape(entry.id)}): {escape(entry.claim)}\n"
    if entry.note:
        yield f"{escape(entry.note)}\n"
    for quote in entry.quotes:
        words = f"{quote.lead}“{quote.text}” ({quote.source})"
        yield f"- *{quote.stance or f'{quote.score:.2f}'}*: {escape(words)}"
