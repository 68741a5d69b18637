"""What the readers of scholarly abstracts share."""

import re
from collections.abc import Mapping

from kbkit.records import Document
from kbkit.sources.fields import known
from kbkit.sources.pieces import Filtered, ReadOptions
from kbkit.sources.tex import plain_tex

RETRACTED = "retracted"

# Publishers mark a retracted paper by rewriting its title. "Retraction of ..." is only a notice.
_RETRACTED_TITLE = re.compile(
    r"\s*(?:\[(?i:retracted)(?i: article)?\]|(?i:retracted|withdrawn)(?i: article| chapter)?\s*:"
    r"|RETRACTED\b)"
)


def paper(
    id: str,
    title: str,
    abstract: str,
    meta: Mapping[str, object],
    options: ReadOptions,
    *,
    retracted: bool = False,
) -> Document | Filtered:
    """A paper as a document, with its DOI bare and its year taken from its date if need be."""
    retracted = retracted or bool(_RETRACTED_TITLE.match(title))
    if retracted and not options.keep_retracted:
        return Filtered(RETRACTED)
    kept = known(meta)
    if doi := kept.get("doi"):
        kept["doi"] = doi.removeprefix("https://doi.org/")
    year = str(kept.get("year") or kept.get("date", ""))[:4]
    if year.isdecimal():
        kept["year"] = int(year)
        kept.setdefault("date", year)
    if retracted:
        kept[RETRACTED] = True
    title, abstract = (plain_tex(text) if "\\" in text else text for text in (title, abstract))
    return Document(id, title, abstract, kept)
