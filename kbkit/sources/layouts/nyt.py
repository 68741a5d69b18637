"""The New York Times's Article Search and Archive APIs, which give the opening of each article."""

from kbkit.records import Document
from kbkit.sources.fields import Fields, known, simple_fields
from kbkit.sources.markup import plain_text
from kbkit.sources.pieces import ReadOptions

_TEXTS = ("abstract", "lead_paragraph", "snippet")


def read(fields: Fields, options: ReadOptions) -> Document:
    parts = list(dict.fromkeys(plain_text(fields.get(name) or "") for name in _TEXTS))
    whole = [part for part in parts if part and not any(_repeats(part, other) for other in parts)]
    headline, byline = fields["headline"], fields.get("byline")
    meta = simple_fields(fields, *_TEXTS, "_id", "web_url", "pub_date", "headline") | {
        "date": (fields["pub_date"] or "")[:10],
        "url": fields["web_url"],
        "source": fields.get("source") or "The New York Times",
        "byline": byline.get("original") if isinstance(byline, dict) else byline,
    }
    title = plain_text((headline.get("main") if isinstance(headline, dict) else headline) or "")
    return Document(fields.get("_id") or fields["web_url"], title, "\n\n".join(whole), known(meta))


def _repeats(part: str, other: str) -> bool:
    """Whether `other` says all of `part`, which may be a snippet that was cut short."""
    stem, other_stem = (text.removesuffix("...").rstrip() for text in (part, other))
    return part != other and stem in other and (len(other_stem) > len(stem) or other == stem)
