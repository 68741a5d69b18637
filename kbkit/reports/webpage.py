"""A report as one HTML page, which needs nothing else and asks the network for nothing."""

import hashlib
from base64 import b64encode
from importlib.resources import files

from kbkit.files.results import MARK
from kbkit.files.urls import public_json
from kbkit.reports.plain import printable
from kbkit.reports.report import Report


def render(report: Report) -> str:
    from jinja2 import Environment, StrictUndefined

    page, style, script, graph_style, graph_script = (
        (files("kbkit.reports") / "page" / name).read_text("utf-8")
        for name in ("page.html", "page.css", "page.js", "graph.css", "graph.js")
    )
    if any(entry.graph for entry in report.entries):
        style, script = style + graph_style, script + graph_script
    environment = Environment(
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    return environment.from_string(page).render(
        report=report,
        mark=MARK,
        style=style,
        script=script,
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        # With no "<" in it, no text can end the script element that holds it.
        entries=public_json(report.entries).decode().replace("<", "\\u003c"),
    )
