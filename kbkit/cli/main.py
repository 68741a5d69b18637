"""The `kbkit` command. Commands import the library when they run, so that help is quick."""

import atexit
import os
import sys
from contextlib import suppress

import click

from kbkit.cli import (
    building,
    decker,
    demo,
    evaluating,
    graphs,
    inspecting,
    profiling,
    recipes,
    searching,
    training,
    verifying,
)
from kbkit.cli.completion import complete_paths
from kbkit.cli.failures import explain_failures, with_example
from kbkit.cli.terminal import narrating

training.train.add_command(decker.decker)

_SECTIONS: dict[str, list[click.Command]] = {
    "Check claims": [demo.demo, profiling.profile, verifying.verify, evaluating.evaluate],
    "Make a knowledge base": [building.build, recipes.recipes, building.union, building.web],
    "Change one": [
        building.sync,
        building.add,
        building.remove,
        building.compact,
        building.dedup,
        building.shard,
        building.encode,
    ],
    "Look inside one": [
        searching.search,
        graphs.subgraph,
        inspecting.info,
        inspecting.ledger,
        inspecting.export,
        inspecting.check,
    ],
    "Train models": [training.train, decker.ablate],
}


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        with with_example(), narrating():
            return super().invoke(ctx)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{c.name:8}", c.get_short_help_str(100)) for c in commands])


@click.group(
    cls=_Commands,
    commands=[command for section in _SECTIONS.values() for command in section],
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="Each command's --help has its options and an example.",
)
@click.version_option(package_name="kbkit-claims", prog_name="kbkit")
def main() -> None:
    """Build knowledge bases, find the one that can check your claims, and check them."""


def run() -> None:
    """`main` in a process of its own, which ends once the other exit handlers have run.

    Freeing numba's and torch's objects one by one would be a third of a short command.
    """
    status = 1

    @atexit.register
    def leave() -> None:
        with suppress(OSError, ValueError, AttributeError):  # Python reports a stream that fails.
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(status)

    try:
        main(prog_name="kbkit")
    except SystemExit as ending:
        status = ending.code if isinstance(ending.code, int) else int(bool(ending.code))
        raise


for _command in (*main.commands.values(), *training.train.commands.values()):
    complete_paths(_command)
    explain_failures(_command)
