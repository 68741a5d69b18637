"""Scopus's CSV export."""

import re

from kbkit.sources.fields import Fields, field_key
from kbkit.sources.markup import plain_text
from kbkit.sources.papers import paper
from kbkit.sources.pieces import ReadOptions, Record

_RENAMED = {"year": "year", "doi": "doi", "documenttype": "type", "sourcetitle": "source"}
_RENAMED |= {"link": "url", "source": "database", "eid": "eid", "title": "title"}
_RENAMED |= {"abstract": "abstract"}
_COPYRIGHT = re.compile(r"(?<=[.?!)]) (?:Copyright )?© ?[^©]{0,160}$")


def read(fields: Fields, options: ReadOptions) -> Record:
    meta = {_RENAMED.get(field_key(name), name): value for name, value in fields.items()}
    abstract = plain_text(meta.pop("abstract") or "").removeprefix("[No abstract available]")
    id_, title = meta.pop("eid", "") or meta.get("doi") or "", plain_text(meta.pop("title") or "")
    retracted = str(meta.get("type")).strip().lower() == "retracted"
    if notice := _COPYRIGHT.search(abstract, max(0, len(abstract) - 200)):
        abstract = abstract[: notice.start()]
    return paper(id_, title, abstract, meta, options, retracted=retracted)
