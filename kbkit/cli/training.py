"""The `train` commands."""

from functools import partial

import click

from kbkit.claims.options import ClaimOptions
from kbkit.cli.checking import evidence_options, setting
from kbkit.cli.gathering import gathering
from kbkit.cli.reading import claim_options
from kbkit.cli.terminal import json_option, print_json
from kbkit.evidence.options import CheckOptions, TrainOptions
from kbkit.reports.plain import printable
from kbkit.verification.training.options import AdapterOptions, VerifierScores

_adapter, _check = partial(setting, AdapterOptions()), partial(setting, CheckOptions())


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


@train.command()
@click.argument("claims")
@click.option("--kb", metavar="KB", help="Where to find near misses, and evidence that rows lack.")
@click.option("-o", "--output", required=True, metavar="FOLDER", help="A new folder for the model.")
@gathering(
    "training",
    AdapterOptions,
    (
        _adapter("--epochs", "The one that does best on the held-out claims is kept."),
        _adapter("--learning-rate", "The peak rate."),
        _adapter("--rank", "Of the change to each layer's weights."),
        _adapter("--layers", "How many of the top layers change."),
        _adapter("--from-base", "Do not start from the bundled adapter.", is_flag=True),
    ),
)
@gathering(
    "options",
    CheckOptions,
    (
        click.option(
            "--nli-model",
            default=CheckOptions().nli_model,
            metavar="MODEL",
            help="The model or adapter to start from. Default: the one that `verify` uses.",
        ),
        _check("--seed", "For the order of the examples.", type=click.IntRange(0)),
        _check("--device", "Such as cpu or cuda:1. Default: the best there is.", metavar="NAME"),
        _check("--float32", "Do not use bfloat16, even where the hardware has it.", is_flag=True),
    ),
)
@claim_options
@json_option
def verifier(
    claims: str,
    kb: str | None,
    output: str,
    training: AdapterOptions,
    options: CheckOptions,
    claim_reading: ClaimOptions,
    as_json: bool,
) -> None:
    """Adapt the NLI model to labelled claims. The same command resumes a stopped run.

    Example: kbkit train verifier claims.jsonl --kb papers -o my-verifier
    """
    from kbkit.api.training import train_verifier

    result = train_verifier(
        claims, output, kb=kb, training=training, options=options, reading=claim_reading
    )
    if as_json:
        print_json(result)
        return
    click.echo(
        f"Trained on {result.examples:,} examples from {result.claims:,} claims. "
        f"On {result.held_out:,} that were held out:\n"
        f"Before: {_described(result.before)}\nAfter:  {_described(result.after)}\n"
        f"Use it with --nli-model {printable(result.folder)}"
    )


def _described(scores: VerifierScores) -> str:
    shares = {
        "right": scores.accuracy,
        "true against false": scores.true_against_false,
        "of false claims supported": scores.false_supported,
    }
    return ", ".join(f"{share:.0%} {name}" for name, share in shares.items() if share is not None)
