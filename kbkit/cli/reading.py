"""The options that say how to read sources and claims, gathered into one argument each."""

from functools import partial

import click

from kbkit.claims.options import ClaimOptions
from kbkit.cli.gathering import Command, gathering
from kbkit.sources.pieces import ReadOptions

_name = partial(click.option, metavar="NAME")
_switch = partial(click.option, is_flag=True)


def _field(role: str) -> Command:
    return _name(f"--{role}-field", help=f"The field or column that holds the {role}.")


def _spellings(
    context: click.Context, option: click.Parameter, pairs: tuple[str, ...]
) -> tuple[tuple[str, str], ...]:
    if not all("=" in pair for pair in pairs):
        raise click.BadParameter("write it as SPELLING=LABEL, such as 'mostly true=supported'")
    return tuple((pair.rpartition("=")[0], pair.rpartition("=")[2]) for pair in pairs)


_FORMAT_HELP = "Such as jsonl, csv or lines. Default: recognised."
_ENCODING = _name("--encoding", help="For text not in UTF-8, UTF-16 or Windows-1252.")
_READING = (
    _name("--format", help=_FORMAT_HELP),
    _ENCODING,
    *map(_field, ["id", "title", "text"]),
    _name("--include", metavar="PATTERN", help="In folders and archives, read only these files."),
    _switch("--intro", help="Keep only the introductions of Wikipedia articles."),
    _switch("--keep-retracted", help="Keep papers that are marked as retracted."),
    _name(
        "--language", metavar="CODE", help="Which of ConceptNet's languages to keep. Default: en."
    ),
)
_CLAIM_READING = (
    _name("--claims-format", "format", help=_FORMAT_HELP),
    _ENCODING,
    *map(_field, ["id", "claim", "label"]),
    click.option(
        "--label",
        "labels",
        metavar="SPELLING=LABEL",
        help="What one of your labels means, such as 'mostly true=supported'. Repeatable.",
        multiple=True,
        callback=_spellings,
    ),
    _switch("--keep-disputed", help="Keep disputed and half-true claims, unlabelled."),
)

read_options = gathering("reading", ReadOptions, _READING)
claim_options = gathering("claim_reading", ClaimOptions, _CLAIM_READING)
