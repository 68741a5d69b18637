"""Wikimedia Enterprise's snapshots, with whole articles or with structured contents."""

import re
from collections.abc import Iterator, Mapping
from itertools import chain

from kbkit.records import Document
from kbkit.sources.blocks import Cell, item, joined, paragraph, properties, table
from kbkit.sources.fields import Fields, as_label, as_object, known
from kbkit.sources.markup import plain_text
from kbkit.sources.pieces import WIKIMEDIA, Deletion, Filtered, ReadOptions, Record
from kbkit.sources.wikitext import plain_wikitext
from kbkit.sources.wikitext.infoboxes import CAPTION
from kbkit.sources.wikitext.sections import Section, under_headings

_HEADING = re.compile(r"<h2[\s>]")


def read(fields: Fields, options: ReadOptions) -> Record:
    # Parquet and CSV copies hold the nested fields as JSON text.
    def nested(name: str) -> Fields:
        return as_object(fields.get(name)) or {}

    id_ = as_label(fields["identifier"], "id")
    if nested("event").get("type") == "delete":
        return Deletion(id_, catalogue=WIKIMEDIA)
    if nested("namespace").get("identifier", 0) != 0:
        return Filtered("not an article")
    body = nested("article_body")
    if source := body.get("wikitext"):
        text = plain_wikitext(source, intro=options.intro)
    elif page := body.get("html"):
        text = plain_text(_HEADING.split(page, 1)[0] if options.intro else page)
    else:
        text = joined(_structured(fields, options.intro))
    meta = {
        "date": fields.get("date_modified"),
        "url": fields.get("url"),
        "language": nested("in_language").get("identifier"),
        "wikidata": nested("main_entity").get("identifier"),
    }
    return Document(id_, fields["name"], text or fields.get("abstract") or "", known(meta))


def _listed(fields: Fields, *names: str) -> list[Fields]:
    return next(filter(None, (as_object(fields.get(name)) for name in names)), [])


def _structured(fields: Fields, intro: bool) -> Iterator[str]:
    sections = _listed(fields, "sections", "article_sections")
    tables = {one.get("identifier"): one for one in _listed(fields, "tables")}
    if sections and sections[0].get("name") in ("Abstract", "", None):
        yield from _blocks(sections[0], tables)
        sections = sections[1:]
    else:
        yield fields.get("abstract") or ""
    for box in _listed(fields, "infoboxes", "infobox"):
        yield properties(_pairs(box), CAPTION)
    if not intro:
        yield from under_headings(chain.from_iterable(_sections(s, 2, tables) for s in sections))


def _sections(part: Fields, level: int, tables: Mapping[object, Fields]) -> Iterator[Section]:
    yield level, part.get("name") or "", _blocks(part, tables)
    for inner in _listed(part, "has_parts"):
        if inner.get("type") == "section":
            yield from _sections(inner, level + 1, tables)


def _blocks(part: Fields, tables: Mapping[object, Fields], depth: int = 0) -> Iterator[str]:
    for inner in _listed(part, "has_parts"):
        kind, value = inner.get("type"), inner.get("value") or ""
        if kind == "section":
            continue
        yield item(value, depth) if kind == "list_item" else paragraph(value)
        yield from (item(each, depth) for each in inner.get("values") or ())
        for reference in _listed(inner, "table_references"):
            yield _table(tables.get(reference.get("identifier"), {}))
        yield from _blocks(inner, tables, depth + (kind == "list_item"))


def _table(given: Fields) -> str:
    return table(
        [Cell(cell.get("value") or "", is_header=name == "headers") for cell in row]
        for name in ("headers", "rows")
        for row in given.get(name) or ()
    )


def _pairs(part: Fields) -> Iterator[tuple[str, str]]:
    for inner in _listed(part, "has_parts"):
        if inner.get("type") in ("field", "list"):
            items = (each.get("value") for each in _listed(inner, "has_parts"))
            values = filter(None, [inner.get("value"), *(inner.get("values") or ()), *items])
            yield inner.get("name") or part.get("name") or "", "; ".join(values)
        else:
            yield from _pairs(inner)
