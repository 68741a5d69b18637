"""Documents into a new Lucene index, as `pyserini.index.lucene --storeRaw` would put them."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from kbkit.errors import KbkitError, StoreError
from kbkit.execution.pool import usable_cores
from kbkit.files.atomic import is_vacant, replacing
from kbkit.files.outputs import check_folder
from kbkit.records import Document
from kbkit.retrieval.lucene import anserini, java


def write_index(batches: Iterable[Sequence[Document]], folder: Path) -> None:
    """The folder appears only once the index is whole."""
    if not is_vacant(folder):
        raise StoreError(f"{folder} exists, and will not be replaced. Name a new or empty folder")
    if not folder.absolute().parent.is_dir():
        raise StoreError(f"cannot write {folder}: there is no folder {folder.parent}")
    check_folder(folder)
    doing = f"write the Lucene index {folder}"
    with replacing(folder) as made:
        scratch = str(made)
        try:
            java.call(doing, anserini.start_index, scratch, usable_cores())
            for batch in batches:
                records = list(map(_record, batch))
                if java.call(doing, anserini.add_records, scratch, records) != len(batch):
                    raise StoreError(
                        f"cannot {doing}: the disk is full, or Lucene refused a document between "
                        f"{batch[0].id[:100]!r} and {batch[-1].id[:100]!r}"
                    )
        except BaseException:
            with suppress(KbkitError):
                java.call(doing, anserini.finish_index, scratch)
            raise
        java.call(doing, anserini.finish_index, scratch)


def _record(document: Document) -> str:
    contents = f"{document.title}\n{document.text}" if document.title else document.text
    fields = {"id": document.id, "title": document.title, "contents": contents}
    return msgspec.json.encode({**fields, "meta": document.meta}).decode()
