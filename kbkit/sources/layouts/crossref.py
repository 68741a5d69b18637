"""Crossref works, from its API or its public data file. Abstracts are JATS."""

from typing import Any

from kbkit.sources.fields import Fields
from kbkit.sources.layouts import plain
from kbkit.sources.markup import plain_text, squeezed
from kbkit.sources.papers import paper
from kbkit.sources.pieces import ReadOptions, Record

_RETRACTIONS = ("retraction", "withdrawal", "removal")


def read(fields: Fields, options: ReadOptions) -> Record:
    if "DOI" not in fields or isinstance(fields.get("issued"), str):  # A table of someone's own.
        return plain.read(fields, options)
    doi = fields["DOI"]
    # `update-to` is on the notice, and names the paper. Some publishers put it on the paper too.
    updates = [*(fields.get("updated-by") or ())]
    updates += (u for u in fields.get("update-to") or () if u.get("DOI", "").lower() == doi.lower())
    dates = (_date(fields.get(name)) for name in ("issued", "published", "posted", "created"))
    meta = {
        "date": next(filter(None, dates), None),
        "doi": doi,
        "type": fields.get("type"),
        "source": _first(fields.get("container-title")),
        "url": fields.get("URL"),
        "publisher": fields.get("publisher"),
        "language": fields.get("language"),
    }
    title = ": ".join(filter(None, (_first(fields.get(name)) for name in ("title", "subtitle"))))
    retracted = any(update.get("type") in _RETRACTIONS for update in updates)
    abstract = plain_text(fields.get("abstract") or "")
    return paper(doi, title, abstract, meta, options, retracted=retracted)


def _first(values: list[str] | str | None) -> str:
    return squeezed(plain_text(values if isinstance(values, str) else (values or [""])[0]))


def _date(stamp: Any) -> str:
    parts = (stamp.get("date-parts") or [[]])[0] if isinstance(stamp, dict) else []
    return "-".join(f"{int(part):02}" for part in parts if part)
