"""Many options of a command, handed to it as one dataclass."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from functools import wraps
from typing import Any

type Command = Callable[..., Any]


def gathering(
    argument: str, kind: type[Any], options: Sequence[Command]
) -> Callable[[Command], Command]:
    """A decorator that adds `options`, each named for a field of `kind`, as the one `argument`."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(*args: Any, **given: Any) -> Any:
            chosen = {f.name: given.pop(f.name) for f in fields(kind) if f.name in given}
            return command(*args, **given, **{argument: kind(**chosen)})

        decorated: Command = run
        for option in reversed(options):
            decorated = option(decorated)
        return decorated

    return decorate
