"""Documents out of a knowledge base, in forms that `build` reads back."""

import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, Any, TypeVar

import msgspec
from msgspec import Struct

from kbkit.bases.opening import KnowledgeBase
from kbkit.errors import StoreError
from kbkit.progress import stage
from kbkit.records import Meta

Item = TypeVar("Item")


class Exported(Struct, frozen=True):
    """A line of `export`. In a union, `meta.kb` names the member that the document is from."""

    id: str
    title: str
    text: str
    meta: Meta


def exported(base: KnowledgeBase) -> Iterator[Exported]:
    united = base.members[0] is not base
    with stage("Exporting", len(base)) as advance:
        for name, snapshot in base.snapshots:
            for batch in _batches(snapshot.visible(), 1000):
                for position, each in batch:
                    origin = snapshot.origin(position) or (united and name)
                    meta = {"kb": origin, **each.meta} if origin else each.meta
                    yield Exported(each.id, each.title, each.text, meta)
                advance(len(batch))


def _batches(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def write_lines(items: Iterable[object], file: IO[Any]) -> None:
    encoder = msgspec.json.Encoder()
    for batch in _batches(items, 256):
        file.write(encoder.encode_lines(batch))


def write_parquet(documents: Iterable[Exported], path: Path) -> None:
    """`meta` is a JSON column, since documents need not agree on their fields."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    text = pa.large_string()
    schema = pa.schema({"id": text, "title": text, "text": text, "meta": pa.json_(text)})
    with pq.ParquetWriter(path, schema, compression="zstd") as writer:
        for batch in _batches(documents, 10_000):
            rows = [(d.id, d.title, d.text, msgspec.json.encode(d.meta).decode()) for d in batch]
            writer.write_table(pa.table(list(map(list, zip(*rows, strict=True))), schema=schema))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path that becomes `path` on success, so that a failure loses no earlier file."""
    if path.exists() and not path.is_file():  # A device or a pipe is written as it is.
        yield path
        return
    if not path.parent.is_dir():
        raise StoreError(f"cannot write {path}: there is no folder {path.parent}")
    target = Path(os.path.realpath(path))
    scratch = target.with_name(f".{uuid.uuid4().hex[:8]}-{path.name}")
    try:
        yield scratch
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)
