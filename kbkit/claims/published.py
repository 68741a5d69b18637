"""What is peculiar to the published claim sets, brought into the shape of any claim file."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec.structs import replace

from kbkit.claims.labels import COUNTED_AS_REFUTED, DISPUTED, UNSUPPORTED, combined, meaning_of
from kbkit.claims.options import ClaimOptions
from kbkit.claims.reviews import with_reviews
from kbkit.claims.rows import Row, sound_rows, with_class_name
from kbkit.records import Label
from kbkit.sources.fields import as_object
from kbkit.sources.rows import SEPARATORS, opening_rows
from kbkit.sources.tables import Delimited

_DEBATE_COLUMNS = ["line", "speaker", "said", "number", "claim", "label"]
_LIAR_COLUMNS = ["id", "label", "statement", "subject", "speaker", "job_title", "state_info"]
_LIAR_COLUMNS += ["party_affiliation", "barely_true_counts", "false_counts", "half_true_counts"]
_LIAR_COLUMNS += ["mostly_true_counts", "pants_on_fire_counts", "context", "justification"]
_LIAR_ID = re.compile(r"[0-9]+\.json")

# The order in which each set's copy on Hugging Face numbers its labels.
_LIAR_CLASSES = ["false", "half-true", "mostly-true", "true", "barely-true", "pants-fire"]
_HOVER_CLASSES = [UNSUPPORTED, Label.SUPPORTED]
_CLIMATE_CLASSES = [Label.SUPPORTED, Label.REFUTED, Label.NOT_ENOUGH_INFO, DISPUTED]


def headerless_set(text: Delimited) -> Iterator[Row] | None:
    """The rows of LIAR, or of a CLEF CheckThat! debate. Both are known by their cells."""
    for separator in SEPARATORS:
        rows = [cells for _, cells in opening_rows(text.opening, separator)]
        for columns, fits in ((_DEBATE_COLUMNS, _is_debate_row), (_LIAR_COLUMNS, _is_liar_row)):
            # A copy of either that has been given a header is an ordinary table.
            if 2 * sum(map(fits, rows)) > len(rows) and not _has_header(rows[0]):
                table = text.with_columns(columns, separator)
                found = sound_rows(table.source, table.records())
                return _debate_claims(found) if columns is _DEBATE_COLUMNS else _liar_claims(found)
    return None


def _has_header(cells: list[str]) -> bool:
    return not {"claim", "statement"}.isdisjoint(cell.strip().casefold() for cell in cells)


def _is_liar_row(cells: list[str]) -> bool:
    grade = cells[1].casefold() if len(cells) > 2 else None
    return grade in _LIAR_CLASSES and bool(_LIAR_ID.fullmatch(cells[0]))


def _liar_claims(rows: Iterable[Row]) -> Iterator[Row]:
    """Without any title or note that a spreadsheet has put around them."""
    return (row for row in rows if row.fields.get("statement") or _LIAR_ID.match(row.fields["id"]))


def _is_debate_row(cells: list[str]) -> bool:
    if len(cells) < 5 or not cells[0][:1].isdigit():
        return False
    if cells[3] == "N/A":
        return cells[4] == "-"
    is_rated = cells[5:6] in (["TRUE"], ["FALSE"], ["HALF-TRUE"])
    return cells[1].isupper() and cells[3].isdigit() and is_rated


def _debate_claims(rows: Iterable[Row]) -> Iterator[Row]:
    """Each claim once, at the first of the sentences that make it."""
    seen = set()
    for row in rows:
        key = row.fields.get("number", "N/A"), row.fields.get("claim")
        if key[0] != "N/A" and key[1] and key not in seen:
            seen.add(key)
            yield row


def as_claim_rows(rows: Iterable[Row], options: ClaimOptions) -> list[Row]:
    """One file's rows, each with one claim and the label that its publisher means."""
    found = list(_with_evidence_labels(with_reviews(rows, options)))
    climate = {"claim_label": _climate_classes(found)}
    for at, row in enumerate(found):
        if "barely_true_counts" in row.fields:
            found[at] = replace(
                with_class_name(row, {"label": _LIAR_CLASSES}, options), graded=True
            )
        elif "num_hops" in row.fields and not options.label_field:
            row = with_class_name(row, {"label": _HOVER_CLASSES}, options)
            if meaning_of(row.label_name or str(row.fields.get("label"))) == UNSUPPORTED:
                row = replace(row, label_name=COUNTED_AS_REFUTED)
            found[at] = row
        elif "evidences" in row.fields:
            found[at] = with_class_name(row, climate, options)
    return found


def _climate_classes(rows: Iterable[Row]) -> list[str]:
    """Climate-FEVER's numbering, unless the annotators' votes show that this copy has another."""
    shown = Counter[tuple[str, str]]()
    for row in rows:
        number = str(row.fields.get("claim_label"))
        if number.isdigit() and (votes := _votes(as_object(row.fields.get("evidences")))):
            shown[number, combined(votes)] += 1
    agreeing = sum(shown[str(number), name] for number, name in enumerate(_CLIMATE_CLASSES))
    if 2 * agreeing >= shown.total():
        return _CLIMATE_CLASSES
    names = dict(pair for pair, _ in reversed(shown.most_common()))
    return [names.get(str(number), "") for number in range(len(_CLIMATE_CLASSES) + 1)]


def _votes(evidences: Any) -> list[str]:
    """What most annotators made of each sentence, where they did not tie."""
    majorities = []
    for evidence in evidences if isinstance(evidences, list) else []:
        votes = evidence.get("votes") if isinstance(evidence, dict) else None
        counts = Counter(str(vote) for vote in votes if vote) if isinstance(votes, list) else {}
        majorities += [vote for vote, count in counts.items() if 2 * count > sum(counts.values())]
    return majorities


def _with_evidence_labels(rows: Iterable[Row]) -> Iterator[Row]:
    """Give a `label` to claims whose set labels only their evidence."""
    passages: dict[str, tuple[Row, list[str]]] = {}
    for row in rows:
        fields = row.fields
        evidence, labels = fields.get("evidence"), fields.get("labels")
        if "claim" not in fields or "label" in fields:
            yield row
        elif isinstance(evidence, dict) and ("cited_doc_ids" in fields or "id" in fields):
            # SciFact. Empty evidence is a finding, whereas the test split has no such field.
            # A frame gives each row the keys of all, with nothing under the others'.
            found = _labels_under(list(evidence.values()), "label")
            is_labelled = found or not any(evidence.values())
            yield replace(row, fields=fields | {"label": combined(found)}) if is_labelled else row
        elif found := _labels_under(labels, "section_label"):
            # Real-World Information Needs, whose `text` is a whole Wikipedia page.
            kept = {name: value for name, value in fields.items() if name not in ("text", "labels")}
            yield replace(row, fields=kept | {"label": combined(found)})
        elif "claim_id" in fields and (found := _labels_under(labels, "passage")):
            # Its later edition, AmbiFC, repeats a claim for each passage.
            row = replace(row, fields={"id": fields["claim_id"], "claim": fields["claim"]})
            passages.setdefault(str(fields["claim_id"]), (row, []))[1].extend(found)
        else:
            yield row
    for row, found in passages.values():
        yield replace(row, fields=row.fields | {"label": combined(found)})


def _labels_under(value: Any, name: str) -> list[str]:
    if isinstance(value, dict) and isinstance(value.get(name), str):
        return [value[name]]
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else []
    return [label for part in inner for label in _labels_under(part, name)]
