"""Wikitext to headings, paragraphs, lists and tables, in passes that each take linear time."""

import re

from kbkit.sources.blocks import joined
from kbkit.sources.markup import BLOCK_TAGS, mark_exponents, squeezed
from kbkit.sources.pieces import NESTING_LEVELS, TOO_DEEP, MalformedError
from kbkit.sources.tex import plain_tex
from kbkit.sources.wikitext.calls import APART, BREAK
from kbkit.sources.wikitext.sections import HEADING, article_blocks, without_end_matter
from kbkit.sources.wikitext.templates import render

_HIDDEN_TAGS = "ref|references|gallery|timeline|imagemap|score|graph|mapframe|includeonly|hiero"
_HIDDEN_TAGS += "|templatedata|inputbox|categorytree|del|strike|s"
_LITERAL_TAGS = "nowiki|math|chem|ce|pre|source|syntaxhighlight"
# An element's content stops at the next tag of its name, so one left open costs no second scan.
_EXTENSION = re.compile(
    rf"<(?:!--.*?(?:-->|\Z)|({_HIDDEN_TAGS}|{_LITERAL_TAGS})\b[^<>]*+"
    r"(?:(?<=/)>|>((?:[^<]++|<(?!/?\1\b))*+)</\1\s*>))",
    re.DOTALL | re.IGNORECASE,
)
_LITERALS = frozenset(_LITERAL_TAGS.split("|"))
_AS_ENTITIES = {ord(sign): f"&#{ord(sign)};" for sign in "{}[]|<>'=*_!"}

_PLAIN_LINK = re.compile(r"\[\[(?:[^\[\]{}|:\n]*+\|)?+([^\[\]{}|:=\n]++)\]\]")
_WEB_LINK = re.compile(r"\[(?:https?:|ftp:)?//[^\s\[\]]*+ ?((?:[^\[\]\n]++|\[\[[^\[\]]*+\]\])*+)\]")
_BRACKETS = re.compile(r"(\{\{|\}\}|\[\[|\]\])")
# Pictures, categories, and links to the same article in another language.
_UNSHOWN_LINK = re.compile(
    r"\s*(?:(?i:file|image|category|kategorie|catégorie|categoría|categoria|categorie|категория)\s*:"
    r"|(?!doi|mw|voy)(?:[a-z]{2,3}(?:-[a-z-]+)?|simple):[^|]*$"
    r"|(?!(?i:media))\w+:[^|]*\.(?i:jpe?g|png|svg|gif|tiff?|webm|og[gv])\s*(?:\||$))"
)
_EMPHASIS = re.compile(r"''(?:'''|'(?!'))?")
_BREAK = re.compile(rf"</?(?:{BLOCK_TAGS}|t[dh]|tbody|thead)\b[^<>]*+>", re.IGNORECASE)
_TAG = re.compile(
    rf"</?(?:{_HIDDEN_TAGS}|{_LITERAL_TAGS}|b|i|u|s|em|strong|span|font|small|big|su[bp]|code|tt|var"
    r"|kbd|samp|cite|abbr|q|del|ins|strike|mark|bdi|wbr|ruby|r[bpt]|dfn|time|onlyinclude|noinclude"
    r"|templatestyles|indicator)(?:[\s/][^<>\n]*+)?>",
    re.IGNORECASE,
)
_SWITCH = re.compile(r"__[A-Z]+__")
# Raised text that links to a note. Other marks are told from exponents once the links are gone.
_NOTE_MARK = re.compile(
    r"<sup(?:(?= [^<>]*?(?:reference|noprint))[^<>]*+>|(?: [^<>]*+)?>\s*+\[\[[^\[\]|]*?#)"
    r"(?:[^<]++|<(?!/?sup\b))*+</sup>"
)
_NOTES = re.compile(r"\n==+ *+(?i:(?:foot)?notes) *+==+")
_NOTE_TEMPLATE = re.compile(r"\{\{[sS]up\|\[\[#[^{}]*+\}\}")
_FRACTION_BAR = re.compile(r"(?:[/⁄]|&frasl;)<sub>")
_AFTER_DIGIT = re.compile(rf"{APART}(?<=[0-9]{APART})")
_TABLE_TAG = re.compile(r"<(/?table|tr|t[dh]|caption)\b([^<>\n]*+)>", re.IGNORECASE)
_AS_WIKITEXT = {"table": "\n{{|\n", "/table": "\n|}}\n", "tr": "\n|-\n", "caption": "\n|+ "}
_AS_WIKITEXT |= {"td": "\n| {} | ", "th": "\n! {} | "}


def plain_wikitext(source: str, *, intro: bool = False) -> str:
    """An article's text. `intro` stops at the first heading."""
    text = _EXTENSION.sub(_extension, source)
    # Typed notes show which raised numbers are marks. They are found under a bare "Notes".
    has_notes = "<sup" in text and _NOTES.search(text)
    text = _NOTES.sub(r"\g<0>\nNotes", text) if has_notes else without_end_matter(text)
    text = _NOTE_TEMPLATE.sub("", _NOTE_MARK.sub("", text))
    # Splitting at a pattern with one group and joining again replaces each match by that group.
    text = "".join(_WEB_LINK.split("".join(_PLAIN_LINK.split(text))))
    if intro and (heading := HEADING.search(text)):
        before = text[: heading.start()]
        text = before if before.count("{{") <= before.count("}}") else text
    text = _SWITCH.sub("", _EMPHASIS.sub("", _expanded(text)))
    if "<" in text:
        text = _FRACTION_BAR.sub("/", text) if "<sub>" in text else text
        text = _TABLE_TAG.sub(lambda tag: _AS_WIKITEXT[tag[1].lower()].format(tag[2]), text)
        text = _TAG.sub("", _BREAK.sub(BREAK, mark_exponents(text)))
    if APART in text:
        text = _AFTER_DIGIT.sub(" ", text).replace(APART, "")
    return joined(article_blocks(text, intro))


def _extension(element: re.Match[str]) -> str:
    name = (element[1] or "").lower()
    if name not in _LITERALS or not element[2]:
        return ""
    text = plain_tex(squeezed(element[2])) if name == "math" else element[2]
    return text.translate(_AS_ENTITIES)


def _expanded(text: str) -> str:
    """Replace templates and links from the inside out. A bracket without its pair is dropped."""
    openers: list[str] = []
    levels: list[list[str]] = [[]]
    for token in _BRACKETS.split(text):
        if token in ("{{", "[["):
            if len(openers) == NESTING_LEVELS:
                raise MalformedError(TOO_DEEP)
            openers.append(token)
            levels.append([])
        elif token == "]]":
            if openers and openers[-1] == "[[":
                openers.pop()
                shown = _link("".join(levels.pop()))
                levels[-1].append(shown)
        elif token == "}}":
            if "{{" in openers:
                inside = "".join(levels.pop())
                while openers.pop() != "{{":
                    inside = "".join(levels.pop()) + inside
                outer = levels[-1]
                shown = render(inside, in_sentence=bool(outer) and _leads_in(outer[-1]))
                outer.append(shown)
        elif token:
            levels[-1].append(token)
    return "".join(part for level in levels for part in level)


def _leads_in(before: str) -> bool:
    """Whether this text is a sentence that is waiting for its next word."""
    end = before[-8:].rstrip(" ")
    return before.endswith((" ", "(")) and bool(end) and (end[-1].isalnum() or end[-1] in "(,")


def _link(inside: str) -> str:
    if _UNSHOWN_LINK.match(inside):
        return ""
    target, _, label = inside.partition("|")
    return (label or target.lstrip(":")).replace("=", "&#61;").replace("|", "&#124;")
