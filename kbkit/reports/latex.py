"""A report as a LaTeX document, whose tables can be lifted into a paper."""

from collections.abc import Iterable, Iterator

from kbkit.files.results import MARK
from kbkit.reports.plain import flat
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
        "/": r"/\allowbreak{}",
        "+": r"+\allowbreak{}",
    }
)
_PREAMBLE = r"""% pdflatex prints [?] for letters beyond Latin. Use lualatex for those.
\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{booktabs,graphicx,iftex,longtable}
\ifPDFTeX
  \usepackage[T1]{fontenc}
  \usepackage{lmodern}
  \expandafter\def\csname UTFviii@undefined@err\endcsname#1{[?]}
\else
  \usepackage{fontspec}
\fi
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
\raggedright
\begin{document}"""
_ROWS_A_PAGE = 40


def escape(text: str) -> str:
    return flat(text).translate(_ESCAPES)


def render(report: Report) -> str:
    blocks = [
        f"% {MARK}\n{_PREAMBLE}",
        rf"\section*{{{escape(report.headline)}}}",
        escape(report.summary),
    ]
    for section in (*report.sections, report.made_with):
        blocks += [rf"\subsection*{{{escape(section.title)}}}", escape(section.text)]
        for table in section.tables:
            blocks += [escape(table.caption), "\n".join(_table(table))]
    if report.entries:
        blocks += [r"\subsection*{Claims}", *("\n".join(_entry(e)) for e in report.entries)]
    return "\n\n".join([*filter(None, blocks), "\\end{document}\n"])


def _table(table: Table) -> list[str]:
    def line(cells: Iterable[str]) -> str:
        return " & ".join(cells) + r" \\"

    def cell(value: Value) -> str:
        return rf"\textbf{{{escape(str(value))}}}" if value.strong else escape(str(value))

    columns = "".join("l" if table.is_words(at) else "r" for at in range(len(table.header)))
    if table.prose:
        columns = rf"p{{0.25\linewidth}}{columns[1:-1]}p{{0.55\linewidth}}"
    body = [r"\toprule", line(map(escape, table.header)), r"\midrule"]
    body += [*(line(map(cell, row)) for row in table.rows), r"\bottomrule"]
    if table.prose or len(table.rows) > _ROWS_A_PAGE:
        return [rf"\begin{{longtable}}[l]{{{columns}}}", *body, r"\end{longtable}"]
    # Unlike a longtable, this can go in a float or in a column.
    shrunk = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"
    return [rf"{shrunk}{{\begin{{tabular}}{{{columns}}}", *body, r"\end{tabular}}"]


def _entry(entry: Entry) -> Iterator[str]:
    yield rf"\textbf{{{escape(entry.status)}}} ({escape(entry.id)}): {escape(entry.claim)}"
    yield rf"\emph{{{escape(entry.note)}}}"
    if entry.quotes:
        yield r"\begin{itemize}"
        for quote in entry.quotes:
            stance = quote.stance or f"{quote.score:.2f}"
            words = f"{quote.lead}“{quote.text}” ({quote.source})"
            yield rf"\item \emph{{{stance}}}: {escape(words)}"
        yield r"\end{itemize}"
