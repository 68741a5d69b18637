"""The columns that `where` and `before` filter on, drawn from documents' meta."""

from collections.abc import Iterator

import numpy as np

from kbkit.records import Meta
from kbkit.store.arrays import Array, as_array
from kbkit.text.dates import date_of
from kbkit.text.keys import keys_of

UNDATED = (0, np.iinfo(np.int32).max)

_MOST_FIELD_NAMES = 1000


def facet(field: str, value: object) -> str:
    """One spelling for a field and value, whatever their case, and for 2016, 2016.0 and "2016"."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return f"{field.strip()}\0{str(value).strip()}".casefold()


def _values(meta: Meta, prefix: str = "") -> Iterator[tuple[str, object]]:
    """Each field's value, a list's items one by one, and nested fields as `outer.inner`."""
    for field, value in meta.items():
        for item in value if isinstance(value, list) else (value,):
            if isinstance(item, dict):
                yield from _values(item, f"{prefix}{field}.")
            elif item is not None:
                yield f"{prefix}{field}", item


class FacetWriter:
    def __init__(self) -> None:
        self._keys: list[Array] = []
        self._rows: list[Array] = []
        self._days: list[Array] = []
        self._fields: set[str] = set()
        self._count = 0

    def add(self, metas: list[Meta]) -> None:
        days = np.tile(np.array(UNDATED, np.int32), (len(metas), 1))
        facets, rows = [], []
        for row, meta in enumerate(metas):
            if meta:
                if dated := date_of(meta):
                    days[row] = dated.first.toordinal(), dated.last.toordinal()
                for field, value in _values(meta):
                    self._fields.add(field)
                    facets.append(facet(field, value))
                    rows.append(row)
        self._keys.append(keys_of(facets))
        self._rows.append(np.array(rows, np.uint32) + np.uint32(self._count))
        self._days.append(days)
        self._count += len(metas)

    def finish(self) -> dict[str, Array]:
        keys, days = np.concatenate(self._keys), np.concatenate(self._days)
        order = keys.argsort(kind="stable")
        return {
            "facet_keys": keys[order],
            "facet_rows": np.concatenate(self._rows)[order],
            "facet_fields": as_array(sorted(self._fields)[:_MOST_FIELD_NAMES]),
            # The first and the last day that each document's date can mean.
            "days": days.T if days[:, 0].any() else days[:0].T,
        }
