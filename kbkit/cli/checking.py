"""The options that `profile`, `verify`, `evaluate` and `train` share, as one argument."""

from functools import partial
from typing import TYPE_CHECKING, Any, get_args

import click

from kbkit.cli.filters import filter_options
from kbkit.cli.gathering import Command, gathering
from kbkit.cli.terminal import ray_option
from kbkit.evidence.options import CheckOptions, Pipeline, Select, VerifierName

if TYPE_CHECKING:
    from rich.console import RenderableType


def setting(defaults: object, flag: str, help: str, choices: object = None, **more: Any) -> Command:
    """An option whose default is the field of `defaults` with the flag's name."""
    default = getattr(defaults, flag.partition("/")[0].removeprefix("--").replace("-", "_"))
    if choices:
        more["type"] = click.Choice(get_args(choices))
    return click.option(flag, default=default, show_default=True, help=help, **more)


_setting = partial(setting, CheckOptions())


def _split(context: click.Context, option: click.Parameter, names: str | None) -> object:
    return None if names is None else tuple(name.strip() for name in names.split(","))


report_option = click.option(
    "--report", metavar="FILE", help="Also write a report: .html, .md, .json, .csv, .xlsx or .tex."
)
_EVIDENCE = (
    _setting("--pipeline", "kbkit's own steps, or those of Stammbach et al.", Pipeline),
    _setting("--scorer", "The evidence scorer: a hub name or a folder.", metavar="MODEL"),
    filter_options,
    _setting("--seed", "For sampling and resampling.", type=click.IntRange(0)),
    _setting("--device", "Such as cpu, cuda:1 or mps. Default: the best there is.", metavar="NAME"),
    _setting("--float32", "Do not use bfloat16, even where the hardware has it.", is_flag=True),
    ray_option,
)
_VERDICTS = (
    _setting("--binary", "Force true or false, for claim sets with two classes.", is_flag=True),
    _setting("--select", "With several knowledge bases, which to use.", Select),
    _setting("--verifier", "What turns evidence into verdicts.", VerifierName),
    _setting("--graph", "The graph that Decker reads, such as ConceptNet.", metavar="KB"),
    _setting("--decker-model", "From `train decker`. Default: the bundled one.", metavar="FOLDER"),
    _setting("--nli-model", "The NLI model: a hub name or a folder.", metavar="MODEL"),
    _setting(
        "--nli-labels",
        "Its outputs in order, such as entailment,neutral,contradiction, if it does not name them.",
        metavar="LIST",
        callback=_split,
    ),
    _setting(
        "--llm-url",
        "The chat server, or KBKIT_LLM_URL. Its key is in KBKIT_LLM_KEY.",
        metavar="URL",
    ),
    _setting("--llm-model", "The model to ask it for, or KBKIT_LLM_MODEL.", metavar="NAME"),
    _setting("--llm-budget", "The most tokens to spend.", metavar="N", type=click.IntRange(0)),
)


def evidence_options(command: Command) -> Command:
    """Add the options for finding evidence, and pass the command `options: CheckOptions`."""
    return gathering("options", CheckOptions, _EVIDENCE)(command)


def verdict_options(command: Command) -> Command:
    """As `evidence_options`, with the options for verdicts too."""
    return gathering("options", CheckOptions, _VERDICTS + _EVIDENCE)(command)


def show(content: RenderableType, *, wrap: bool = True) -> None:
    from rich.console import Console

    console = Console()
    if not console.is_terminal:
        console.width = 120
    console.print(content, soft_wrap=not wrap)
