"""The commands that look at a knowledge base."""

from typing import TYPE_CHECKING, Any

import click

import kbkit
from kbkit.cli.terminal import json_option, print_json

if TYPE_CHECKING:
    from kbkit.bases.summary import Info

kb_argument = click.argument("kb")


def show(summary: Info, as_json: bool) -> None:
    from kbkit.reports.bases import describe

    if as_json:
        print_json(summary)
    else:
        click.echo(describe(summary))


@click.command()
@kb_argument
@json_option
def info(kb: str, as_json: bool) -> None:
    """Show counts, sizes and sources, and where every record went.

    Example: kbkit info news
    """
    show(kbkit.info(kb), as_json)


@click.command()
@kb_argument
@json_option
def check(kb: str, as_json: bool) -> None:
    """Verify checksums and structure, and name any damaged shard.

    Example: kbkit check news
    """
    show(kbkit.check(kb), as_json)
    click.echo("All files are sound.", err=True)


@click.command()
@kb_argument
@click.option(
    "--format",
    type=click.Choice(["jsonl", "parquet", "lucene"], case_sensitive=False),
    help="[default: by the output's name, else jsonl]",
)
@click.option("-o", "--output", metavar="PATH", help="Write here instead of to stdout.")
@click.option("--json", is_flag=True, expose_value=False, help="Changes nothing: lines are JSON.")
def export(kb: str, **options: Any) -> None:
    """Write out the documents, in a form that `build` reads back.

    Example: kbkit export news -o news.jsonl.gz
    """
    kbkit.export(kb, **options)


@click.command()
@kb_argument
@click.option(
    "--only", type=click.Choice(["hidden", "disagrees"]), help="List just one of the two kinds."
)
@json_option
def ledger(kb: str, only: str | None, as_json: bool) -> None:
    """List hidden duplicates, and near-duplicates that disagree.

    Example: kbkit ledger news --only disagrees
    """
    from kbkit.reports.bases import describe_duplicate

    duplicate = None
    for duplicate in (each for each in kbkit.ledger(kb) if only in (None, each.status)):
        print_json(duplicate) if as_json else click.echo(describe_duplicate(duplicate))
    if duplicate is None:
        click.echo("There is nothing to list.", err=True)
