"""The `train decker` and `ablate` commands."""

from dataclasses import fields, replace
from functools import partial, wraps
from typing import Any, get_args

import click
from click.core import ParameterSource

from kbkit.cli.checking import evidence_options, setting, show
from kbkit.cli.evidence import kbs_option
from kbkit.cli.gathering import Command
from kbkit.cli.reading import claim_options
from kbkit.cli.terminal import json_option, print_json
from kbkit.evidence.options import CheckOptions
from kbkit.reports.plain import printable
from kbkit.verification.decker.options import (
    PAPER_RETRIEVAL,
    VARIANTS,
    DeckerOptions,
    Preset,
    Tuning,
)
from kbkit_decker.architecture import EdgeType, Pooling

_setting = partial(setting, DeckerOptions())
_OPTIONS = (
    click.argument("claims", nargs=-1, required=True),
    kbs_option,
    click.option("--graph", metavar="KB", help="A graph, such as ConceptNet."),
    click.option(
        "--dev",
        multiple=True,
        metavar="CLAIMS",
        help="Claims that choose the epoch. Default: a tenth of the training claims.",
    ),
    click.option(
        "--sample", type=click.IntRange(1), metavar="N", help="Train on N claims of each set."
    ),
    click.option("--binary", is_flag=True, help="Leave out claims labelled NOT_ENOUGH_INFO."),
    click.option(
        "--preset",
        type=click.Choice(get_args(Preset)),
        default="bundled",
        show_default=True,
        help="The set-up to start from. Options that you give override it.",
    ),
    _setting("--encoder", "A hub name or a folder.", metavar="MODEL"),
    _setting("--tuning", "Whether and how the encoder learns.", Tuning),
    _setting("--joint/--separate", "Encode each fact with the claim, or alone."),
    _setting("--depths", "A layer to read, as a share of all.", type=float, multiple=True),
    _setting("--token-means/--first-token", "Read the tokens' mean too, or only the first."),
    _setting("--max-tokens", "The longest text that the encoder reads."),
    _setting("--facts", "The most facts for a claim."),
    _setting("--concepts", "The most concepts for a claim."),
    _setting("--concept-model", "What gives concepts their vectors.", metavar="MODEL"),
    _setting("--width", "Of the graph layers. 0: that of the text vectors."),
    _setting("--graph-layers", "The number of R-GCN layers."),
    _setting("--heads", "For multi-head pooling."),
    _setting("--pooling", "How facts and concepts are gathered.", Pooling),
    _setting("--question-node/--no-question-node", "Whether the claim is a node."),
    _setting("--edge-types/--no-edge-types", "Whether each type of edge has its own weights."),
    _setting("--without-edges", "A type of edge to leave out.", EdgeType, multiple=True),
    _setting("--dropout", "In the graph layers, the pooling and the classifier."),
    _setting("--input-dropout", "On the text and concept vectors."),
    _setting("--epochs", "Passes over the claims."),
    _setting("--batch-size", "Claims a step."),
    _setting("--learning-rate", "The peak rate of all but the attention and the encoder."),
    _setting("--attention-learning-rate", "That of the attention pooling."),
    _setting("--encoder-learning-rate", "0: 2e-4 with lora, and 9e-6 with full."),
    _setting("--warm-up", "The share of steps over which the rates rise."),
    _setting("--weight-decay", "AdamW's."),
    _setting("--lora-rank", "The rank of the adapters."),
    evidence_options,
    claim_options,
    json_option,
)


def _training_options(command: Command) -> Command:
    """Pass the command the keyword arguments that `train_decker` and `ablate` share."""

    @wraps(command)
    def run(preset: Preset, options: CheckOptions, **given: Any) -> Any:
        context = click.get_current_context()

        def is_typed(name: str) -> bool:
            return context.get_parameter_source(name) is not ParameterSource.DEFAULT

        settings = {field.name: given.pop(field.name) for field in fields(DeckerOptions)}
        typed = {name: value for name, value in settings.items() if is_typed(name)}
        if preset == "paper":
            unsaid = {name: value for name, value in PAPER_RETRIEVAL.items() if not is_typed(name)}
            options = replace(options, **unsaid)
        given["reading"] = given.pop("claim_reading")
        return command(decker=DeckerOptions.preset(preset, **typed), options=options, **given)

    decorated: Command = run
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated


@click.command()
@click.option("-o", "--output", default="decker", show_default=True, help="A new folder.")
@_training_options
def decker(as_json: bool, **arguments: Any) -> None:
    """Train a Decker verifier on labelled claims. Run it again to resume.

    Example: kbkit train decker train.jsonl --kb wiki --graph conceptnet --dev dev.jsonl
    """
    from kbkit.api.decker import train_decker

    result = train_decker(**arguments)
    if as_json:
        print_json(result)
        return
    click.echo(
        f"Trained on {result.claims:,} claims. Epoch {result.best.number} of {len(result.epochs)} "
        f"is kept, with {result.best.dev_accuracy:.1%} right on {result.dev_claims:,} dev claims.\n"
        f"Use it with --verifier decker --decker-model {printable(result.folder)}"
    )


@click.command()
@click.option(
    "--test", "tests", multiple=True, required=True, metavar="CLAIMS", help="Claims to score on."
)
@click.option(
    "--variant",
    "variants",
    multiple=True,
    type=click.Choice(VARIANTS),
    default=tuple(VARIANTS),
    help="One to compare with the full model. Repeatable. Default: all.",
)
@click.option("--seeds", default=1, show_default=True, help="Runs of each variant.")
@_training_options
def ablate(as_json: bool, **arguments: Any) -> None:
    """Train Decker without each of its parts in turn, and show what each adds.

    Example: kbkit ablate train.jsonl --test dev.jsonl --kb wiki --graph conceptnet
    """
    from kbkit.api.decker import ablate
    from kbkit.reports.console import brief
    from kbkit.reports.of_ablation import ablation_report

    result = ablate(**arguments)
    print_json(result) if as_json else show(brief(ablation_report(result)))
