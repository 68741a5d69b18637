"""Long documents cut into passages of a fixed number of words, as DPR cuts Wikipedia."""

import re

from kbkit.records import Document


def passages(document: Document, words: int) -> list[Document]:
    """Passage `n` has the id `ID#n`, its document's title and meta, and `ID` as meta `document`."""
    meta = {**document.meta, "document": document.id}
    texts = re.findall(rf"\S++(?:\s++\S++){{0,{words - 1}}}+", document.text)
    return [
        Document(f"{document.id}#{number}", document.title, text, meta)
        for number, text in enumerate(texts, 1)
    ]


def whole_id(passage_id: str) -> str:
    """The id of the document that a passage was cut from."""
    return passage_id.rpartition("#")[0]
