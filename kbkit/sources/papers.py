"""What the readers of scholarly abstracts share."""

import re
from collections.abc import Mapping

from kbkit.records import Document
from kbkit.sources.fields import known
from kbkit.sources.pieces import Deletion, Filtered, ReadOptions, Record, Replacement
from kbkit.sources.tex import plain_tex

RETRACTED = "retracted"

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_YEAR = re.compile(r"[12][0-9]{3}")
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


def pubmed_record(
    pmid: str,
    title: str,
    abstract: str,
    meta: Mapping[str, object],
    options: ReadOptions,
    *,
    retracted: bool,
) -> Record:
    """A citation, which takes the place of any earlier one with its PMID."""
    url = pmid and f"https://pubmed.ncbi.nlm.nih.gov/{pmid}/"
    read = paper(pmid, title, abstract, {**meta, "url": url}, options, retracted=retracted)
    if not pmid:
        return read
    # The paper may be stored already, from before it was retracted.
    return Deletion(pmid, read.reason) if isinstance(read, Filtered) else Replacement(read)


def paper_date(year: str = "", month: str = "", day: str = "") -> str:
    """As much of the date as is given. `year` may be free text, such as `1998 Dec-1999 Jan`."""
    found, month = _YEAR.search(year), month.lower()[:3]
    month = str(_MONTHS.index(month) + 1) if month in _MONTHS else month
    if not found or not month.isdecimal():
        return found[0] if found else ""
    return f"{found[0]}-{month:0>2}" + (f"-{day:0>2}" if day.isdecimal() else "")
