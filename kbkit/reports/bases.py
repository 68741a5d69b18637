"""A knowledge base and its duplicates, as text for a terminal."""

from kbkit.bases.differences import Synced
from kbkit.bases.summary import Info
from kbkit.duplicates.listing import Duplicate
from kbkit.reports.plain import one_line, printable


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


def describe_sync(synced: Synced) -> str:
    lines = [
        f"{each.change:<8} {one_line(each.id, 500)}  ({one_line(each.source or 'unknown', 500)})"
        for each in synced.changes or ()
    ]
    kinds = "added", "changed", "removed", "unchanged"
    return "\n".join([*lines, ", ".join(f"{getattr(synced, kind):,} {kind}" for kind in kinds)])


def describe_duplicate(duplicate: Duplicate) -> str:
    other = duplicate.matched
    if duplicate.matched_kb != duplicate.kb:
        other += f" in {duplicate.matched_kb}"
    verb = "disagrees with" if duplicate.survivor is None else "is hidden as a duplicate of"
    head = f"{duplicate.id} {verb} {other} (similarity {duplicate.similarity:.2f})"
    if duplicate.survivor not in (None, duplicate.matched):
        head += f", behind {duplicate.survivor}"
    changes = [
        f"    {one_line(here, 100) or '(nothing)'}  <>  {one_line(there, 100) or '(nothing)'}"
        for here, there in duplicate.differences[:5]
    ]
    more = len(duplicate.differences) - len(changes)
    return "\n".join([one_line(head, 500), *changes, *([f"    and {more:,} more"] if more else [])])
