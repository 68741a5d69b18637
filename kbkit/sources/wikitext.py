"""Wikitext to plain paragraphs, in a few passes that each take time in step with the text."""

import re
from collections.abc import Iterator

from kbkit.sources.markup import BLOCK_TAGS, mark_exponents, squeezed, unescaped
from kbkit.sources.pieces import NESTING_LEVELS, TOO_DEEP, MalformedError
from kbkit.sources.tex import plain_tex
from kbkit.sources.wiki_templates import render

_HIDDEN_TAGS = "ref|references|gallery|timeline|imagemap|score|graph|mapframe|includeonly|hiero"
_HIDDEN_TAGS += "|templatedata|inputbox|categorytree"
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
_HEADING = re.compile(r"\n(=.*=)[ \t]*+(?=\n|$)")
_EMPHASIS = re.compile(r"''(?:'''|'(?!'))?")
_BREAK = re.compile(rf"</?(?:{BLOCK_TAGS}|td|th)\b[^<>]*+>", re.IGNORECASE)
_TAG = re.compile(
    rf"</?(?:{_HIDDEN_TAGS}|{_LITERAL_TAGS}|b|i|u|s|em|strong|span|font|small|big|su[bp]|code|tt|var"
    r"|kbd|samp|cite|abbr|q|del|ins|strike|mark|bdi|wbr|ruby|r[bpt]|dfn|time|onlyinclude|noinclude"
    r"|templatestyles|indicator)(?:[\s/][^<>\n]*+)?>",
    re.IGNORECASE,
)
_SWITCH = re.compile(r"__[A-Z]+__")
_CELL_BORDER = re.compile(r"\|\|(?!\|)|!!")
_CELL_STYLE = re.compile(
    r"""^(?:\s*+(?:style|class|v?align|(?:row|col)span|width|bgcolor|scope)\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s|]++);?)++"""
)
# What a sentence is left with when a pronunciation or a note goes from its brackets.
_EMPTIED = re.compile(r"\((?:[,; ]*+\)|[,; ]++)")
_SPACE_BEFORE_STOP = re.compile(r" (?=[,.;)](?: |$))")
_END_MATTER = {"references", "notes", "footnotes", "citations", "further reading", "external links"}
_END_MATTER |= {"see also", "works cited", "notes and references", "references and notes"}


def plain_wikitext(source: str, *, intro: bool = False) -> str:
    """An article's prose, lists and table rows. `intro` stops at the first heading."""
    text = _EXTENSION.sub(_extension, source)
    # Splitting at a pattern with one group and joining again replaces each match by that group.
    text = "".join(_WEB_LINK.split("".join(_PLAIN_LINK.split(text))))
    if intro and (heading := _HEADING.search(text)):
        before = text[: heading.start()]
        text = before if before.count("{{") <= before.count("}}") else text
    text = _SWITCH.sub("", _EMPHASIS.sub("", _expanded(text)))
    text = _TAG.sub("", _BREAK.sub(" ", mark_exponents(text)))
    paragraphs = filter(None, _sections("\n" + text, intro))
    return "\n\n".join(filter(None, map(_tidied, paragraphs)))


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


def _sections(text: str, intro: bool) -> Iterator[str]:
    """The paragraphs under their headings. A heading with nothing under it is left out."""
    opening, *rest = _HEADING.split(text)
    yield from _paragraphs(opening)
    skipped_level = 0
    for heading, body in () if intro else zip(rest[::2], rest[1::2], strict=True):
        level, title = len(heading) - len(heading.lstrip("=")), heading.strip("= \t")
        if not skipped_level or level <= skipped_level:
            skipped_level = level if title.lower() in _END_MATTER else 0
            if not skipped_level and any(paragraphs := list(_paragraphs(body))):
                yield title
                yield from paragraphs


def _paragraphs(text: str) -> Iterator[str]:
    """Each paragraph, item of a list and row of a table."""
    held: list[str] = []  # The lines of a paragraph, or the cells of a row.
    in_row = False
    for line in map(str.strip, text.split("\n")):
        if line.startswith(("|", "!")) and not line.startswith(("|-", "|}")):
            if not in_row:
                yield " ".join(held)
                held, in_row = [], True
            held += filter(None, map(_cell, _CELL_BORDER.split(line[1:].removeprefix("+"))))
        elif not line or line.startswith(("{|", "|-", "|}", "*", "#", ":", ";", "----")):
            yield ("; " if in_row else " ").join(held)
            held, in_row = [], False
            if not (item := line.lstrip("*#:; ")).startswith(("{|", "|-", "|}", "----")):
                yield item
        else:
            held.append(line)
    yield ("; " if in_row else " ").join(held)


def _cell(source: str) -> str:
    before, bar, content = source.partition("|")
    if bar:
        return content.strip()
    return _CELL_STYLE.sub("", before).strip()


def _tidied(paragraph: str) -> str:
    text = squeezed(paragraph)
    if "(" in text:
        text = _EMPTIED.sub(lambda match: "" if match[0][-1] == ")" else "(", text)
        text = text.replace("  ", " ")
    text = _SPACE_BEFORE_STOP.sub("", text)
    return unescaped(text).replace("\xa0", " ").strip()
