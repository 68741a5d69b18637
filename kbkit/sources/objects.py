"""Frames, datasets and other libraries' documents as plain records, known by their protocols."""

import os
import re
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any, Protocol

from kbkit.errors import InputError
from kbkit.records import Claim, Document, Hit
from kbkit.sources.fields import CLAIM_FIELDS, TEXT_FIELDS

_BATCH_ROWS = 1024
_FILE_NAME = re.compile(r"\.[A-Za-z]\w{1,7}\Z")
_UNNAMED_INDEX = re.compile(r"__index_level_\d+__")


class ArrowStream(Protocol):
    """A pandas or Polars frame, an Arrow table, or any other that speaks Arrow's protocol."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


def items_of(given: Any) -> Iterator[Any]:
    """The rows of a table, the values of a column or other iterable, or the one thing given."""
    kind = type(given)
    if isinstance(given, Mapping) and hasattr(kind, "with_format"):
        raise InputError(f"Choose one of the dataset's splits: {', '.join(map(str, given))}")
    single = (str, os.PathLike, Mapping, Claim, Document, Hit)
    if isinstance(given, single) or _is_langchain(given):
        return iter([as_record(given)])
    if hasattr(kind, "__arrow_c_stream__") and not _is_column(given):
        return _table_rows(given)
    if hasattr(kind, "collect") and not hasattr(kind, "__iter__"):
        raise InputError(f"A {kind.__name__} holds no rows yet. Call its collect() first")
    if hasattr(kind, "with_format"):  # A Hugging Face dataset, which may be set to give tensors.
        given = given.with_format(None)
    return map(as_record, given)


def documents_of(given: Any) -> Iterator[Any]:
    """As `items_of`. A column of strings holds texts, unless its first one names a file."""
    items = items_of(given)
    if not _is_column(given):
        return items
    opening = []
    for first in items:
        opening.append(first)
        if first:
            if not isinstance(first, str) or _FILE_NAME.search(first) or os.path.exists(first):  # noqa: PTH110
                return chain(opening, items)
            break
    return ({"text": text} for text in chain(opening, items))


def as_record(item: Any) -> Any:
    """An item as kbkit's own readers take it. Each library's missing value becomes None."""
    kind = type(item)
    if kind is dict or kind is str:
        return item
    if isinstance(item, Hit):
        return item.document
    if _is_langchain(item):
        return _langchain_record(item)
    if hasattr(kind, "as_py"):
        return item.as_py()
    is_missing = kind.__name__ in ("NAType", "NaTType") or (
        isinstance(item, float) and item != item
    )
    return None if is_missing else item


def _is_langchain(item: Any) -> bool:
    # A frame would answer for a column of this name.
    return not hasattr(type(item), "columns") and isinstance(getattr(item, "page_content", 0), str)


def _langchain_record(document: Any) -> dict[str, Any]:
    own = {"id": id_} if (id_ := getattr(document, "id", None)) else {}
    own["text"] = document.page_content
    metadata = dict(getattr(document, "metadata", None) or {})
    clashing = {name: metadata.pop(name) for name in own if name in metadata}
    return own | metadata | {f"metadata_{name}": value for name, value in clashing.items()}


def _is_column(given: Any) -> bool:
    """A pandas or Polars series, an Arrow array, or a column of a Hugging Face dataset."""
    kind = type(given)
    if hasattr(kind, "features") or "features" in getattr(given, "__dict__", ()):
        return not hasattr(kind, "column_names")
    is_arrow = hasattr(kind, "__arrow_c_stream__") or hasattr(kind, "__arrow_c_array__")
    return is_arrow and (hasattr(kind, "dtype") or hasattr(kind, "type"))


def _table_rows(table: Any) -> Iterator[dict[str, Any]]:
    import pyarrow as pa

    from kbkit.sources.formats.parquet import recast

    is_pandas = hasattr(type(table), "reset_index")
    if is_pandas and (named := [one for one in table.index.names if one and one not in table]):
        table = table.reset_index(named)  # Arrow drops an index that counts up, even named `id`.
    try:
        batches = pa.RecordBatchReader.from_stream(table)
    except (pa.ArrowException, ValueError, OverflowError) as error:
        # Arrow has no type for a pandas column that mixes kinds of value.
        if not is_pandas or table.columns.has_duplicates:
            raise InputError(f"The {type(table).__name__} cannot be read: {error}") from error
        for row in table.to_dict("records"):
            yield {name: as_record(value) for name, value in row.items()}
        return
    texts = TEXT_FIELDS + CLAIM_FIELDS
    wanted = [at for at, name in enumerate(batches.schema.names) if not _UNNAMED_INDEX.match(name)]
    for batch in batches:
        for start in range(0, len(batch), _BATCH_ROWS):
            rows = recast(batch.slice(start, _BATCH_ROWS).select(wanted), "the table given", texts)
            yield from rows.to_pylist(maps_as_pydicts="lossy")
