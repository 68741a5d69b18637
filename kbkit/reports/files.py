"""Reports written to files, in the format that the extension names."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

import msgspec

from kbkit.errors import OptionError
from kbkit.files.atomic import replacing
from kbkit.reports import latex, markdown, spreadsheet, webpage
from kbkit.reports.report import Report


def _json(report: Report) -> str:
    whole = {"headline": report.headline, **report.data, "made_with": report.provenance}
    return msgspec.json.format(msgspec.json.encode(whole)).decode() + "\n"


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
    """Refuse, before any work is done, a report that could not be written."""
    if path.suffix.lower() not in _RENDERERS:
        raise OptionError(f"{path}: a report's name must end in one of {', '.join(_RENDERERS)}")
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if path.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK):
        raise OptionError(f"{path}: a report cannot be written there")
    if path.resolve() in map(Path.resolve, inputs):
        raise OptionError(f"{path} is an input, and kbkit will not overwrite it")


def write_report(report: Report, path: Path) -> None:
    content = _RENDERERS[path.suffix.lower()](report)
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
