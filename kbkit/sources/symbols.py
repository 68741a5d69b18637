"""Characters of the Symbol and Wingdings fonts, which files store in Unicode's private area."""

import re

_SYMBOL = {
    **dict(zip(b"abcdefghijklmnopqrstuvwxyz", "αβχδεφγηιϕκλμνοπθρστυϖωξψζ", strict=True)),
    **dict(zip(b"DFGLPQSWXY-", "ΔΦΓΛΠΘΣΩΞΨ−", strict=True)),
    **dict(zip(b"\xa3\xa5\xae\xb0\xb1\xb3\xb4\xb7\xb8\xb9\xbb", "≤∞→°±≥×•÷≠≈", strict=True)),
    **{code: chr(code) for code in b" %()+,./0123456789:;<=>"},
}
_WINGDINGS = {0xFB: "✗", 0xFC: "✓", 0xFD: "☒", 0xFE: "☑", 0x6F: "☐", 0xA8: "☐", 0xA7: "•"}
_PRIVATE = 0xF000
_IN_PRIVATE = re.compile("[\uf020-\uf0ff]")
_ANY_FONT = {chr(_PRIVATE + code): sign for code, sign in (_WINGDINGS | _SYMBOL).items()}


def without_private(text: str) -> str:
    """For text whose fonts are not known."""
    return _IN_PRIVATE.sub(lambda found: _ANY_FONT.get(found[0], found[0]), text)


def symbol(code: str, font: str) -> str:
    """The character with this hexadecimal code, or a space if it is only an ornament."""
    try:
        number = int(code, 16)
    except ValueError:
        return " "
    signs = _WINGDINGS if font.startswith("Wingdings") else _SYMBOL
    return signs.get(number % _PRIVATE) or (chr(number) if 0xFF < number < 0xD800 else " ")
