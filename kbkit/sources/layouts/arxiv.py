"""arXiv's metadata snapshot."""

import re

from kbkit.sources.fields import Fields, as_label, iso_day, simple_fields
from kbkit.sources.markup import squeezed
from kbkit.sources.papers import paper
from kbkit.sources.pieces import ReadOptions, Record
from kbkit.sources.tex import plain_tex

# arXiv has no field for it: the authors say so in the comments, or in place of the abstract.
_WITHDRAWN = re.compile(
    r"(?:\A\W*|\b(?:this|the) (?:paper|article|submission|manuscript|preprint|work) "
    r"(?:has been|is|was) )(?:withdrawn|retracted)\b",
    re.IGNORECASE,
)


def read(fields: Fields, options: ReadOptions) -> Record:
    id_ = as_label(fields["id"], "id")
    title, abstract = (
        squeezed(plain_tex(fields.get(name) or "")) for name in ("title", "abstract")
    )
    first = (fields.get("versions") or [None])[0]
    meta = simple_fields(fields, "id", "title", "abstract") | {
        "date": iso_day(first["created"]) if isinstance(first, dict) else fields.get("update_date"),
        "type": "preprint",
        "source": "arXiv",
        "url": f"https://arxiv.org/abs/{id_}",
    }
    withdrawn = _WITHDRAWN.search(squeezed(fields.get("comments") or "")) or _WITHDRAWN.match(
        abstract
    )
    return paper(id_, title, abstract, meta, options, retracted=bool(withdrawn))
