"""`python -m kbkit` is the `kbkit` command."""

from kbkit.cli.main import run

run()
