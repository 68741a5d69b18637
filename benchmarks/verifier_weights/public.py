"""The training splits of public sets as rows, cut to what one core can learn in an hour."""

import re
from collections.abc import Iterator
from pathlib import Path
from random import Random

from benchmarks.verifier_weights.rows import (
    FALSE,
    NOT_TRUE,
    OPEN,
    TRUE,
    Row,
    records,
    row,
    shortened,
    sources_of,
    text_of,
)
from kbkit.text.analyzer import terms
from kbkit.text.sentences import sentence_spans
from kbkit.verification.training.premises import premise

_STANCES = {"completely-support": TRUE, "refute": FALSE, "irrelevant": OPEN}
_TOKENISED = [
    (re.compile(r" ([,.;:!?%)\]]|'s\b)"), r"\1"),
    (re.compile(r"([(\[$]) "), r"\1"),
    (re.compile(r" ?\[\w{1,3}\]| \([^()]*[^\x00-\u024f\u2013][^()]*\)| \(listen\)"), ""),
]


def grounded(data: Path, name: str) -> list[Row]:
    return list(records(data / "grounded" / name / "train.jsonl.zst"))


def overlap(claim: str, text: str) -> float:
    wanted = set(terms(claim))
    return len(wanted.intersection(terms(text))) / max(1, len(wanted))


def check_covid(data: Path, random: Random) -> Iterator[Row]:
    """Each claim twice: with most of its abstract, and with the few best sentences."""
    for each in grounded(data, "check-covid"):
        sources = sources_of(each)
        yield shortened(each["claim"], each["label"], sources, random.choice([110, 150, 230]))
        yield shortened(each["claim"], each["label"], [("", sources[0][1])], 70)


def infotabs(data: Path) -> Iterator[Row]:
    for each in grounded(data, "infotabs"):
        if len(text_of(each).split()) <= 130:
            yield row(each["claim"], each["label"], text_of(each), each["sources"][0]["title"])


def wice(data: Path) -> Iterator[Row]:
    for each in grounded(data, "wice"):
        yield shortened(each["claim"], each["label"], sources_of(each), 150)


def ragtruth(data: Path, random: Random) -> Iterator[Row]:
    """An answer's sentences. A supported one is kept only if its evidence survives the cut."""
    for each in grounded(data, "ragtruth"):
        for start, end in sentence_spans(each["text"]):
            claim = each["text"][start:end]
            if not 7 <= len(claim.split()) <= 35 or re.search(r"[Pp]assage|\n|:$", claim):
                continue
            is_marked = any(a < end and start < b for a, b in each.get("spans") or ())
            if is_marked or random.random() < 0.2:
                made = shortened(claim, NOT_TRUE if is_marked else TRUE, sources_of(each), 100)
                if is_marked or overlap(claim, text_of(made)) >= 0.6:
                    yield made


def factcheck_gpt(folder: Path, random: Random) -> Iterator[Row]:
    """Claims from generated answers, against passages that a web search found."""
    for each in records(folder / "subtasks/subtask3_claim_evidence_stance.jsonl"):
        label = _STANCES.get(each["stance"])
        is_kept = label and (label != OPEN or random.random() < 0.25)
        if label and is_kept and len(each["evidence"].split()) <= 130:
            yield row(each["claim"], label, each["evidence"])


def wikipedia(data: Path) -> dict[str, str]:
    """The introductions by title, with ordinary spacing."""
    return {
        page["title"]: page["text"]
        for part in sorted((data / "corpora/wikipedia").glob("*.zst"))
        for page in records(part)
        if page["id"].startswith("intro/")
    }


def untokenised(text: str) -> str:
    for pattern, replacement in _TOKENISED:
        text = pattern.sub(replacement, text)
    return text


def fever(data: Path, pages: dict[str, str]) -> Iterator[Row]:
    """Our pages are newer than FEVER's, so a claim's evidence is found again by its words."""
    for each in records(data / "claims/fever/train.jsonl"):
        claim, page = each["claim"], each["evidence"][0][0][2]
        if not page:
            yield {"claim": claim, "label": OPEN}
            continue
        title = page.replace("_", " ").replace("-LRB-", "(").replace("-RRB-", ")")
        if title in pages and len(each["evidence"][0]) == 1:
            text = premise(claim, [("", untokenised(pages[title]))], 55)
            label = TRUE if each["label"] == "SUPPORTS" else FALSE
            if overlap(claim, f"{title} {text}") >= (0.75 if label == TRUE else 0.6):
                yield row(claim, label, text, title)
