"""What is peculiar to the published claim sets, brought into the shape of any claim file."""

from collections.abc import Iterator, Sequence
from typing import Any

from kbkit.claims.labels import combined
from kbkit.sources.fields import Fields
from kbkit.sources.rows import SEPARATORS, opening_rows

DEBATE_COLUMNS = ["line", "speaker", "said", "number", "claim", "label"]


def debate_separator(lines: Sequence[str]) -> str | None:
    """The separator, if this is a CLEF CheckThat! transcript: a row for every sentence spoken."""
    for separator in SEPARATORS:
        rows = [cells for _, cells in opening_rows(lines, separator)]
        if 2 * sum(map(_is_debate_row, rows)) > len(rows):
            return separator
    return None


def _is_debate_row(cells: list[str]) -> bool:
    if len(cells) < 5 or not cells[0][:1].isdigit():
        return False
    if cells[3] == "N/A":
        return cells[4] == "-"
    is_rated = cells[5:6] in (["TRUE"], ["FALSE"], ["HALF-TRUE"])
    return cells[1].isupper() and cells[3].isdigit() and is_rated


def debate_claims(rows: Iterator[tuple[int, Fields]]) -> Iterator[tuple[int, Fields]]:
    """Each claim once, at the first of the sentences that make it."""
    seen = set()
    for line, fields in rows:
        key = fields.get("number", "N/A"), fields.get("claim")
        if key[0] != "N/A" and key[1] and key not in seen:
            seen.add(key)
            yield line, fields


def with_labels(rows: Iterator[tuple[int, Fields]]) -> Iterator[tuple[int, Fields]]:
    """Give a `label` to claims whose set labels only their evidence."""
    passages: dict[str, tuple[int, Fields, list[str]]] = {}
    for line, fields in rows:
        evidence, labels = fields.get("evidence"), fields.get("labels")
        if "claim" not in fields or "label" in fields:
            yield line, fields
        elif isinstance(evidence, dict) and ("cited_doc_ids" in fields or "id" in fields):
            # SciFact. Empty evidence is a finding, whereas the test split has no such field.
            found = _labels_under(list(evidence.values()), "label")
            yield line, fields | {"label": combined(found)} if found or not evidence else fields
        elif found := _labels_under(labels, "section_label"):
            # Real-World Information Needs, whose `text` is a whole Wikipedia page.
            kept = {name: value for name, value in fields.items() if name not in ("text", "labels")}
            yield line, kept | {"label": combined(found)}
        elif "claim_id" in fields and (found := _labels_under(labels, "passage")):
            # Its later edition, AmbiFC, repeats a claim for each passage.
            claim = {"id": fields["claim_id"], "claim": fields["claim"]}
            passages.setdefault(str(fields["claim_id"]), (line, claim, []))[2].extend(found)
        else:
            yield line, fields
    for line, claim, found in passages.values():
        yield line, claim | {"label": combined(found)}


def _labels_under(value: Any, name: str) -> list[str]:
    if isinstance(value, dict) and isinstance(value.get(name), str):
        return [value[name]]
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else []
    return [label for part in inner for label in _labels_under(part, name)]
