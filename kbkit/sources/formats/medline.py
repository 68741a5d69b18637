"""MEDLINE's tagged text, which PubMed saves as `.nbib` and as its "PubMed" format."""

import re
from collections import defaultdict
from collections.abc import Iterator

from kbkit.files.inputs import SourceFile
from kbkit.sources.cutting import as_text, cut_pieces
from kbkit.sources.markup import squeezed
from kbkit.sources.papers import paper_date, pubmed_record
from kbkit.sources.pieces import MalformedError, Piece, ReadOptions, Record, Rejected

# Files that were joined may lack the blank line between their records.
_GAP = re.compile(rb"\n(?:[ \t]*+\n(?=[A-Z])|(?:\xef\xbb\xbf)?(?=PMID-))")
_TAG = re.compile(r"\n([A-Z][A-Z0-9]{1,3})[ \xa0]{0,2}[-–](?=\s|$)")
# A structured abstract comes as one paragraph.
_LABEL = re.compile(r" (?<=[.?!)] )(?=[A-Z]{3}[A-Z ,/&()-]{0,60}: )")


def split(file: SourceFile, options: ReadOptions) -> Iterator[Piece]:
    return cut_pieces("medline", file, options, [b"\n\n", b"\n\r\n", b"\r\r"])


def parse(piece: Piece, options: ReadOptions) -> Iterator[Record]:
    data = piece.payload.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    start, line = 0, piece.line
    for end in [*(gap.end() for gap in _GAP.finditer(data)), len(data)]:
        try:
            if text := as_text(data[start:end]).strip("\ufeff \t\n\x1a"):
                yield _citation(text, options)
        except MalformedError as error:
            yield Rejected(piece.source, line, str(error))
        line, start = line + data.count(b"\n", start, end), end


def _citation(text: str, options: ReadOptions) -> Record:
    before, *rest = _TAG.split(f"\n{text}")
    if before:
        raise MalformedError("the record does not start with a tag, such as 'PMID- '")
    tags = defaultdict[str, list[str]](list)
    for tag, value in zip(rest[::2], rest[1::2], strict=True):
        tags[tag].append(value)

    def first(*names: str) -> str:
        return next((squeezed(tags[name][0]) for name in names if tags[name]), "")

    title, types = first("TI", "TT", "BTI"), [squeezed(kind) for kind in tags["PT"]]
    if not (first("PMID") or title):
        raise MalformedError("the record has neither a PMID nor a title")
    ids = map(squeezed, tags["LID"] + tags["AID"])
    meta = {
        "date": paper_date(*first("DP").split()[:3]),
        "doi": next((one.removesuffix(" [doi]") for one in ids if one.endswith(" [doi]")), ""),
        "type": types,
        "source": first("JT", "TA", "BTI"),
        "language": first("LA"),
    }
    is_english = first("OABL") in ("", "eng")  # The others are translations.
    abstract = _LABEL.sub("\n\n", first("AB", "OAB") if is_english else first("AB"))
    retracted = "Retracted Publication" in types or bool(tags["RIN"])
    return pubmed_record(first("PMID"), title, abstract, meta, options, retracted=retracted)
