"""The `evaluate` command."""

import click

from kbkit.claims.options import ClaimOptions
from kbkit.cli.checking import report_option, show, verdict_options
from kbkit.cli.evidence import TakingSources, optional_kbs_option, sources_option
from kbkit.cli.reading import claim_options
from kbkit.cli.terminal import json_option, print_json
from kbkit.evidence.options import CheckOptions


@click.command(cls=TakingSources)
@click.argument("claims", nargs=-1, required=True)
@optional_kbs_option
@sources_option
@report_option
@click.option(
    "--sample", type=click.IntRange(1), metavar="N", help="Use N random claims of each set."
)
@verdict_options
@claim_options
@json_option
def evaluate(
    claims: tuple[str, ...],
    kbs: tuple[str, ...],
    sources: tuple[str, ...],
    report: str | None,
    sample: int | None,
    options: CheckOptions,
    claim_reading: ClaimOptions,
    as_json: bool,
) -> None:
    """Measure accuracy on labelled claims, for each knowledge base.

    Each of CLAIMS is one set, and NAME=FILE gives it a heading.

    Example: kbkit evaluate fever.jsonl scifact.jsonl --kb wiki --kb papers --report table.tex
    """
    from kbkit.api.checking import evaluate
    from kbkit.reports.console import brief
    from kbkit.reports.of_evaluation import evaluation_report

    result = evaluate(
        claims,
        kbs or None,
        sources=sources or None,
        sample=sample,
        report=report,
        options=options,
        reading=claim_reading,
    )
    print_json(result) if as_json else show(brief(evaluation_report(result, {})))
