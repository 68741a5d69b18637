"""The commands that make and change knowledge bases."""

from typing import Any

import click

import kbkit
from kbkit.cli.inspecting import kb_argument, show
from kbkit.cli.reading import read_options
from kbkit.cli.terminal import json_option, print_json, ray_option
from kbkit.models import DEFAULT_ENCODER

_MODES = click.Choice(["safe", "exact", "fuzzy", "none"], case_sensitive=False)
_MODE_HELP = (
    "safe hides only what says nothing new, exact only identical documents, fuzzy all but one "
    "of each cluster of near-duplicates."
)

_workers = click.option(
    "--workers", type=click.IntRange(1), help="Processes to use.  [default: one a core]"
)
_shards = click.option(
    "--shards", type=click.IntRange(1), help="Shards to make.  [default: by size]"
)
_threshold = click.option(
    "--threshold",
    type=click.FloatRange(0.5, 1),
    help="Jaccard similarity of word 5-grams that makes near-duplicates.  [default: 0.8]",
)
_skip_bad = click.option(
    "--skip-bad", is_flag=True, help="Set malformed records aside in a ledger, and go on."
)
_force = click.option("--force", is_flag=True, help="Replace the knowledge base if it exists.")


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


@click.command()
@kb_argument
@click.argument("sources", nargs=-1, metavar="[SOURCE]...")
@click.option("--recipe", metavar="NAME|FILE", help="In place of sources. See kbkit recipes.")
@read_options
@click.option(
    "--chunk", type=click.IntRange(1), metavar="WORDS", help="Cut documents into passages."
)
@click.option("--dedup", type=_MODES, help=f"{_MODE_HELP}  [default: safe]")
@_threshold
@click.option(
    "--dense",
    is_flag=False,
    flag_value=DEFAULT_ENCODER,
    metavar="[MODEL]",
    help=f"Also make vectors.  [default model: {DEFAULT_ENCODER}]",
)
@_shards
@_workers
@ray_option
@_skip_bad
@_force
@json_option
def build(kb: str, sources: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Build a knowledge base from files, folders, globs or - (stdin).

    Example: kbkit build news articles.jsonl
    """
    if not (sources or options["recipe"]) and options["dense"] not in (None, DEFAULT_ENCODER):
        raise click.UsageError(
            f"--dense took {options['dense']!r} for its model, which leaves no SOURCE. "
            "Put the sources before --dense"
        )
    show(kbkit.build(kb, list(sources) or None, **_given(options)).info(), as_json)


@click.command()
@kb_argument
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@read_options
@click.option("--replace", is_flag=True, help="Let each document replace the one with its id.")
@_workers
@ray_option
@_skip_bad
@json_option
def add(kb: str, sources: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Add documents to a knowledge base.

    Example: kbkit add news today.jsonl
    """
    show(kbkit.add(kb, list(sources), **options).info(), as_json)


@click.command()
@kb_argument
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@read_options
@click.option("--dry-run", is_flag=True, help="List the changes, and make none.")
@_workers
@ray_option
@_skip_bad
@json_option
def sync(kb: str, sources: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Make a knowledge base hold what its sources hold now.

    Example: kbkit sync news articles.jsonl --dry-run
    """
    from kbkit.reports.bases import describe_sync

    outcome = kbkit.sync(kb, list(sources), **options)
    print_json(outcome) if as_json else click.echo(describe_sync(outcome))
    if options["dry_run"]:
        click.echo("This was a dry run.", err=True)


@click.command()
@kb_argument
@click.argument("ids", nargs=-1, required=True, metavar="ID...")
@click.option("--missing-ok", is_flag=True, help="Pass over ids that are not there.")
@json_option
def remove(kb: str, ids: tuple[str, ...], missing_ok: bool, as_json: bool) -> None:
    """Remove documents by id. Their duplicates come back.

    Example: kbkit remove news story-1
    """
    show(kbkit.remove(kb, ids, missing_ok=missing_ok).info(), as_json)


@click.command()
@kb_argument
@click.option("--shards", type=click.IntRange(1), required=True, help="Shards to make.")
@_workers
@ray_option
@json_option
def shard(kb: str, as_json: bool, **options: Any) -> None:
    """Change the number of shards. No result changes.

    Example: kbkit shard news --shards 2
    """
    show(kbkit.shard(kb, **options).info(), as_json)


@click.command()
@kb_argument
@_workers
@ray_option
@json_option
def compact(kb: str, as_json: bool, **options: Any) -> None:
    """Erase removed documents for good, and merge small shards.

    Example: kbkit compact news
    """
    show(kbkit.compact(kb, **options).info(), as_json)


@click.command()
@kb_argument
@click.option("--model", help=f"A hub name or a folder.  [default: KB's own, or {DEFAULT_ENCODER}]")
@ray_option
@json_option
def encode(kb: str, model: str | None, ray: str | None, as_json: bool) -> None:
    """Give a knowledge base vectors, for dense and hybrid retrieval.

    Example: kbkit encode news
    """
    show(kbkit.encode(kb, model, ray=ray).info(), as_json)


@click.command()
@kb_argument
@click.option(
    "--dedup", "--mode", "mode", type=_MODES, help=f"{_MODE_HELP}  [default: safe, or KB's fuzzy]"
)
@_threshold
@click.option("--against", metavar="KB", help="Also hide what this knowledge base already has.")
@click.option("--dry-run", is_flag=True, help="Report what would be hidden, and change nothing.")
@click.option("-o", "--output", metavar="PATH", help="Write what matched what, as JSON Lines.")
@_workers
@ray_option
@json_option
def dedup(kb: str, output: str | None, as_json: bool, **options: Any) -> None:
    """Hide duplicates, within a knowledge base or against another.

    Example: kbkit dedup news --dedup fuzzy --dry-run
    """
    from kbkit.api.exporting import check_file, save_lines

    check_file(output, "ledger", kb)
    outcome = kbkit.dedup(kb, **options)
    if output:
        save_lines(outcome.ledger(), output)
    show(outcome.info, as_json)
    if options["dry_run"]:
        click.echo("This was a dry run. -o PATH lists what matched what.", err=True)


@click.command()
@kb_argument
@click.option(
    "--service",
    type=click.Choice(["searxng", "brave"], case_sensitive=False),
    required=True,
    help="searxng needs KBKIT_SEARXNG_URL in the environment, and brave KBKIT_BRAVE_KEY.",
)
@_force
@json_option
def web(kb: str, as_json: bool, **options: Any) -> None:
    """Make a knowledge base of web search. Claims checked against it leave this machine.

    Example: kbkit web internet --service searxng
    """
    show(kbkit.web(kb, **options).info(), as_json)


@click.command()
@click.argument("out")
@click.argument("members", nargs=-1, required=True, metavar="KB...")
@click.option("--merge", is_flag=True, help="Copy the members into one, deduplicated.")
@click.option("--dedup", type=_MODES, help=f"With --merge. {_MODE_HELP}")
@_threshold
@_shards
@_workers
@ray_option
@_force
@json_option
def union(out: str, members: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Join knowledge bases, by reference or with --merge by copying.

    Example: kbkit union everything news wiki
    """
    show(kbkit.union(out, members, **options).info(), as_json)
