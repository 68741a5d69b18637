"""One spelling for the ways in which a claim may be typed, so that none changes its verdict."""

import re

from kbkit.text.sentences import plain

_SPACE_INSIDE = re.compile(r" (?=[,;:)\]%]|[.!?](?: |$))|(?<=[(\[]) ")
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u2060\ufeff"))


def as_sentence(claim: str) -> str:
    """With plain spacing and quotes, a capital first, and one full stop last. Blank stays blank."""
    text = _SPACE_INSIDE.sub("", plain(claim.translate(_INVISIBLE))).rstrip(" .!?…;:,。")
    if text.isupper() and text.count(" ") > 1:
        text = text.lower()
    first = text.partition(" ")[0]
    return text and f"{text[0].upper() if first.islower() else text[0]}{text[1:]}."
