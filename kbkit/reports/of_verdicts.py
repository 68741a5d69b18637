"""Verdicts, told as a report."""

from collections.abc import Mapping, Sequence

from kbkit.claims.reading import ClaimSet
from kbkit.records import Label, Stance, Verdict
from kbkit.reports.attention import attention_notes
from kbkit.reports.report import Entry, Report, Section, Table, Value, counted, listed, quote

LABEL_NAMES = {
    Label.SUPPORTED: "Supported",
    Label.REFUTED: "Refuted",
    Label.NOT_ENOUGH_INFO: "Not enough info",
}
_TONES = {Label.SUPPORTED: "supports", Label.REFUTED: "refutes", Label.NOT_ENOUGH_INFO: "open"}
_COLUMNS = ["verdict", "confidence", "review", "why", "evidence", "evidence_source"]
_COLUMNS += ["independent_sources"]


def verdict_report(
    verdicts: Sequence[Verdict], claim_set: ClaimSet, provenance: Mapping[str, str]
) -> Report:
    groups = {label: [v for v in verdicts if v.label is label] for label in Label}
    supported, refuted, undecided = map(len, groups.values())
    flagged = sum(verdict.review for verdict in verdicts)
    counts = [
        [
            Value(LABEL_NAMES[label]),
            Value(f"{(share := len(group) / len(verdicts)):.0%}", interval=(0, share, share)),
            Value(f"{len(group):,}"),
            Value(f"{sum(verdict.review for verdict in group):,}"),
        ]
        for label, group in groups.items()
    ]
    tally = [f"{supported:,} supported", f"{refuted:,} refuted", f"{undecided:,} left open"]
    caveats = dict.fromkeys(caveat for verdict in verdicts for caveat in verdict.caveats)
    return Report(
        title="What does the evidence say?",
        headline=f"{counted(len(verdicts), 'claim')} checked: {listed(tally)}.",
        summary=f"Marked for review: {flagged:,}. A verdict is a model's reading of the quoted "
        "sentences, and is no better than their source. Read them before you publish."
        + "".join(f" {_sentence(caveat)}" for caveat in caveats),
        sections=[
            Section("Verdicts", tables=[Table(["Verdict", "Share", "Claims", "To review"], counts)])
        ],
        entries=[verdict_entry(verdict) for verdict in verdicts],
        provenance=provenance,
        data={"verdicts": verdicts},
        sheet=_sheet(verdicts, claim_set),
    )


def verdict_entry(verdict: Verdict) -> Entry:
    notes = [f"Confidence {verdict.probabilities[verdict.label]:.0%}."] if verdict.evidence else []
    if verdict.sources:
        notes.append(f"Backed by {counted(verdict.sources, 'independent source')}.")
    if verdict.reason:
        notes.append(_sentence(verdict.reason))
    if verdict.flags:
        notes.append(f"Review: {'; '.join(verdict.flags)}.")
    if verdict.explanation:
        notes += attention_notes(verdict.explanation)
    return Entry(
        id=verdict.id,
        claim=verdict.claim,
        status=LABEL_NAMES[verdict.label],
        tone=_TONES[verdict.label],
        tags=["Review"] if verdict.review else [],
        note=" ".join(notes),
        quotes=[quote(found, _stance_name(found.stance)) for found in verdict.evidence],
        graph=verdict.explanation,
    )


def _sentence(words: str) -> str:
    return f"{words[0].upper()}{words[1:]}."


def _stance_name(stance: Stance | None) -> str:
    return "only quotes" if stance is Stance.QUOTES else (stance or "").lower()


def _sheet(verdicts: Sequence[Verdict], claim_set: ClaimSet) -> list[list[object]]:
    """The user's own table, with every row that it had, and our columns on its right."""
    own = list(dict.fromkeys(name for row in claim_set.rows for name in row))
    taken = {name.casefold() for name in own}
    added = []
    for name in _COLUMNS:
        while name in taken:
            name = f"kbkit_{name}"
        added.append(name)
    sheet: list[list[object]] = [[*own, *added]]
    results = map(_results, verdicts)
    for at, row in enumerate(claim_set.rows):
        reason = claim_set.skipped.get(at)
        cells = {"why": f"not checked: {reason}"} if reason else next(results)
        sheet.append([*map(row.get, own), *map(cells.get, _COLUMNS)])
    return sheet


def _results(verdict: Verdict) -> Mapping[str, object]:
    quotes = verdict_entry(verdict).quotes
    numbers = {source: n for n, source in enumerate(dict.fromkeys(q.source for q in quotes), 1)}
    lines = (
        f"{q.stance and f'[{q.stance}] '}{q.lead}{q.text} [{numbers[q.source]}]" for q in quotes
    )
    confidence = round(verdict.probabilities[verdict.label], 3)
    return {
        "verdict": verdict.label.value,
        "confidence": confidence if verdict.evidence else None,
        "review": verdict.review,
        # A sheet has no summary to hold the caveats, and its rows get sorted and copied out.
        "why": "; ".join(filter(None, [verdict.reason, *verdict.flags, *verdict.caveats])),
        "evidence": "\n".join(lines),
        "evidence_source": "\n".join(f"[{n}] {source}" for source, n in numbers.items()),
        "independent_sources": verdict.sources,
    }
