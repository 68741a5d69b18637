"""Documents out of a knowledge base, in forms that `build` reads back."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import batched, repeat
from pathlib import Path
from typing import IO, Any

import msgspec
from msgspec import Struct

from kbkit.bases.opening import KnowledgeBase
from kbkit.progress import stage
from kbkit.records import Document, Meta


class Exported(Struct, frozen=True):
    """A line of `export`. In a union, `meta.kb` names the member that the document is from."""

    id: str
    title: str
    text: str
    meta: Meta


def exported(base: KnowledgeBase) -> Iterator[Exported]:
    united = base.members[0] is not base
    # All are opened first, so that a member that cannot be listed is refused before any output.
    members = [(member.name, _with_origins(member)) for member in base.members]
    with stage("Exporting", len(base)) as advance:
        for name, documents in members:
            for batch in batched(documents, 1000, strict=False):
                for merged_from, each in batch:
                    origin = merged_from or (united and name)
                    meta = {"kb": origin, **each.meta} if origin else each.meta
                    yield Exported(each.id, each.title, each.text, meta)
                advance(len(batch))


def _with_origins(member: KnowledgeBase) -> Iterator[tuple[str | None, Document]]:
    for _, snapshot in member.snapshots:
        if snapshot.manifest.origins:
            return ((snapshot.origin(position), each) for position, each in snapshot.visible())
    return zip(repeat(None), member)


def write_lines(items: Iterable[object], file: IO[Any]) -> None:
    encoder = msgspec.json.Encoder()
    for batch in batched(items, 256, strict=False):
        file.write(encoder.encode_lines(batch))


def write_parquet(documents: Iterable[Exported], path: Path) -> None:
    """`meta` is a JSON column, since documents need not agree on their fields."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    text = pa.large_string()
    schema = pa.schema({"id": text, "title": text, "text": text, "meta": pa.json_(text)})
    with (
        pq.ParquetWriter(path, schema, compression="zstd", use_dictionary=False) as writer,
        ThreadPoolExecutor(1) as thread,  # One batch is compressed while the next is read.
    ):
        written = thread.submit(int)
        for batch in batched(documents, 10_000, strict=False):
            rows = [(d.id, d.title, d.text, msgspec.json.encode(d.meta).decode()) for d in batch]
            table = pa.table(list(map(list, zip(*rows, strict=True))), schema=schema)
            written.result()
            written = thread.submit(writer.write_table, table)
        written.result()


def write_lucene(documents: Iterable[Exported], folder: Path) -> None:
    from kbkit.retrieval.lucene.writing import write_index

    plain = (Document(d.id, d.title, d.text, d.meta) for d in documents)
    write_index(batched(plain, 4096, strict=False), folder)
