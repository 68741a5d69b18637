"""OpenAlex works, whose abstracts come as an index from each word to its positions."""

from kbkit.sources.fields import Fields, as_object
from kbkit.sources.markup import plain_text
from kbkit.sources.papers import paper
from kbkit.sources.pieces import ReadOptions, Record


def read(fields: Fields, options: ReadOptions) -> Record:
    index = as_object(fields.get("abstract_inverted_index")) or {}
    words = sorted((at, word) for word, positions in index.items() for at in positions or ())
    abstract = " ".join(word for _, word in words) or fields.get("abstract") or ""
    location = as_object(fields.get("primary_location")) or {}
    meta = {
        "date": fields.get("publication_date"),
        "year": fields.get("publication_year"),
        "doi": fields.get("doi"),
        "type": fields.get("type"),
        "source": (location.get("source") or {}).get("display_name"),
        "url": location.get("landing_page_url"),
        "language": fields.get("language"),
        "cited_by_count": fields.get("cited_by_count"),
    }
    return paper(
        fields["id"].removeprefix("https://openalex.org/"),
        plain_text(fields.get("title") or fields.get("display_name") or ""),
        plain_text(abstract),
        meta,
        options,
        retracted=str(fields.get("is_retracted")).lower() == "true",
    )
