"""The `demo` command."""

import click

from kbkit.cli.profiling import show_profile
from kbkit.cli.verifying import show_verdict
from kbkit.reports.plain import printable


@click.command()
@click.argument("folder", metavar="[DIR]", default="kbkit-demo")
def demo(folder: str) -> None:
    """Build small knowledge bases, rank them, and verify a few claims.

    Example: kbkit demo
    """
    from kbkit.api.demo import demo

    result = demo(folder)
    show_profile(result.profile)
    click.echo()
    for verdict in result.verdicts:
        show_verdict(verdict)
    click.echo(printable(f"These verdicts as a page: {result.verdict_report}"))
    click.echo("\nDecker, which also reads a graph of concepts:")
    show_verdict(result.decker_verdict)
    click.echo(printable(f"Its graph as a page: {result.decker_report}"))
    click.echo(printable(f"Open the report: {result.profile_report}"))
