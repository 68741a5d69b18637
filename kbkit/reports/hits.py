"""Search hits as JSON, as text for a terminal, and as a TREC run."""

import re
from urllib.parse import quote

from msgspec import Struct

from kbkit.records import Hit, Meta
from kbkit.reports.plain import one_line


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
    def of(cls, query: str, hits: list[Hit]) -> SearchResult:
        return cls(query, [Found(h.kb, h.id, h.title, h.text, h.meta, h.score) for h in hits])


def list_hits(result: SearchResult) -> str:
    lines = [one_line(result.query, 300)]
    for rank, hit in enumerate(result.hits, 1):
        facts = [f"{hit.kb}: {hit.id}", *(hit.meta.get(key) for key in ("date", "source"))]
        where = one_line(", ".join(str(fact) for fact in facts if fact), 200)
        title = f"{one_line(hit.title, 120)}  " if hit.title else ""
        lines += [
            f"{rank:>3}. {hit.score:5.2f}  {title}({where})",
            f"     {one_line(hit.text, 240)}",
        ]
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
