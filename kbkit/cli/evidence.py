"""The options that say what claims are checked against: knowledge bases, or source files."""

from functools import partial

import click

_SOURCE = "--source"
_ASKED = ("claims", "typed")


class TakingSources(click.Command):
    """A command whose `--source` takes several paths in a row, as a shell's glob gives them."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        further: list[int] = []
        for at, word in enumerate(args):
            follows = at - 1 in further[-1:] or args[max(0, at - 2) : at - 1] == [_SOURCE]
            if at > 1 and follows and not word.startswith("-"):
                further.append(at)
        others = [word for at, word in enumerate(args) if at not in further]
        given, _, _ = self.make_parser(ctx).parse_args(others)
        if not any(isinstance(one, str | list | tuple) and one for one in map(given.get, _ASKED)):
            further = further[:-1]  # As in `--source notes.md claims.csv`.
        spelled = [f"{_SOURCE}={word}" if at in further else word for at, word in enumerate(args)]
        return super().parse_args(ctx, spelled)


_kbs = partial(
    click.option, "--kb", "kbs", multiple=True, metavar="KB", help="A knowledge base. Repeatable."
)
kbs_option, optional_kbs_option = _kbs(required=True), _kbs()
sources_option = click.option(
    _SOURCE,
    "sources",
    multiple=True,
    metavar="PATH...",
    help="Files or folders to check against, in place of --kb. With neither, each claim is "
    "checked against its own `sources`.",
)
