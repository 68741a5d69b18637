"""Real sentences inside made-up documents that assert, quote, question or deny them."""

import re
from collections.abc import Iterator, Sequence
from random import Random

from benchmarks.verifier_weights.edits import AUXILIARY, SUBCLAUSE, WORDING, negated
from benchmarks.verifier_weights.invented import capital, name
from benchmarks.verifier_weights.rows import FALSE, OPEN, TRUE, Row, row

_COMMON_OPENING = re.compile(r"(The|An?|There|In|Some|Most|All|Many|One|People|No|Only|You|It) ")
_LABELS = {"asserted": TRUE, "unsettled": OPEN, "said": OPEN, "denied": FALSE}
_SHARES = (7, 5, 3, 6)


def reports(
    pairs: Sequence[tuple[str, str]], others: Sequence[str], random: Random
) -> Iterator[Row]:
    """Each pair is a sentence for the document, and a claim that says the same."""
    for sentence, claim in pairs:
        (kind,) = random.choices(list(_LABELS), _SHARES)
        second, third = (one.rstrip(".") for one in random.sample(others, 2))
        slots = {"p": f"{name(random)} {name(random)}", "o": name(random), "U": third}
        slots |= {"S": sentence.rstrip("."), "s": _clause(sentence), "q": _question(sentence)}
        slots |= {"T": second, "t": _clause(second)}
        forms = [form for form in WORDING["reports"][kind] if slots["q"] or "{q}" not in form]
        text, label = random.choice(forms).format(**slots), _LABELS[kind]
        if kind == "said" and random.random() < 0.45:
            saying = random.choice(WORDING["reports"]["saying"])
            claim, label = saying.format(p=slots["p"], s=_clause(claim)), TRUE
        elif kind != "said" and random.random() < 0.2 and (opposite := negated(claim)):
            claim, label = opposite, {TRUE: FALSE, FALSE: TRUE, OPEN: OPEN}[label]
        yield row(claim, label, text, random.choice(["", "", "", f"{slots['o']} news"]))


def lists(random: Random) -> Row:
    kind = random.choice(WORDING["lists"])
    title = random.choice(kind["title"]).format(o=name(random))
    items = random.sample(kind["items"], 5)
    sides = {"yes": items[: random.randint(1, 2)], "no": items[2 : random.randint(3, 4)]}
    shown = random.sample(list(sides), random.choice([1, 2]))
    form = random.choice(["{}:\n", "{}:\n", "## {}\n\n"])
    text = "\n\n".join(
        form.format(random.choice(kind[side])) + "\n".join(f"- {capital(i)}" for i in sides[side])
        for side in shown
    )
    side, claimed = random.choice(shown), random.choice(list(sides))
    item, label = random.choice(sides[side]), TRUE if side == claimed else FALSE
    if shown == ["no"] and random.random() < 0.4:
        item, label = items[4], OPEN
    claim = random.choice(kind[f"is_{claimed}"]).format(t=title, i=item)
    return row(capital(claim), label, text, title)


def _clause(sentence: str) -> str:
    sentence = sentence.rstrip(".")
    return sentence[0].lower() + sentence[1:] if _COMMON_OPENING.match(sentence) else sentence


def _question(sentence: str) -> str:
    verb = AUXILIARY.search(clause := _clause(sentence))
    if not verb or SUBCLAUSE.search(clause[: verb.start()]) or " not " in clause:
        return ""
    return f"{verb[1].capitalize()} {clause[: verb.start()]} {clause[verb.end() :]}"
