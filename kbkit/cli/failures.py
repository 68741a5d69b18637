"""The library's errors as a message and an exit status, with no traceback."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import click

from kbkit.errors import KbkitError, OptionError
from kbkit.files.urls import without_credentials
from kbkit.reports.plain import printable


def explain_failures(command: click.Command) -> None:
    """Within the command's own context, so that a usage error shows that command's usage."""
    if command.callback:
        command.callback = _explained()(command.callback)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OptionError as error:
        raise click.UsageError(printable(str(error))) from error
    except BrokenPipeError:
        raise  # click ends quietly when the reader of a pipe has gone.
    except KbkitError as error:
        raise click.ClickException(printable(str(error))) from error
    except OSError as error:
        message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        raise click.ClickException(printable(message)) from error


def example_of(command: click.Command) -> str | None:
    found = re.search(r"Example:[\s\b]+(kbkit .*)", command.help or "")
    return found[1] if found else None


@contextmanager
def with_example() -> Iterator[None]:
    """End a usage error with the example from its command's help."""
    try:
        yield
    except click.exceptions.NoArgsIsHelpError:
        raise
    except click.UsageError as error:
        if error.ctx and (example := example_of(error.ctx.command)):
            message = f"{without_credentials(error.format_message())}\nExample: {example}"
            raise click.UsageError(message, error.ctx) from error
        raise
