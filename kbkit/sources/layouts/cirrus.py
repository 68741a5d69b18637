"""Wikipedia's CirrusSearch dumps, in which MediaWiki itself has rendered the text."""

from kbkit.records import Document
from kbkit.sources.fields import Fields, known, missing_field
from kbkit.sources.pieces import Filtered, MalformedError, ReadOptions, Record
from kbkit.sources.wikitext import plain_wikitext


def read(fields: Fields, options: ReadOptions) -> Record | list[Record]:
    if "index" in fields and len(fields) == 1:
        if not isinstance(fields["index"], dict):
            raise MalformedError(missing_field("text", None, ["index"]))
        return []  # An order to Elasticsearch, before each page.
    if int(fields["namespace"]) != 0:
        return Filtered("not an article")
    text = fields["text"] or ""
    if options.intro:  # A page without headings has no `opening_text`.
        source = fields.get("source_text") or ""
        rendered = plain_wikitext(source, intro=True) if "\n==" in source else text
        text = fields.get("opening_text") or rendered
    meta = {"date": fields.get("timestamp"), "wikidata": fields.get("wikibase_item")}
    id_ = str(fields.get("page_id") or fields["title"])
    return Document(id_, fields["title"], text, known(meta))
