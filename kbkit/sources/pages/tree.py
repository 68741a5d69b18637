"""Parses HTML, and takes out what a reader does not see or is not meant to read."""

import re
from typing import cast

import lxml.html
from lxml import etree

from kbkit.sources.pieces import MalformedError
from kbkit.sources.tex import bracketed, plain_tex
from kbkit.sources.xml_records import Element, check_tag_count

_PARSER = lxml.html.HTMLParser(
    encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
)
# lxml.html would ask Python for each element's class.
_PARSER.set_element_class_lookup(etree.ElementDefaultClassLookup(element=lxml.html.HtmlElement))
# Real pages nest deeper than records do. Reading recurses, so there has to be a limit.
_LEVELS = 250
_too_deep = etree.XPath(f"boolean({'/'.join('*' * _LEVELS)})")
_styled = etree.XPath("//body//@style/.. | //body//@hidden/..")
_furniture = etree.XPath("//span[@class='mw-editsection' or @class='katex-html']")
_links_within = etree.XPath("//a[contains(@href, '#')]")
# lxml reads these, but refuses to move text that has them.
_CONTROLS = bytes.maketrans(bytes([*range(1, 9), 11, 12, *range(14, 32)]), b" " * 28)
_STRUCK = re.compile(r"text-decoration[\w-]*\s*:[^;]{0,40}line-through", re.I)
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_RAISED = re.compile(r"vertical-align\s*:\s*super", re.I)
_FOLDED = re.compile(r"answer|accordion|collaps|panel|region|until-found", re.I)
_NOTE = re.compile(r"note|\bfn|ftn|_edn|cite|\bref|bib", re.I)
_MARK = re.compile(r"\[[\w ,–-]{1,24}\]|\(?[0-9]{1,3}\)?|[a-z*†‡]")
_ANCHOR_SIGNS = {"↩", "↩︎", "↑", "^", "¶", "#"}
_GONE = "del"


def parsed(markup: str) -> Element | None:
    """The tree of a page or a fragment, or `None` if it has no element at all."""
    data = markup.encode(errors="replace").translate(_CONTROLS)
    check_tag_count(data)
    try:
        tree = lxml.html.document_fromstring(data, _PARSER)
    except etree.LxmlError:
        return None
    if _too_deep(tree):
        raise MalformedError(f"the page is nested more than {_LEVELS} levels deep")
    _apply_styles(tree)
    for element in (*cast(list[Element], _furniture(tree)), *_note_marks(tree)):
        element.tag = _GONE
    for formula in list(tree.iter("math")):
        text = plain_tex(f"${tex}$") if (tex := formula.get("alttext")) else _formula(formula)
        del formula[:]
        formula.tag, formula.text = "span", "".join(filter(str.isprintable, text))
    etree.strip_elements(tree, _GONE, "s", "strike", "rt", "rp", with_tail=False)
    return tree


def text_of(element: Element) -> str:
    return " ".join(etree.tostring(element, method="text", encoding=str, with_tail=False).split())


def _apply_styles(tree: Element) -> None:
    length = 0
    for element in cast(list[Element], _styled(tree)):
        style = element.get("style", "")
        if _STRUCK.search(style):
            element.tag = _GONE
        elif _RAISED.search(style) and element.tag in ("span", "a"):
            element.tag = "sup" if element.tag == "span" else _GONE
        elif _HIDDEN.search(style) or element.get("hidden") is not None:
            length = length or sum(1 for _ in tree.iter("p")) or 1
            names = " ".join(element.get(name, "") for name in ("class", "role", "hidden"))
            # A click shows a folded answer, and a script the whole of some pages.
            is_page = sum(1 for _ in element.iter("p")) > max(length / 2, 2)
            if is_page or _FOLDED.search(names) or element.find("math") is not None:
                element.set("style", "")
            else:
                element.tag = _GONE


def _note_marks(tree: Element) -> list[Element]:
    marks = []
    for script in tree.iter("sup"):
        parent = script.getparent()
        is_link = script.find(".//a") is not None or (parent is not None and parent.tag == "a")
        is_named = _NOTE.search(f"{script.get('class', '')} {script.get('id', '')}")
        if is_named or (is_link and len(script) and _MARK.match(text_of(script))):
            marks += [script] * (len(text_of(script)) < 40)
        elif is_link and parent is not None and _MARK.fullmatch(text_of(parent)):
            marks.append(parent)
    for link in cast(list[Element], _links_within(tree)):
        text = text_of(link)
        names = " ".join([link.get("href", "").partition("#")[2], link.get("class", "")])
        if text in _ANCHOR_SIGNS or (_MARK.fullmatch(text) and _is_attached(link, names, text)):
            marks.append(link)
    return marks


def _is_attached(link: Element, names: str, text: str) -> bool:
    """A mark clings to a word. In "see note 2" and "[2, 3]" the link is part of the sentence."""
    previous, parent = link.getprevious(), link.getparent()
    before = previous.tail if previous is not None else parent is not None and parent.text
    last = (before or "")[-1:]
    if text[0] == "[":
        return bool(_NOTE.search(names)) or last not in ("", " ")
    return last.isdigit() or (bool(_NOTE.search(names)) and last not in (" ", "[", "(", ",", "–"))


def _formula(node: Element) -> str:
    """MathML, as a reader would type it."""
    if node.tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    parts = [_formula(child) for child in node]
    sign = {"mfrac": "/", "msup": "^", "msub": "_"}.get(node.tag)
    if sign and len(parts) == 2:
        return " " * (sign == "/") + sign.join(bracketed(part.strip()) for part in parts)
    text = (node.text or "").strip() + "".join(parts)
    return f"√({text})" if node.tag == "msqrt" else text
