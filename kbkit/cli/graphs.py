"""The `subgraph` command."""

import click

import kbkit
from kbkit.cli.terminal import json_option, print_json


@click.command()
@click.argument("graph")
@click.argument("text")
@click.option(
    "--cap", type=click.IntRange(1), default=200, show_default=True, help="Most concepts."
)
@click.option("-o", "--output", metavar="PATH", help="Also write the subgraph as GraphML.")
@json_option
def subgraph(graph: str, text: str, cap: int, output: str | None, as_json: bool) -> None:
    """Show the paths that join a text's concepts in a knowledge graph.

    Example: kbkit subgraph concepts "Whales can breathe underwater."
    """
    from kbkit.api.graphs import write_graphml
    from kbkit.reports.paths import list_paths

    found = kbkit.open(graph).graph.subgraph(text, cap)
    if output:
        write_graphml(found, output)
    print_json(found) if as_json else click.echo(list_paths(found))
