"""Fragments of HTML or JATS, as abstracts and feeds hold them, to plain text."""

import html
import re
from collections.abc import Iterable
from urllib.parse import urlsplit

from kbkit.sources.blocks import squeezed as squeezed
from kbkit.sources.raised import EXPONENT as EXPONENT
from kbkit.sources.raised import raised, resolved

BLOCK_TAGS = (
    "p|div|br|hr|li|ul|ol|dl|dt|dd|tr|table|h[1-6]|blockquote|pre|section|article|figure|figcaption"
    "|center|poem|sec|title|list|list-item|caption|abstract|header|footer|main|nav|aside|address"
    "|details|summary|form"
)
_INLINE_TAGS = (
    "a|b|i|u|s|em|strong|span|font|small|big|sub|sup|inf|code|tt|cite|abbr|img|time|mark|td|th"
    "|tbody|thead|italic|bold|sc|scp|underline|xref|ext-link|inline-formula|tex-math|math|iframe"
    "|video|audio|source|picture|ins|del|strike|q|wbr|html|body|label|uri|monospace|tfoot|col|colgroup"
    "|meta|link|button|input|nobr|kbd|noscript|map|area"
)
# Only known names and well-formed attributes make a tag, so `p<0.05` and `a<b and c>d` are text.
_ATTRIBUTES = (
    r"""(?:\s+(?:[\w:-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+)|allowfullscreen|controls))*\s*/?>"""
)
_BLOCK = re.compile(rf"</?(?:\w+:)?(?:{BLOCK_TAGS}){_ATTRIBUTES}", re.IGNORECASE)
_TAG = re.compile(rf"</?(?:\w+:[\w-]+|{_INLINE_TAGS}){_ATTRIBUTES}", re.IGNORECASE)
_KNOWN_TAG = re.compile(rf"<!|</?(?:{BLOCK_TAGS}|{_INLINE_TAGS}|script|style)[\s/>]", re.I)
_UNSEEN = re.compile(
    r"<!--.*?(?:-->|\Z)|<!(?:doctype|\[if|\[endif)[^<>]*>"
    r"|<(head|del|strike|s)(?: [^<>]*)?>(?:[^<]++|<(?!/?\1\b))*+</\1>"
    r"|<(script|style)\b.*?(?:</\2>|\Z)",
    re.DOTALL | re.I,
)
_CELL_END = re.compile(r"</t[dh]>\s*(?=<t[dh])", re.IGNORECASE)
_HEADING = re.compile(r"<((?:jats:)?title)>([^<]*+)</\1>\s*(?:<(?:jats:)?p>)?")
_INDENTED_SCRIPT = re.compile(r"(?<!\s)[^\S\n]*+\n\s*+(?=<(?:jats:)?su[bp]>)")
_INDENTED_STOP = re.compile(r"(?<=>)[ ]*\n\s*(?=[.,;:)\]-])|(?<=[(\[])\n\s*(?=<)")
_SUPERSCRIPT = re.compile(
    r"<(?:jats:)?sup(?: [^<>]*)?>((?:[^<]++|<(?!/?(?:jats:)?sup))*+)</[^<>]*>", re.I
)
_NOTE_LINK = re.compile(r"<(?:a|(?:jats:)?xref)\s", re.IGNORECASE)
_STRUCTURE = re.compile(r"<(?:table|[uod]l|h[1-6]|details)[\s>]|line-through|display: ?none", re.I)
_OPENING_LABEL = re.compile(r"\A((?:\s*<[\w:]+>)*)\s*(?:Abstract|Summary)[.:]?\s*(?=</)", re.I)
_ENTITY = re.compile(r"&#?\w{1,32};")


def plain_text(fragment: str) -> str:
    """A fragment's text, with a blank line between paragraphs."""
    if "<" not in fragment:
        return squeezed(unescaped(fragment))
    if _STRUCTURE.search(fragment) and "<jats:" not in fragment:
        from kbkit.sources.pages.reading import fragment_text

        return fragment_text(fragment)
    text = _UNSEEN.sub("", _OPENING_LABEL.sub(r"\1", fragment))
    text = _SUPERSCRIPT.sub(_raised, _INDENTED_STOP.sub("", _INDENTED_SCRIPT.sub("", text)))
    text = _CELL_END.sub("; ", _HEADING.sub(_run_in, text.replace("\0", "")))
    return resolved(paragraphs(unescaped(_TAG.sub("", _BLOCK.sub("\0", text))).split("\0")))


def is_tag(text: str) -> bool:
    """Whether it starts with a comment or a tag of a known name, as `<String>` does not."""
    return bool(_KNOWN_TAG.match(text))


def paragraphs(parts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, map(squeezed, parts)))


def _run_in(heading: re.Match[str]) -> str:
    words = heading[2].strip().rstrip(":.")
    return "\0" if words.lower() in ("abstract", "summary", "") else f"\0{words}: "


def mark_exponents(text: str) -> str:
    """Write `10<sup>5</sup>` with a caret, or it would read as 105, and drop footnote marks."""
    return resolved(_SUPERSCRIPT.sub(_raised, text))


def _raised(script: re.Match[str]) -> str:
    return (
        "" if _NOTE_LINK.search(script[1]) else raised(unescaped(_TAG.sub("", script[1])).strip())
    )


def unescaped(text: str) -> str:
    """Resolve entities that end in a semicolon. Without one, `&para` may be part of a URL."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def host(url: str | None) -> str:
    try:
        return (urlsplit(url or "").hostname or "").removeprefix("www.")
    except ValueError:
        return ""
