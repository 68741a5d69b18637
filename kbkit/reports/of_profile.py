"""A profile, told as a report."""

from collections.abc import Mapping, Sequence

from msgspec import structs

from kbkit.evidence.findings import Findings
from kbkit.evidence.thresholds import RELEVANCE_BAR
from kbkit.records import Claim
from kbkit.reports.report import Entry, Report, Section, Table, Value, counted, listed, quote
from kbkit.suitability.profile import KbFit, Profile, Survey
from kbkit.suitability.ranking import USEFUL_COVERAGE

_QUOTES_A_KB = 2
_FIGURES = ("fit", "fit_low", "fit_high", "coverage", "only_here", "top_bm25")


def profile_report(
    profile: Profile, provenance: Mapping[str, str], scored: Survey | None = None
) -> Report:
    """With `scored`, the report also lists every claim with its evidence."""
    rows = list(zip(scored.claims, scored.findings, strict=True)) if scored else []
    names = scored.names if scored else []
    entries = [_entry(claim, names, row) for claim, row in rows]
    sections = [
        _ranking(profile),
        _graphs(profile),
        _distributions(profile),
        _overlap(profile),
        _gaps(profile),
    ]
    return Report(
        title="Which knowledge base can check these claims?",
        headline=_recommendation(profile),
        summary=_summary(profile),
        sections=[section for section in sections if section],
        entries=entries,
        provenance=provenance,
        data={**structs.asdict(profile), "entries": entries},
        sheet=[
            ["kb", "recommended", *_FIGURES],
            *([kb.name, kb.name in profile.recommended, *_figures(kb)] for kb in profile.kbs),
        ],
    )


def _figures(kb: KbFit) -> list[float]:
    figures = kb.fit, *kb.fit_interval, kb.coverage, kb.only_here, kb.top_bm25
    return [round(figure, 4) for figure in figures]


def _recommendation(profile: Profile) -> str:
    chosen = [kb for kb in profile.kbs if kb.name in profile.recommended]
    if not chosen:
        widest = max(profile.kbs, key=lambda kb: kb.coverage)
        return (
            f"No knowledge base fits these claims: the nearest, {widest.name}, "
            f"has evidence for only {widest.coverage:.0%} of them."
        )
    if len(chosen) == 1:
        return (
            f"Use {chosen[0].name}: it has evidence for {chosen[0].coverage:.0%} of these claims."
        )
    shares = listed([f"{kb.coverage:.0%}" for kb in chosen])
    return (
        f"{listed(profile.recommended)} are tied: they have evidence for {shares} of these claims."
    )


def _summary(profile: Profile) -> str:
    scope = f"Based on {counted(profile.claims, 'claim')}."
    if profile.claims < profile.claims_total:
        scope = (
            f"The ranking was settled by a random {profile.claims:,} of the "
            f"{profile.claims_total:,} claims."
        )
    cut = len(profile.claims_cut)
    too_long = f" {counted(cut, 'claim')} ran past what the scorer can read." if cut else ""
    return (
        f"{scope}{too_long} Fit and coverage say that evidence is on topic. They do not say that "
        "a claim is true, or how accurate verdicts will be."
    )


def _ranking(profile: Profile) -> Section:
    def row(kb: KbFit) -> list[Value]:
        low, high = kb.fit_interval
        gap = Value("best")
        if kb.behind:
            text = "tie" if kb.tied else f"{kb.behind.mean:.2f}"
            gap = Value(text, aside=f"{kb.behind.low:.2f} to {kb.behind.high:.2f}")
        return [
            Value(kb.name, strong=kb.name in profile.recommended),
            Value(f"{kb.fit:.2f}", aside=f"{low:.2f} to {high:.2f}", interval=(low, kb.fit, high)),
            Value(f"{kb.coverage:.0%}"),
            gap,
            Value(f"{kb.top_bm25:.1f}"),
        ]

    header = ["Knowledge base", "Fit", "Coverage", "Behind best", "Top BM25"]
    return Section(
        "Ranking",
        "Fit is the mean confidence of each claim's best evidence, with its 95% interval. Coverage "
        f"is the share of claims with evidence of confidence {RELEVANCE_BAR} or more; a "
        f"recommendation takes {USEFUL_COVERAGE:.0%}. BM25 is for reference only.",
        [Table(header, [row(kb) for kb in profile.kbs])],
        brief=True,
    )


def _graphs(profile: Profile) -> Section | None:
    rows = [
        [Value(kb.name), Value(f"{kb.linked:.0%}"), Value(f"{kb.connected:.0%}")]
        for kb in profile.kbs
        if kb.linked is not None
    ]
    text = (
        "A claim is linked if it names a concept of the graph, and connected if it names two "
        "within two steps of each other."
    )
    table = Table(["Graph", "Linked", "Connected"], rows)
    return Section("Concepts", text, [table], brief=True) if rows else None


def _distributions(profile: Profile) -> Section:
    rows = [
        [Value(kb.name), Value(" ".join(map(str, kb.histogram)), counts=kb.histogram)]
        for kb in profile.kbs
    ]
    return Section(
        "Confidence",
        "Claims by the confidence of their best evidence, in ten steps from 0 to 1. A knowledge "
        "base that fits has most of them at the high end.",
        [Table(["Knowledge base", "Claims, from confidence 0 to 1"], rows)],
    )


def _overlap(profile: Profile) -> Section | None:
    if not (union := profile.union):
        return None
    best = profile.kbs[0]
    advice = "Checking against all of them is worthwhile" if union.worthwhile else "No clear gain"
    rows = [
        [
            Value(kb.name),
            *(Value(f"{share:.0%}", shade=share) for share in kb.overlap.values()),
            Value(f"{kb.only_here:.0%}", strong=True),
        ]
        for kb in profile.kbs
    ]
    return Section(
        "Overlap",
        f"{advice}: together they cover {union.coverage:.0%} of the claims, against "
        f"{best.coverage:.0%} for {best.name} alone (a gain of {100 * union.gain.low:.0f} to "
        f"{100 * union.gain.high:.0f} points). Each cell is the share that both cover.",
        [Table(["Knowledge base", *best.overlap, "Only here"], rows)],
        brief=True,
    )


def _gaps(profile: Profile) -> Section:
    if not profile.gaps:
        return Section("Gaps", "Every claim has evidence in some knowledge base.")
    rows = [
        [
            Value(", ".join(gap.terms) or "other topics", strong=bool(gap.terms)),
            Value(f"{gap.claims:,}"),
            Value("\n".join(gap.examples)),
        ]
        for gap in profile.gaps
    ]
    uncovered = counted(sum(gap.claims for gap in profile.gaps), "claim")
    return Section(
        "Gaps",
        f"For {uncovered}, no knowledge base has evidence. Documents on these topics would help.",
        [Table(["Key terms", "Claims", "Examples"], rows, prose=True)],
    )


def _entry(claim: Claim, names: Sequence[str], row: Sequence[Findings]) -> Entry:
    ranked = sorted(zip(names, row, strict=True), key=lambda pair: -pair[1].confidence)
    covering = [name for name, found in ranked if found.relevant]
    lacking = [name for name, found in ranked if not found.relevant]
    notes = [f"Nothing relevant in {listed(lacking)}."] if lacking else []
    if any(found.claim_cut for found in row):
        notes.append("The claim is too long for the scorer to read to the end.")
    quotes = [quote(s.evidence) for _, found in ranked for s in found.relevant[:_QUOTES_A_KB]]
    status, tone = (covering[0], "covered") if covering else ("Not covered", "open")
    return Entry(claim.id, claim.text, status, tone, covering[1:], " ".join(notes), quotes)
