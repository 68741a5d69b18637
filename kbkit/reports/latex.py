"""A report as a LaTeX document, whose tables can be lifted into a paper."""

from collections.abc import Iterable, Iterator

from kbkit.reports.plain import printable
from kbkit.reports.report import Entry, Report, Table, Value

_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        **{character: f"{{{character}}}" for character in "[]*"},  # Arguments, after \\ or \item.
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)
_PREAMBLE = r"""% Compile with lualatex or xelatex if the text goes beyond Latin letters.
\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{booktabs,longtable}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
\begin{document}"""


def escape(text: str) -> str:
    return printable(" ".join(text.split())).translate(_ESCAPES)


def render(report: Report) -> str:
    blocks = [_PREAMBLE, rf"\section*{{{escape(report.headline)}}}", escape(report.summary)]
    for section in (*report.sections, report.made_with):
        blocks += [rf"\subsection*{{{escape(section.title)}}}", escape(section.text)]
        for table in section.tables:
            blocks += [escape(table.caption), "\n".join(_table(table))]
    if report.entries:
        blocks += [r"\subsection*{Claims}", *("\n".join(_entry(e)) for e in report.entries)]
    return "\n\n".join([*filter(None, blocks), "\\end{document}\n"])


def _table(table: Table) -> Iterator[str]:
    def line(cells: Iterable[str]) -> str:
        return " & ".join(cells) + r" \\"

    def cell(value: Value) -> str:
        return rf"\textbf{{{escape(str(value))}}}" if value.strong else escape(str(value))

    columns = "l" + "r" * (len(table.header) - 1)
    if table.prose:
        columns = r"p{0.25\linewidth}" + "l" * (len(table.header) - 2) + r"p{0.55\linewidth}"
    yield rf"\begin{{longtable}}{{{columns}}}"
    yield from (r"\toprule", line(map(escape, table.header)), r"\midrule")
    yield from (line(map(cell, row)) for row in table.rows)
    yield from (r"\bottomrule", r"\end{longtable}")


def _entry(entry: Entry) -> Iterator[str]:
    yield rf"\textbf{{{escape(entry.status)}}} ({escape(entry.id)}): {escape(entry.claim)}"
    yield rf"\emph{{{escape(entry.note)}}}"
    if entry.quotes:
        yield r"\begin{itemize}"
        for quote in entry.quotes:
            source = escape(f"{quote.kb}: {quote.origin} {quote.url}")
            stance = quote.stance or f"{quote.score:.2f}"
            yield rf"\item \emph{{{stance}}}: {escape(quote.text)} ({source})"
        yield r"\end{itemize}"
