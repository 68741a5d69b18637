"""Rows about research findings: SciFact's claims, papers' own titles, and trials' results."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random

from benchmarks.verifier_weights.edits import WORDING, negated, replaced, reversed_claim
from benchmarks.verifier_weights.public import overlap
from benchmarks.verifier_weights.rows import (
    FALSE,
    NOT_TRUE,
    OPEN,
    TRUE,
    Row,
    records,
    row,
    shortened,
    text_of,
)

_EFFECTS = {"1": "raised", "-1": "lowered", "0": "same"}
_FINITE = re.compile(rf" ({'|'.join(WORDING['verbs'])}|is|are) (?!of|in|and|for)")
_CONTROL = re.compile(r"placebo|control|usual|standard|sham|saline|^no ", re.I)


def abstracts(data: Path) -> dict[str, Row]:
    return {str(one["doc_id"]): one for one in records(data / "formats/scifact/corpus.jsonl.gz")}


def scifact(data: Path, papers: dict[str, Row], random: Random) -> Iterator[Row]:
    """Each claim with its rationale alone and in context, or with a cited paper that lacks one."""
    for each in records(data / "claims/scifact/claims_train.jsonl"):
        for cited in each["cited_doc_ids"]:
            title, sentences = papers[str(cited)]["title"], papers[str(cited)]["abstract"]
            if not (rationales := each["evidence"].get(str(cited))):
                words = random.choice([40, 80, 130])
                yield shortened(each["claim"], OPEN, [(title, " ".join(sentences))], words)
                continue
            label = TRUE if rationales[0]["label"] == "SUPPORT" else FALSE
            numbers = random.choice(rationales)["sentences"]
            around = sorted({*numbers, max(numbers[0] - 1, 0), len(sentences) - 1})
            yield row(each["claim"], label, " ".join(sentences[at] for at in around), title)
            if random.random() < 0.5:
                yield row(each["claim"], label, " ".join(sentences[at] for at in numbers))


def titles(data: Path, papers: dict[str, Row], random: Random) -> Iterator[list[Row]]:
    """A title that states a finding is supported by its abstract, and its reverse is refuted."""
    # Papers that the dev claims cite stay unseen.
    dev = records(data / "claims/scifact/claims_dev.jsonl")
    unseen = {str(cited) for each in dev for cited in each["cited_doc_ids"]}
    stating = [
        (paper["title"], " ".join(paper["abstract"]))
        for name, paper in papers.items()
        if name not in unseen and _FINITE.search(paper["title"])
        if not re.search(r"[:?]", paper["title"])
    ]
    nouns = [title.rstrip(".").split()[-1] for title, _ in stating]
    for title, abstract in stating:
        true = shortened(title, TRUE, [("", abstract)], random.choice([50, 70, 90]))
        if overlap(title, text := text_of(true)) < 0.7:
            continue
        false = reversed_claim(title, random) if random.random() < 0.85 else None
        old, new = title.rstrip(".").split()[-1], random.choice(nouns)
        if false := false or (negated(title) if random.random() < 0.5 else None):
            yield [true, row(false, FALSE, text)]
        elif new not in abstract:
            yield [true, row(replaced(title, old, new), NOT_TRUE, text)]


def trials(folder: Path, random: Random) -> Iterator[list[Row]]:
    """Evidence Inference: what doctors read in a sentence about an intervention's effect."""
    train = set((folder / "annotations/splits/train_article_ids.txt").read_text().split())
    prompts = {one["PromptID"]: one for one in _table(folder / "annotations/prompts_merged.csv")}
    outcomes = defaultdict(list)
    for prompt in prompts.values():
        outcomes[prompt["PMCID"]].append(prompt["Outcome"].strip(" ,.;"))
    for answer in _table(folder / "annotations/v2_annotations.csv"):
        text, effect = answer["Annotations"].strip(), _EFFECTS.get(answer["Label Code"])
        is_valid = answer["Valid Label"] == answer["Valid Reasoning"] == "True"
        if not (effect and is_valid and answer["PMCID"] in train and "\n" not in text):
            continue
        if not 8 <= len(text.split()) <= 70 or not (
            prompt := prompts.pop(answer["PromptID"], None)
        ):
            continue
        parts = [prompt[name].strip(" ,.;") for name in ("Intervention", "Comparator", "Outcome")]
        if max(len(part.split()) for part in parts) > 8 or overlap(parts[2], text) < 0.5:
            continue
        # The sentence often says only "the two groups", as an abstract's does under its title.
        title = random.choice(WORDING["trials"]["titles"]).format(*parts)
        title = "" if overlap(parts[0], text) >= 0.5 else title[0].upper() + title[1:]
        wrong = random.choice([other for other in _EFFECTS.values() if other != effect])
        made = [
            row(_finding(effect, parts, random), TRUE, text, title),
            row(_finding(wrong, parts, random), FALSE, text, title),
        ]
        apart = [one for one in outcomes[answer["PMCID"]] if not overlap(one, f"{title} {text}")]
        if apart and len((outcome := random.choice(apart)).split()) <= 8:
            claim = _finding(random.choice([effect, wrong]), [*parts[:2], outcome], random)
            made.append(row(claim, OPEN, text, title))
        yield random.sample(made, 2)


def _finding(effect: str, parts: list[str], random: Random) -> str:
    forms = WORDING["trials"][effect]
    if not _CONTROL.search(parts[1]):
        forms = [form for form in forms if "{1}" in form]
    claim: str = random.choice(forms).format(*parts)
    return claim[0].upper() + claim[1:]


def _table(file: Path) -> list[dict[str, str]]:
    with file.open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines))
