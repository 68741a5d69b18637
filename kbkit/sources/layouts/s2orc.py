"""Semantic Scholar: S2ORC's metadata and parses, the datasets, and replies of its API."""

from collections.abc import Iterator
from typing import Any

from kbkit.sources.blocks import heading
from kbkit.sources.fields import Fields, as_label
from kbkit.sources.markup import plain_text
from kbkit.sources.papers import paper
from kbkit.sources.pieces import ReadOptions, Record


def read(fields: Fields, options: ReadOptions) -> Record:
    # The releases differ in letter case and underscores more than in substance.
    get = {name.replace("_", "").lower(): value for name, value in fields.items()}.get
    external = get("externalids") or (get("openaccessinfo") or {}).get("externalids") or {}
    journal = get("journal")
    meta = {
        "date": get("publicationdate"),
        "year": get("year"),
        "doi": get("doi") or external.get("DOI") or external.get("doi"),
        "type": get("publicationtypes"),
        "source": (journal.get("name") if isinstance(journal, dict) else journal)
        or get("venue")
        or get("journalname"),
        "url": get("s2url") or get("url"),
        "fields": get("magfieldofstudy") or get("fieldsofstudy"),
    }
    parts = [get("abstract") or get("paperabstract"), get("bodytext")]
    if isinstance(content := get("content") or get("body"), dict):
        parts.append(content.get("text"))
    text = "\n\n".join(filter(None, map(_paragraphs, parts)))
    id_ = as_label(get("paperid") or get("corpusid") or get("id"), "id")
    return paper(id_, plain_text(get("title") or ""), text, meta, options)


def _paragraphs(value: Any) -> str:
    if isinstance(value, list):
        return "\n\n".join(filter(None, _under_sections(value)))
    return "\n\n".join(filter(None, map(plain_text, (value or "").split("\n\n"))))


def _under_sections(parts: list[Any]) -> Iterator[str]:
    """Each paragraph of a parse names the section that it lies in."""
    current = ""
    for part in parts:
        section = "" if isinstance(part, str) else part.get("section") or ""
        if section != current and section.lower() != "abstract":
            yield heading(2, current := section)
        yield part if isinstance(part, str) else part["text"]
