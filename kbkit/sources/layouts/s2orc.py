"""Semantic Scholar: S2ORC's metadata and parses, the datasets, and replies of its API."""

from typing import Any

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
        return "\n\n".join(part if isinstance(part, str) else part["text"] for part in value)
    return "\n\n".join(filter(None, map(plain_text, (value or "").split("\n\n"))))
