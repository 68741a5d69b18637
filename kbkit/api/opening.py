"""Looking at a knowledge base: `open`, `info`, `check`, `search` and `ledger`."""

import os
from collections.abc import Iterator
from datetime import date
from pathlib import Path

from kbkit.bases.checking import check_base
from kbkit.bases.opening import KnowledgeBase, open_base
from kbkit.bases.summary import Info
from kbkit.duplicates.listing import Duplicate, list_duplicates
from kbkit.records import Hit
from kbkit.retrieval.bm25 import Weighting
from kbkit.retrieval.protocol import Method, Where

StrPath = str | os.PathLike[str]
Base = StrPath | KnowledgeBase
"""A knowledge base's or a Lucene index's folder, `pyserini:NAME`, or one that is already open."""


def open(kb: Base) -> KnowledgeBase:
    """Open a knowledge base. It keeps its state through later writes, until `refresh()`."""
    return kb if isinstance(kb, KnowledgeBase) else open_base(kb)


def folder_of(kb: Base) -> Path:
    return kb.path if isinstance(kb, KnowledgeBase) else Path(kb)


def info(kb: Base) -> Info:
    """Counts, sizes and sources, and an account of every record that was read."""
    return open(kb).info()


def check(kb: Base) -> Info:
    """Verify checksums and structure. Raises `DamagedError`, which names each damaged shard."""
    return check_base(folder_of(kb)).info()


def search(
    kb: Base,
    query: str,
    k: int = 10,
    *,
    where: Where | None = None,
    before: date | str | None = None,
    retriever: Method | None = None,
    weighting: Weighting | None = None,
) -> list[Hit]:
    """The `k` best documents for one query. For many, use `open(kb).search_many`."""
    return open(kb).search(
        query, k, where=where, before=before, retriever=retriever, weighting=weighting
    )


def ledger(kb: Base) -> Iterator[Duplicate]:
    """Each hidden duplicate with what it matched, and each near-duplicate that disagrees."""
    snapshots = open(kb).snapshots
    return (found for name, snapshot in snapshots for found in list_duplicates(snapshot, name))
