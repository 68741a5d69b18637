"""The `profile` command."""

from typing import TYPE_CHECKING

import click

from kbkit.claims.options import ClaimOptions
from kbkit.cli.checking import evidence_options, report_option, show
from kbkit.cli.evidence import kbs_option
from kbkit.cli.reading import claim_options
from kbkit.cli.terminal import json_option, print_json
from kbkit.evidence.options import CheckOptions

if TYPE_CHECKING:
    from kbkit.suitability.profile import Profile


def show_profile(result: Profile) -> None:
    from kbkit.reports.console import brief
    from kbkit.reports.of_profile import profile_report

    show(brief(profile_report(result, {})))


@click.command()
@click.argument("claims")
@kbs_option
@report_option
@click.option("--exhaustive", is_flag=True, help="Score every claim, as --report does too.")
@evidence_options
@claim_options
@json_option
def profile(
    claims: str,
    kbs: tuple[str, ...],
    report: str | None,
    exhaustive: bool,
    options: CheckOptions,
    claim_reading: ClaimOptions,
    as_json: bool,
) -> None:
    """Rank knowledge bases by how well they fit a claim set.

    Example: kbkit profile claims.csv --kb wiki --kb papers --report fit.html
    """
    from kbkit.api.checking import profile

    result = profile(
        claims, kbs, exhaustive=exhaustive, report=report, options=options, reading=claim_reading
    )
    print_json(result) if as_json else show_profile(result)
