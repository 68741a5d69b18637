"""The `train` commands."""

import click

from kbkit.claims.options import ClaimOptions
from kbkit.cli.checking import evidence_options
from kbkit.cli.reading import claim_options
from kbkit.cli.terminal import json_option, print_json
from kbkit.evidence.options import CheckOptions, TrainOptions
from kbkit.reports.plain import printable


@click.group()
def train() -> None:
    """Fit a model to your own labelled claims.

    Example: kbkit train scorer claims.jsonl --kb papers -o my-scorer
    """


@train.command()
@click.argument("claims")
@click.option(
    "--kb", required=True, metavar="KB", help="Where to find sentences that are no evidence."
)
@click.option("-o", "--output", required=True, metavar="FOLDER", help="A new folder for the model.")
@click.option(
    "--epochs", default=TrainOptions().epochs, show_default=True, help="0 only calibrates."
)
@click.option(
    "--learning-rate",
    default=TrainOptions().learning_rate,
    show_default=True,
    help="The peak rate.",
)
@evidence_options
@claim_options
@json_option
def scorer(
    claims: str,
    kb: str,
    output: str,
    epochs: int,
    learning_rate: float,
    options: CheckOptions,
    claim_reading: ClaimOptions,
    as_json: bool,
) -> None:
    """Tune and calibrate the evidence scorer on claims with gold evidence.

    Example: kbkit train scorer claims.jsonl --kb papers -o my-scorer
    """
    from kbkit.api.training import train_scorer

    training = TrainOptions(epochs, learning_rate)
    result = train_scorer(
        claims, kb, output, training=training, options=options, reading=claim_reading
    )
    if as_json:
        print_json(result)
        return
    click.echo(
        f"Used {result.claims:,} claims, with {result.positives:,} evidence sentences and "
        f"{result.negatives:,} others.\nLog loss on the {result.held_out:,} held out: "
        f"{result.loss_before:.3f} before, {result.loss_after:.3f} after.\n"
        f"Use it with --scorer {printable(result.folder)}"
    )
