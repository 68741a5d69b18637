"""Users' text made safe to show on a terminal or in a report."""

import re
from textwrap import shorten

from kbkit.files.urls import without_credentials

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Without passwords, and with control characters spelled out, so that none moves the cursor."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], without_credentials(text))


def flat(text: str) -> str:
    return printable(" ".join(text.split()))


def one_line(text: str, width: int) -> str:
    whole = " ".join(without_credentials(text[: 4 * width + 2000])[: 4 * width].split())
    cut = shorten(whole, width, placeholder=" …")
    return printable(cut if len(cut) >= min(len(whole), width // 2) else whole[: width - 1] + "…")
