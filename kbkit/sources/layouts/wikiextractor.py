"""WikiExtractor's articles: as JSON, or taken from its `<doc>` layout."""

import re

from kbkit.records import Document
from kbkit.sources.fields import Fields, as_label, known, simple_fields
from kbkit.sources.layouts import plain
from kbkit.sources.markup import unescaped
from kbkit.sources.pieces import ReadOptions

_LEFT_OVER = re.compile(
    r"</?(?:nowiki|br|ref|onlyinclude|includeonly|noinclude|templatestyles|section|poem)\b[^<>]*>"
    r"|__[A-Z]+__|\[\[|\]\]|^[!|] ?(?:\w+=[^|\n]*\|? ?|-.*|\})",
    re.MULTILINE,
)
_SECTION = re.compile(r"^Section::::(.*?)\.?$", re.MULTILINE)
# A heading is a short line with a full stop and no verb. Old versions drop headings altogether, and
# then only the first paragraph is sure to be introduction.
_HEADING = re.compile(
    r"\n(?:\n|Section::::|(?!(?:It|He|She|They) |.*\b(?:is|are|was|were|has|have|had)\b)"
    r"(?:\S+ ){0,7}\S+\.\n)"
)


def read(fields: Fields, options: ReadOptions) -> Document:
    if "curid=" not in str(fields.get("url")) and options.format != "wikiextractor":
        return plain.read(fields, options)
    title, text = unescaped(fields["title"]), unescaped(fields["text"])
    first, _, rest = text.lstrip().partition("\n")
    text = (rest if first.strip() == title else text).strip()
    if options.intro:
        text = _HEADING.split(text, 1)[0]
    meta = known(simple_fields(fields, "id", "title", "text"))
    if "::::" in text:
        text = _SECTION.sub(r"\n## \1\n", text).replace("BULLET::::", "")
    return Document(as_label(fields["id"], "id"), title, _LEFT_OVER.sub("", text).strip(), meta)
