"""The options that steer and narrow a search, for every command that searches."""

from collections.abc import Callable
from typing import Any, get_args

import click

from kbkit.retrieval.protocol import Method


def _conditions(
    context: click.Context, option: click.Parameter, written: tuple[str, ...]
) -> dict[str, list[str]] | None:
    where: dict[str, list[str]] = {}
    for condition in written:
        field, equals, value = condition.partition("=")
        if not (field.strip() and equals):
            raise click.BadParameter(f"{condition!r} is not FIELD=VALUE")
        where.setdefault(field.strip().casefold(), []).append(value)
    return where or None


def filter_options[Command: Callable[..., Any]](command: Command) -> Command:
    """Add `--retriever`, `--where` and `--before`."""
    command = click.option(
        "--retriever",
        type=click.Choice(get_args(Method)),
        help="Rank documents by their terms, by their vectors, or by both. Default: bm25 for "
        "search, and for checking claims hybrid where there are vectors.",
    )(command)
    command = click.option(
        "--before",
        metavar="DATE",
        help="Use only documents dated before this day, or before the date in this claims column.",
    )(command)
    return click.option(
        "--where",
        multiple=True,
        metavar="FIELD=VALUE",
        callback=_conditions,
        help="Use only documents with this meta value. Repeat a field to allow several values.",
    )(command)
