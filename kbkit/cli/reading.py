"""The options that say how to read sources and claims, gathered into one argument each."""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any

import click

from kbkit.sources.pieces import ClaimOptions, ReadOptions

Command = Callable[..., Any]


def _spellings(
    context: click.Context, option: click.Parameter, pairs: tuple[str, ...]
) -> tuple[tuple[str, str], ...]:
    if not all("=" in pair for pair in pairs):
        raise click.BadParameter("write it as SPELLING=LABEL, such as 'mostly true=supported'")
    return tuple((pair.rpartition("=")[0], pair.rpartition("=")[2]) for pair in pairs)


def _value(flag: str, metavar: str, help: str, **more: Any) -> dict[str, Any]:
    return {"flag": flag, "metavar": metavar, "help": help, **more}


def _switch(flag: str, help: str) -> dict[str, Any]:
    return {"flag": flag, "is_flag": True, "help": help}


_ENCODING = _value("--encoding", "NAME", "For text not in UTF-8, UTF-16 or Windows-1252.")
_ID_FIELD = _value("--id-field", "NAME", "The field or column that holds the id.")
_READING = {
    "format": _value("--format", "NAME", "Such as jsonl, csv or lines. Default: recognised."),
    "encoding": _ENCODING,
    "id_field": _ID_FIELD,
    "title_field": _value("--title-field", "NAME", "The field or column that holds the title."),
    "text_field": _value("--text-field", "NAME", "The field or column that holds the text."),
    "include": _value("--include", "PATTERN", "In folders and archives, read only these files."),
    "intro": _switch("--intro", "Keep only the introductions of Wikipedia articles."),
    "keep_retracted": _switch("--keep-retracted", "Keep papers that are marked as retracted."),
    "language": _value(
        "--language", "CODE", "Which of ConceptNet's languages to keep. Default: en."
    ),
}
_CLAIM_READING = {
    "format": _value(
        "--claims-format", "NAME", "Such as jsonl, csv or lines. Default: recognised."
    ),
    "encoding": _ENCODING,
    "id_field": _ID_FIELD,
    "claim_field": _value("--claim-field", "NAME", "The field or column that holds the claim."),
    "label_field": _value("--label-field", "NAME", "The field or column that holds the label."),
    "labels": _value(
        "--label",
        "SPELLING=LABEL",
        "What one of your labels means, such as 'mostly true=supported'. Repeatable.",
        multiple=True,
        callback=_spellings,
    ),
    "keep_disputed": _switch("--keep-disputed", "Keep disputed and half-true claims, unlabelled."),
}


def _gathered(
    command: Command, argument: str, kind: type, options: Mapping[str, Mapping[str, Any]]
) -> Command:
    @wraps(command)
    def run(*args: Any, **given: Any) -> Any:
        fields = {name: given.pop(f"{argument}_{name}") for name in options}
        return command(*args, **given, **{argument: kind(**fields)})

    decorated: Command = run
    for name, option in reversed(list(options.items())):
        settings = dict(option)
        decorated = click.option(settings.pop("flag"), f"{argument}_{name}", **settings)(decorated)
    return decorated


def read_options(command: Command) -> Command:
    """Add the options for sources, and pass the command `reading: ReadOptions`."""
    return _gathered(command, "reading", ReadOptions, _READING)


def claim_options(command: Command) -> Command:
    """Add the options for claims, and pass the command `claim_reading: ClaimOptions`."""
    return _gathered(command, "claim_reading", ClaimOptions, _CLAIM_READING)
