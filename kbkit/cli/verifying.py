"""The `verify` command."""

import sys

import click

from kbkit.claims.options import ClaimOptions
from kbkit.cli.checking import report_option, show, verdict_options
from kbkit.cli.evidence import TakingSources, optional_kbs_option, sources_option
from kbkit.cli.reading import claim_options
from kbkit.cli.terminal import json_option, print_json
from kbkit.evidence.options import CheckOptions
from kbkit.records import Verdict


def show_verdict(verdict: Verdict) -> None:
    from kbkit.reports.console import verdict_lines
    from kbkit.reports.of_verdicts import verdict_entry

    show(verdict_lines(verdict_entry(verdict), verdict.label), wrap=False)


@click.command(cls=TakingSources)
@click.argument("claims", required=False)
@click.option(
    "--claim", "typed", multiple=True, metavar="TEXT", help="A claim to check. Repeatable."
)
@optional_kbs_option
@sources_option
@report_option
@verdict_options
@claim_options
@json_option
def verify(
    claims: str | None,
    typed: tuple[str, ...],
    kbs: tuple[str, ...],
    sources: tuple[str, ...],
    report: str | None,
    options: CheckOptions,
    claim_reading: ClaimOptions,
    as_json: bool,
) -> None:
    """Check claims, and quote the evidence for each verdict.

    Example: kbkit verify --claim "Whales breathe air." --kb wiki
    """
    if (claims is None) != bool(typed):
        raise click.UsageError("give either a CLAIMS file or --claim TEXT")
    if typed and not (kbs or sources):
        raise click.UsageError("give --kb or --source to check the claim against")
    from kbkit.api.checking import iter_verdicts

    source = claims or [text.encode(errors="replace").decode() for text in typed]
    for verdict in iter_verdicts(
        source,
        kbs or None,
        sources=sources or None,
        report=report,
        options=options,
        reading=claim_reading,
    ):
        print_json(verdict) if as_json else show_verdict(verdict)
        sys.stdout.flush()
