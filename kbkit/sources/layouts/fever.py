"""FEVER's wiki-pages: tokenised introductions, with brackets spelled as in the Penn Treebank."""

import re
import unicodedata

from kbkit.records import Document
from kbkit.sources.fields import Fields, as_label, simple_fields
from kbkit.sources.layouts import plain
from kbkit.sources.markup import squeezed
from kbkit.sources.pieces import ReadOptions

_SPELLED = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_SPELLED |= {"-COLON-": ":"}
_SPELLING = re.compile("|".join(_SPELLED))
_SENTENCE = re.compile(r"^[0-9]+\t([^\t\n]*)", re.MULTILINE)
_STRAY_LINK = re.compile(r"\n[^0-9\n]")


def read(fields: Fields, options: ReadOptions) -> Document:
    if "title" in fields or not _is_numbered(fields.get("lines")):  # Someone else's `lines`.
        return plain.read(fields, options)
    id_ = unicodedata.normalize("NFC", as_label(fields["id"], "id"))
    text, lines = fields["text"] or "", fields["lines"]
    # `lines` has a sentence and its links on each line. Where a link holds a line break, the
    # rest of it has leaked into `text`.
    if not text.strip() or _STRAY_LINK.search(lines):
        text = " ".join(_SENTENCE.findall(lines)) or text
    text = _restored(text).replace("``", '"').replace("''", '"')
    meta = simple_fields(fields, "id", "text", "lines")
    return Document(id_, _restored(id_.replace("_", " ")), squeezed(text), meta)


def _is_numbered(lines: object) -> bool:
    return isinstance(lines, str) and (not lines or bool(_SENTENCE.match(lines)))


def _restored(text: str) -> str:
    return _SPELLING.sub(lambda match: _SPELLED[match[0]], text)
