"""A knowledge base, its hits and its duplicates, as text for a terminal."""

import re
from textwrap import shorten
from urllib.parse import quote

from msgspec import Struct

from kbkit.bases.summary import Info
from kbkit.duplicates.listing import Duplicate
from kbkit.records import Hit, Meta
from kbkit.reports.plain import printable


class Found(Struct, frozen=True):
    kb: str
    id: str
    title: str
    text: str
    meta: Meta
    score: float


class SearchResult(Struct, frozen=True):
    """A line of `search --json`."""

    query: str
    hits: list[Found]

    @classmethod
    def of(cls, query: str, hits: list[Hit]) -> "SearchResult":
        return cls(query, [Found(h.kb, h.id, h.title, h.text, h.meta, h.score) for h in hits])


def _line(text: str, width: int) -> str:
    flat = " ".join(text[: 4 * width].split())
    cut = shorten(flat, width, placeholder=" …")
    return printable(cut if len(cut) >= min(len(flat), width // 2) else flat[: width - 1] + "…")


def _size(count: float) -> str:
    for unit in ("kB", "MB", "GB"):
        if (count := count / 1000) < 1000 or unit == "GB":
            break
    return f"{count:,.1f} {unit}"


def _some(names: list[str]) -> str:
    return ", ".join(names[:5]) + (" and more" if len(names) > 5 else "")


def describe(info: Info) -> str:
    if info.kind == "web":
        return printable(f"{info.name} (web)\n  {'service':<12} {_some(info.sources)}")
    ledger, settings = info.ledger, info.settings
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in ledger.filtered_by.items())
    near = settings and settings.finds_near_duplicates
    rows = {
        "members": _some(info.members),
        "documents": not info.concepts and f"{info.documents:,}",
        "graph": info.concepts and f"{info.concepts:,} concepts, {info.edges:,} edges",
        "vectors": info.dense,
        "shards": info.kind != "lucene" and f"{info.shards:,} ({_size(info.bytes)})",
        "size": info.kind == "lucene" and _size(info.bytes),
        "records": f"{ledger.read:,} read = {ledger.kept:,} kept + {ledger.duplicate:,} duplicate"
        f" + {ledger.empty:,} empty + {ledger.filtered:,} filtered + {ledger.rejected:,} rejected",
        "filtered": reasons,
        "rejected": info.rejected_files and f"listed in {_some(info.rejected_files)}",
        "dedup": settings and settings.dedup + (f" at {settings.threshold}" if near else ""),
        "disagreeing": info.disagreeing
        and f"{info.disagreeing:,} near-duplicates differ in something and stay (kbkit ledger)",
        "renamed": info.renamed and f"{info.renamed:,} had a taken id and go by ID~2, ID~3, …",
        "removed": info.removed and f"{info.removed:,} stay on disk until kbkit compact",
        "passages": settings and settings.chunk and f"up to {settings.chunk:,} words each",
        "sources": _some(info.sources),
    }
    lines = [f"  {label:<12} {value}" for label, value in rows.items() if value]
    return printable("\n".join([f"{info.name} ({info.kind})", *lines]))


def list_hits(result: SearchResult) -> str:
    lines = [_line(result.query, 300)]
    for rank, hit in enumerate(result.hits, 1):
        facts = [f"{hit.kb}: {hit.id}", *(hit.meta.get(key) for key in ("date", "source"))]
        where = _line(", ".join(str(fact) for fact in facts if fact), 200)
        title = f"{_line(hit.title, 120)}  " if hit.title else ""
        lines += [f"{rank:>3}. {hit.score:5.2f}  {title}({where})", f"     {_line(hit.text, 240)}"]
    return "\n".join(lines if result.hits else [*lines, "     No document matches."])


def trec_run(topic: str, hits: list[Hit]) -> str:
    """A query's lines of a TREC run.

    trec_eval ignores ranks and sorts by score in single precision, so each tie is broken by a
    small step down. It refuses a repeated id, which members of a union may have.
    """
    lines: dict[str, str] = {}
    score = float("inf")
    for hit in hits:
        if (id := _trec_word(hit.id)) not in lines:
            score = min(hit.score, score - 1e-6 * max(2, abs(hit.score)))
            lines[id] = f"{_trec_word(topic)} Q0 {id} {len(lines) + 1} {score:.6f} kbkit\n"
    return "".join(lines.values())


def _trec_word(id: str) -> str:
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f]", lambda found: quote(found[0]), id)


def describe_duplicate(duplicate: Duplicate) -> str:
    other = duplicate.matched
    if duplicate.matched_kb != duplicate.kb:
        other += f" in {duplicate.matched_kb}"
    verb = "disagrees with" if duplicate.survivor is None else "is hidden as a duplicate of"
    head = f"{duplicate.id} {verb} {other} (similarity {duplicate.similarity:.2f})"
    if duplicate.survivor not in (None, duplicate.matched):
        head += f", behind {duplicate.survivor}"
    changes = [
        f"    {_line(here, 100) or '(nothing)'}  <>  {_line(there, 100) or '(nothing)'}"
        for here, there in duplicate.differences[:5]
    ]
    more = len(duplicate.differences) - len(changes)
    return "\n".join([_line(head, 500), *changes, *([f"    and {more:,} more"] if more else [])])
