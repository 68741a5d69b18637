"""What every command prints with: results on stdout, progress and notes on stderr."""

import io
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from kbkit.files.urls import public_json
from kbkit.progress import Advance, listening
from kbkit.reports.plain import printable

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
ray_option = click.option(
    "--ray", metavar="ADDRESS", help="Run on this Ray cluster: HOST:PORT, or auto."
)


def print_json(value: object) -> None:
    """Write one line of JSON, in UTF-8 whatever the locale."""
    sys.stdout.buffer.write(public_json(value) + b"\n")


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        sys.stderr.write(printable(record.getMessage()) + "\n")


@contextmanager
def _bar(label: str, total: int | None) -> Iterator[Advance]:
    if not sys.stderr.isatty():
        yield lambda steps: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bars:
        task = bars.add_task(escape(printable(label)), total=total)
        yield lambda steps: bars.advance(task, steps)


@contextmanager
def narrating() -> Iterator[None]:
    """Show the library's progress and notes while a command runs."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # The locale may lack a document's letters.
        sys.stdout.reconfigure(errors="backslashreplace")
    logger, notes = logging.getLogger("kbkit"), _Notes()
    logger.setLevel(logging.INFO)
    logger.addHandler(notes)
    try:
        with listening(_bar):
            yield
    finally:
        logger.removeHandler(notes)
