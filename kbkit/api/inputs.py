"""What claims are checked against, from the arguments that name it."""

import os
import reprlib
import weakref
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from kbkit.api.opening import Base, open
from kbkit.bases.opening import KnowledgeBase
from kbkit.errors import OptionError
from kbkit.evidence.options import CheckOptions
from kbkit.evidence.retrieving import SOURCES, OwnSources, Searchable
from kbkit.retrieval.protocol import Retriever
from kbkit.retrieval.users import name_of
from kbkit.sources.reading import Sources

Bases = Base | Retriever | Iterable[Base | Retriever]
"""One or more knowledge bases, or retrievers of your own."""


def open_all(
    kbs: Bases | None, options: CheckOptions, sources: Sources | None = None
) -> list[Searchable]:
    if sources is not None:
        if kbs:
            raise OptionError("give either knowledge bases or sources to check against, not both")
        kbs = _indexed(sources, options)
    if kbs is None:
        return [OwnSources()]
    given = kbs if isinstance(kbs, Iterable) and not _is_one(kbs) else [kbs]
    named: dict[str, Retriever] = {}
    for kb in (_opened(one, options) for one in given):
        if (other := _identity(named.setdefault(name_of(kb), kb))) != _identity(kb):
            raise OptionError(
                f"{other} and {_identity(kb)} have one name, {name_of(kb)}, so results could not "
                "tell them apart. Rename one"
            )
    if not named:
        raise OptionError("name at least one knowledge base")
    return list(named.values())


def source_paths(sources: Sources | None) -> tuple[Sources | None, list[Path]]:
    """The sources, which can still be read, and those of them that are paths."""
    if isinstance(sources, Iterator):
        sources = list(sources)
    listed = sources if isinstance(sources, list | tuple) else [sources]
    return sources, [Path(one) for one in listed if isinstance(one, str | os.PathLike)]


def _is_one(kb: object) -> bool:
    return isinstance(kb, str | os.PathLike) or hasattr(kb, "search")


def _opened(kb: object, options: CheckOptions) -> Retriever:
    if isinstance(kb, str | os.PathLike | KnowledgeBase):
        return _searching(open(kb), options)
    if not callable(getattr(kb, "search", None)):
        raise OptionError(
            f"{reprlib.repr(kb)} is no knowledge base. Give a folder, or an object with the "
            "method search(query, k)"
        )
    return kb  # type: ignore[return-value]


def _searching(kb: KnowledgeBase, options: CheckOptions) -> KnowledgeBase:
    """Its own copy, whose snapshot stays put when the caller refreshes theirs."""
    by_vectors = kb.has_vectors and options.pipeline == "default"
    return kb.using(options.retriever or kb.method or ("hybrid" if by_vectors else "bm25"))


def _identity(kb: Retriever) -> object:
    return kb.path.resolve() if isinstance(kb, KnowledgeBase) else object.__repr__(kb)


def _indexed(sources: Sources, options: CheckOptions) -> KnowledgeBase:
    from kbkit.api.building import build

    scratch = TemporaryDirectory(prefix="kbkit-", ignore_cleanup_errors=True)
    dense = options.retriever in ("dense", "hybrid")
    kb = build(Path(scratch.name, SOURCES), sources, dense=dense)
    weakref.finalize(kb.snapshots[0][1], scratch.cleanup)
    return kb
