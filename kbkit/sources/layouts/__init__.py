"""Records with fields to documents. A layout is the set of fields that one publisher uses.

A layout is recognised record by record, and is the same in JSON Lines, JSON, a table or Parquet.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from importlib import import_module

from kbkit.records import Document, Meta
from kbkit.sources.claim_reviews import may_hold_reviews
from kbkit.sources.fields import Fields, field_key
from kbkit.sources.layouts.plain import has_text, plain_reader
from kbkit.sources.layouts.triples import exported_edge, is_edge
from kbkit.sources.pieces import (
    NESTING_LEVELS,
    TOO_DEEP,
    MalformedError,
    ReadOptions,
    Record,
    Rejected,
)

type Located = tuple[int, Fields] | Rejected
"""A record with the number of its line."""
type Reader = Callable[[Fields], Record | list[Record]]

# Each name is a module here with `read(fields, options)`. A record has the layout if it has all
# the fields of one of its signatures and, where that ends in a full stop, no others.
SIGNATURES: dict[str, list[str]] = {
    "claimreview": [],  # Known by `may_hold_reviews`.
    "fever": ["id text lines"],
    "cirrus": [
        "namespace title text sourcetext",
        "namespace title text openingtext",
        "namespace title text pageid",
        "index.",
    ],
    "enterprise": ["identifier name articlebody", "identifier name ispartof"],
    "wikiextractor": ["id url title text.", "id revid url title text."],
    "arxiv": ["id abstract categories versions", "id abstract categories submitter"],
    "openalex": ["id abstractinvertedindex", "id displayname publicationyear isretracted"],
    "crossref": ["doi member", "doi issued", "doi containertitle", "doi indexed", "doi updatedby"],
    "s2orc": [
        "paperid s2url",
        "paperid bodytext",
        "paperid externalids",
        "paperid publicationtypes",
        "corpusid externalids",
        "corpusid openaccessinfo",
        "paperabstract s2url",
    ],
    "scopus": ["eid title abstract", "title abstract sourcetitle documenttype"],
    "nyt": ["weburl headline pubdate", "weburl headlinemain pubdate", "leadparagraph pubdate"],
    "pyserini": ["id contents"],
    "triples": [
        "head relation tail",
        "subject predicate object",
        "subject relation object",
        "source relation target",
    ],
}


def documents(rows: Iterable[Located], source: str, options: ReadOptions) -> Iterator[Record]:
    names: tuple[str, ...] | None = None
    for row in rows:
        if isinstance(row, Rejected):
            yield row
            continue
        line, fields = row
        try:
            if (these := tuple(fields)) != names:
                read, names = _reader(these, options), these
            record = read(fields)
            if type(record) is Document and record.meta:
                check_nesting(record.meta)
                if "meta" in fields and is_edge(record.meta):
                    record = exported_edge(record.meta)
        except MalformedError as error:
            record = Rejected(source, line, str(error))
        except RecursionError:
            record = Rejected(source, line, TOO_DEEP)
        if isinstance(record, list):
            yield from record
        else:
            yield record


def check_nesting(meta: Meta) -> None:
    level = [value for value in meta.values() if type(value) in (dict, list)]
    for _ in range(NESTING_LEVELS):
        if not level:
            return
        level = [
            inner
            for outer in level
            for inner in (outer.values() if type(outer) is dict else outer)
            if type(inner) in (dict, list)
        ]
    raise MalformedError(TOO_DEEP)


@lru_cache(maxsize=1024)
def _reader(names: tuple[str, ...], options: ReadOptions) -> Reader:
    layout = options.format if options.format in SIGNATURES else layout_of(names, options)
    if layout == "triples" and "meta" in names and "text" in names:  # A graph's export.
        layout = None
    if layout is None:
        return plain_reader(names, options)
    return partial(_read_as, layout, import_module(f"{__name__}.{layout}").read, options)


def is_readable(names: Sequence[str], options: ReadOptions) -> bool:
    """Whether a table with these columns holds documents or edges."""
    return bool(
        options.format in SIGNATURES or layout_of(tuple(names), options) or has_text(names, options)
    )


def layout_of(names: tuple[str, ...], options: ReadOptions) -> str | None:
    if options.id_field or options.title_field or options.text_field or options.format == "plain":
        return None
    if may_hold_reviews(names):
        return "claimreview"
    keys = set(map(field_key, names))
    for layout, signatures in SIGNATURES.items():
        for signature in signatures:
            needed = set(signature.removesuffix(".").split())
            # A `text` that the publisher's records lack was put there by the user, to be read.
            if keys == needed or (
                keys > needed and signature[-1] != "." and "text" not in keys - needed
            ):
                return layout
    return None


def _read_as(
    layout: str,
    read: Callable[[Fields, ReadOptions], Record | list[Record]],
    options: ReadOptions,
    fields: Fields,
) -> Record | list[Record]:
    try:
        record = read(fields, options)
        if isinstance(record, Document) and {
            type(record.id),
            type(record.title),
            type(record.text),
        } != {str}:
            raise TypeError("its id, title or text is not text")
    except MalformedError:
        raise
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        cause = f"it has no field {error}" if isinstance(error, KeyError) else error
        raise MalformedError(
            f"not a sound {layout} record: {cause}. --format plain takes the fields as they are"
        ) from error
    return record
