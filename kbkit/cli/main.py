"""The `kbkit` command. Commands import the library when they run, so that help is quick."""

from typing import Any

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
from kbkit.cli.terminal import narrating
from kbkit.errors import KbkitError, OptionError
from kbkit.reports.plain import printable


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            with narrating():
                return super().invoke(ctx)
        except OptionError as error:
            raise click.UsageError(printable(str(error))) from error
        except BrokenPipeError:
            raise  # click ends quietly when the reader of a pipe has gone.
        except (KbkitError, OSError) as error:
            raise click.ClickException(printable(str(error))) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="kbkit-claims", prog_name="kbkit")
def main() -> None:
    """Build knowledge bases, find the one that can check your claims, and check them."""


for command in (
    building.build,
    recipes.recipes,
    building.add,
    building.remove,
    building.shard,
    building.compact,
    building.encode,
    building.dedup,
    building.union,
    building.web,
    inspecting.info,
    inspecting.check,
    inspecting.export,
    inspecting.ledger,
    searching.search,
    graphs.subgraph,
    profiling.profile,
    verifying.verify,
    evaluating.evaluate,
    training.train,
    decker.ablate,
    demo.demo,
):
    main.add_command(command)
training.train.add_command(decker.decker)
