"""A template's arguments."""

from typing import NamedTuple

BREAK = "\x01"
"""Stands for a line break inside a paragraph, a cell or an argument."""
APART = "\x02"
"""Stands before a fraction, and becomes a space if a digit precedes it."""


class Call(NamedTuple):
    """One use of a template, with its numbered and its named arguments."""

    name: str
    values: list[str]
    named: dict[str, str]

    def value(self, at: int) -> str:
        return self.values[at] if at < len(self.values) else ""


def parse_call(name: str, arguments: str, *, keep_case: bool = False) -> Call:
    values, named = [], {}
    for argument in arguments.split("|") if arguments else ():
        key, equals, value = argument.partition("=")
        if not equals or "<" in key:
            values.append(argument.strip())
        elif key.strip().isdecimal():
            values.append(value.strip())
        else:
            named[(key if keep_case else key.lower()).strip()] = value.strip()
    return Call(name, values, named)


def first_value(call: Call) -> str:
    return call.values[0] if call.values else call.named.get("text", "")


def last_value(call: Call) -> str:
    return call.values[-1] if call.values else call.named.get("text", "")
