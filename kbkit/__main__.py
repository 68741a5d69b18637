"""`python -m kbkit` is the `kbkit` command."""

from kbkit.cli.main import main

main(prog_name="kbkit")
