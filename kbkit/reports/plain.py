"""Users' text made safe to show on a terminal."""

import re
from textwrap import shorten

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Spell out control characters, so that no text can move the cursor or recolour the screen."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def flat(text: str) -> str:
    return printable(" ".join(text.split()))


def one_line(text: str, width: int) -> str:
    whole = " ".join(text[: 4 * width].split())
    cut = shorten(whole, width, placeholder=" …")
    return printable(cut if len(cut) >= min(len(whole), width // 2) else whole[: width - 1] + "…")
