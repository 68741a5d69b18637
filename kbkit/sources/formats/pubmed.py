"""PubMed's baseline and update files. A later record replaces or deletes an earlier one."""

from collections.abc import Iterator
from functools import partial

from lxml import etree

from kbkit.files.inputs import SourceFile
from kbkit.sources.markup import EXPONENT, squeezed
from kbkit.sources.papers import paper_date, pubmed_record
from kbkit.sources.pieces import (
    Deletion,
    MalformedError,
    Piece,
    ReadOptions,
    Record,
)
from kbkit.sources.xml_records import Element, parse_records, parse_xml, split_records

_TAGS = ["PubmedArticle", "PubmedBookArticle", "DeleteCitation", "DeleteDocument"]
_UNREAD = (
    b"AuthorList",
    b"GrantList",
    b"ChemicalList",
    b"MeshHeadingList",
    b"History",
    b"ReferenceList",
)


def split(file: SourceFile, options: ReadOptions) -> Iterator[Piece]:
    return split_records("pubmed", file, options, _TAGS, "Pubmed(Book)?ArticleSet", cost=1)


def parse(piece: Piece, options: ReadOptions) -> Iterator[Record]:
    return parse_records(piece, _TAGS, partial(_records, options=options))


def _records(data: bytes, options: ReadOptions) -> list[Record]:
    root = parse_xml(_without_lists(data))
    if root.tag in ("DeleteCitation", "DeleteDocument"):
        return [Deletion(_text(pmid)) for pmid in root.iter("PMID")]
    citation = _first(root, "MedlineCitation", "BookDocument")
    pmid = "" if citation is None else _text(citation.find("PMID"))
    if citation is None or not pmid:
        raise MalformedError("the article has no PMID")
    types = [_text(element) for element in citation.iter("PublicationType")]
    retracted = "Retracted Publication" in types or any(
        note.get("RefType") == "RetractionIn" for note in citation.iter("CommentsCorrections")
    )
    journal = _first(citation, "Journal")
    meta = {
        "date": _date(_first(citation, "PubDate")),
        "doi": _doi(root),
        "type": types,
        "source": _text(
            _first(citation, "BookTitle") if journal is None else journal.find("Title")
        ),
        "language": _text(_first(citation, "Language")),
    }
    titles = (
        _text(_first(citation, tag)) for tag in ("ArticleTitle", "VernacularTitle", "BookTitle")
    )
    title = next(filter(None, titles), "")
    return [pubmed_record(pmid, title, _abstract(citation), meta, options, retracted=retracted)]


def _without_lists(data: bytes) -> bytes:
    """Most of a record is authors, subject headings and references, which need not be parsed."""
    parts, at = [], 0
    for tag in _UNREAD:
        start = data.find(b"<" + tag, at)
        if start >= 0 and (end := data.rfind(b"</%b>" % tag, start)) >= 0:
            if tag == b"AuthorList":  # A book has one for its editors, and another further on.
                end = data.find(b"</AuthorList>", start)
            if not data.startswith(b"/>", data.find(b">", start) - 1):
                parts.append(data[at:start])
                at = end + len(tag) + 3
    return b"".join([*parts, data[at:]])


def _first(parent: Element, *tags: str) -> Element | None:
    return next(parent.iter(*tags), None)


def _abstract(citation: Element) -> str:
    abstract = _first(citation, "Abstract")
    if abstract is None:  # The others are translations, or summaries by someone else.
        others = citation.iter("OtherAbstract")
        abstract = next((one for one in others if one.get("Language", "eng") == "eng"), None)
    sections = []
    for section in () if abstract is None else abstract.iter("AbstractText"):
        label, text = section.get("Label", "").strip(), _text(section)
        if text:
            sections.append(f"{label}: {text}" if label not in ("", "UNLABELLED") else text)
    return "\n\n".join(sections)


def _text(element: Element | None) -> str:
    if element is None:
        return ""
    return squeezed(_mixed_text(element) if len(element) else element.text or "")


def _mixed_text(element: Element) -> str:
    name = etree.QName(element).localname
    if name.startswith("annotation"):
        return ""
    if element.prefix and len(element):  # MathML, where the space between elements means nothing.
        joint = {"msup": "^", "mfrac": "/"}.get(name, "")
        return joint.join(_mixed_text(child).strip() for child in element)
    parts = [element.text or ""]
    for child in element:
        inner = _mixed_text(child)
        is_exponent = child.tag == "sup" and parts[-1][-1:].isdigit() and EXPONENT.match(inner)
        parts += filter(None, ["^" if is_exponent else "", inner, child.tail])
    return "".join(parts)


def _doi(root: Element) -> str:
    ids = root.iter("ELocationID", "ArticleId")
    valid = (one for one in ids if one.get("ValidYN") != "N")
    return _text(
        next((one for one in valid if "doi" in (one.get("EIdType"), one.get("IdType"))), None)
    )


def _date(published: Element | None) -> str:
    parts = {} if published is None else {part.tag: _text(part) for part in published}
    year = parts.get("Year") or parts.get("MedlineDate", "")
    return paper_date(year, parts.get("Month", ""), parts.get("Day", ""))
