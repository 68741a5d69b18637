"""How much of each kind of row goes into the bundled weights."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from random import Random

from benchmarks.verifier_weights import public, science
from benchmarks.verifier_weights.edits import contrasts, names_in, negated, reversed_claim
from benchmarks.verifier_weights.invented import Scene, invented
from benchmarks.verifier_weights.reports import lists, reports
from benchmarks.verifier_weights.rows import FALSE, OPEN, TRUE, Row, records, row, text_of
from kbkit.text.sentences import sentence_spans
from kbkit.verification.training.examples import is_held_out

_PREDICATE = re.compile(r"(?:He|She|It) ((?:was|is|has|won|\w+ed) [^,;()]{15,70})\.")


def mixture(data: Path, trials: Path, factcheck: Path, seed: int) -> dict[str, list[Row]]:
    random = Random(seed)

    def some[Item](items: Iterable[Item], count: int) -> list[Item]:
        listed = list(items)
        return random.sample(listed, min(count, len(listed)))

    def flat(groups: Iterable[Iterable[Row]], count: int) -> list[Row]:
        return list(islice(chain.from_iterable(some(groups, 10**6)), count))

    pages, papers = public.wikipedia(data), science.abstracts(data)
    fever = list(public.fever(data, pages))
    decided = [one for one in fever if one["label"] != OPEN]
    sets = {
        "check-covid": list(public.check_covid(data, random)),
        "infotabs": some(public.infotabs(data), 4000),
        "wice": list(public.wice(data)),
        "ragtruth": list(public.ragtruth(data, random)),
        "factcheck-gpt": list(public.factcheck_gpt(factcheck, random)),
        "scifact": list(science.scifact(data, papers, random)),
        "titles": flat(science.titles(data, papers, random), 1500),
        "trials": flat(science.trials(trials, random), 1800),
        "fever": some(decided, 500),
        "near misses": [
            *some((one for one in fever if one["label"] == OPEN), 350),
            *(_as_gold(one) for one in some(decided, 400)),
        ],
    }
    # Nothing is made from a claim that is held out.
    natural = chain(decided, *(sets[name] for name in ("factcheck-gpt", "scifact", "check-covid")))
    true = [
        one
        for one in natural
        if one["label"] == TRUE and not is_held_out(one["claim"]) and len(text_of(one)) < 560
    ]
    articles = [(title, public.untokenised(text)) for title, text in some(pages.items(), 4000)]
    names = [name for _, text in articles for name in names_in(text)]
    sets["edited"] = flat((list(contrasts(one, names, random)) for one in true), 1400)
    sets["reversed"] = some(_reversed(true, random), 350)
    sets["articles"] = list(islice(_from_articles(articles, names, random), 700))
    claims = [one["claim"] for one in records(data / "claims/fever/train.jsonl")]
    claims += [one["claim"] for one in sets["scifact"] + sets["check-covid"]]
    claims = [one for one in claims if len(one) < 110 and not is_held_out(one)]
    pairs = [(one, one) for one in some(claims, 1100)]
    pairs += [Scene(random).paraphrase() for _ in range(800)]
    others = [Scene(random).paraphrase()[0] for _ in range(500)] + some(claims, 500)
    sets["reports"] = list(reports(pairs, others, random))
    sets["lists"] = [lists(random) for _ in range(350)]
    sets["invented"] = [invented(random) for _ in range(2600)]
    for one in chain(sets["reports"], sets["invented"], sets["edited"]):
        if random.random() < 0.05 and not is_held_out(one["claim"]):
            one["claim"] = one["claim"].lower()
    return sets


def _as_gold(given: Row) -> Row:
    """With gold evidence in place of sources, training also looks for a near miss in the KB."""
    return {"claim": given["claim"], "label": given["label"], "gold_evidence": given["sources"]}


def _reversed(true: Sequence[Row], random: Random) -> Iterator[Row]:
    for one in true:
        if claim := reversed_claim(one["claim"], random) or negated(one["claim"]):
            yield one | {"claim": claim, "label": FALSE}


def _from_articles(
    articles: Sequence[tuple[str, str]], names: Sequence[str], random: Random
) -> Iterator[Row]:
    """Claims of two facts from Wikipedia's sentences, of which the second is changed or cut."""
    for title, text in articles:
        sentences = [text[start:end] for start, end in sentence_spans(text)]
        facts = [found for sentence in sentences if (found := _PREDICATE.fullmatch(sentence))]
        if len(facts) < 2 or len(sentences[0]) > 200:
            continue
        first, second = facts[:2]
        claim = f"{title.partition(' (')[0]} {first[1]} and {second[1]}."
        true = row(claim, TRUE, f"{sentences[0]} {first[0]} {second[0]}", title)
        yield from list(contrasts(true, names, random)) or [true]
        kept = [sentences[0], random.choice([first, second])[0]]
        yield row(claim, OPEN, " ".join(kept), title)
