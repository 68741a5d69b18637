"""Rows as `kbkit train verifier` reads them."""

import json
from collections.abc import Iterator, Sequence
from compression import zstd
from gzip import GzipFile
from pathlib import Path
from typing import Any

from kbkit.verification.training.premises import Source, premise

type Row = dict[str, Any]

TRUE, FALSE, OPEN, NOT_TRUE = "SUPPORTED", "REFUTED", "NOT_ENOUGH_INFO", "UNSUPPORTED"


def row(claim: str, label: str, text: str, title: str = "") -> Row:
    return {"claim": claim, "label": label, "sources": [{"title": title, "text": text}]}


def text_of(given: Row) -> str:
    return str(given["sources"][0]["text"])


def sources_of(given: Row) -> list[Source]:
    return [(source["title"], source["text"]) for source in given["sources"]]


def shortened(claim: str, label: str, sources: Sequence[Source], words: int) -> Row:
    return row(claim, label, premise(claim, sources, words))


def records(file: Path) -> Iterator[Row]:
    opener: Any = {".zst": zstd.ZstdFile, ".gz": GzipFile}.get(file.suffix, open)
    with opener(file, "rb") as lines:
        yield from map(json.loads, lines)
