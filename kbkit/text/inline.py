"""Markdown's marks inside a line: emphasis, struck text, links, code and escapes."""

import re

_MAY_HAVE_MARKUP = re.compile(r"[*_`~\[\\<>]")
# Every repeat is bounded or stops at the next mark of its kind, which keeps the scan linear.
_MARKUP = re.compile(
    r"""\\(?P<escaped>[!-/:-@\[-`{-~])
    |(?<!`)`(?P<code>[^`\n]++)`(?!`)
    |!?\[(?P<link>[^\[\]]*+)\]\((?:[^()\s]|\([^()\s]*+\))*+(?:\ "[^"]{0,200}")?\)
    |(?<![\w*])\*(?P<starred>[^\s*][^*]*+)(?<!\s)\*(?![\w*])
    |(?<!\w)__?(?P<underscored>[^\s_][^_]*+)(?<!\s)__?(?!\w)
    |(?<![\w*])\*{2,3}(?=[^\s*])|(?<=[^\s*])\*{2,3}(?![\w*])
    |~~[^~]++~~
    |(?P<space><br\ ?/?>|\n[^\S\n]*+>[>\ ]*+)""",
    re.VERBOSE,
)


def without_markup(text: str) -> str:
    """The words that a reader sees, on one line."""
    if _MAY_HAVE_MARKUP.search(text):
        text = _MARKUP.sub(_shown, text)
    return " ".join(text.split())


def escaped(words: str) -> str:
    """Markdown that shows exactly these words."""
    return words if without_markup(words) == words else _MAY_HAVE_MARKUP.sub(r"\\\g<0>", words)


def _shown(mark: re.Match[str]) -> str:
    match mark.lastgroup:
        case None:
            return ""
        case "space":
            return " "
        case "link":
            return without_markup(mark["link"])
        case name:
            return mark[name]
