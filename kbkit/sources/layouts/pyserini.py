"""Pyserini's collections, whose `contents` may start with a title."""

import re

from kbkit.records import Document
from kbkit.sources.fields import Fields
from kbkit.sources.layouts import plain
from kbkit.sources.pieces import ReadOptions

# An unquoted first line could as well be the text's own, and is left there.
_TITLED = re.compile(r'"([^\n]{1,300})"\n(?=.)|([^\t\n]{1,300})\t(?=[^\t]+$)')


def read(fields: Fields, options: ReadOptions) -> Document:
    document = plain.read(fields, options)
    if document.title or not (titled := _TITLED.match(document.text)):
        return document
    title = titled[2] or titled[1].replace('""', '"')
    return Document(document.id, title, document.text[titled.end() :], document.meta)
