"""Reports written to files, in the format that the extension names."""

from collections.abc import Callable, Iterable
from pathlib import Path

import msgspec

from kbkit.errors import OptionError
from kbkit.files.outputs import check_output, writing
from kbkit.files.urls import public_json
from kbkit.reports import latex, markdown, spreadsheet, webpage
from kbkit.reports.report import Report


def _json(report: Report) -> str:
    whole = {"headline": report.headline, "made_with": report.provenance, **report.data}
    return msgspec.json.format(public_json(whole)).decode() + "\n"


_RENDERERS: dict[str, Callable[[Report], str | bytes]] = {
    ".html": webpage.render,
    ".htm": webpage.render,
    ".md": markdown.render,
    ".json": _json,
    ".csv": spreadsheet.render_csv,
    ".xlsx": spreadsheet.render_xlsx,
    ".tex": latex.render,
}


def check_destination(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse, before any work is done, a report that may not or cannot be written."""
    if path.suffix.lower() not in _RENDERERS:
        raise OptionError(f"{path}: a report's name must end in one of {', '.join(_RENDERERS)}")
    check_output(path, "report", inputs)


def write_report(report: Report, path: Path) -> None:
    content = _RENDERERS[path.suffix.lower()](report)
    with writing(path, "report") as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
