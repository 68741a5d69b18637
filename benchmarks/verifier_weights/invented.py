"""Small documents about invented subjects, in which a model's knowledge of the world is no help."""

import tomllib
from collections.abc import Callable
from pathlib import Path
from random import Random

from benchmarks.verifier_weights.edits import WORDING
from benchmarks.verifier_weights.rows import FALSE, OPEN, TRUE, Row, row

_FACTS = tomllib.loads(Path(__file__).with_name("facts.toml").read_text(encoding="utf-8"))
_STARTS = "Al Bel Cas Dor El Fal Gar Hol Ist Jen Kor Lun Mon Nev Os Pra Ros Sel Tam Ur Vel Win Yar"
_ENDS = "ton ford ia ano berg ley mont stad ez ini wood by ham sen ova well dale ara more ridge"
_CORRECTIONS = (
    "{right}, not {old}.",
    "Correction: {right}, and not {old} as we first reported.",
    "We reported that {wrong}. That was a mistake: {right}.",
    "{wrong}, it was first thought. Revised data show that {right}.",
    "An earlier version said {wrong}. In fact {right}.",
)

type Property = list[str]


def name(random: Random) -> str:
    return random.choice(_STARTS.split()) + random.choice(_ENDS.split())


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


class Scene:
    """Three subjects of one kind, with a value for each of three properties."""

    def __init__(self, random: Random) -> None:
        self.random, self.kind = random, random.choice(list(_FACTS.values()))
        self._currency = random.choice("$£€")
        form = random.choice(self.kind["names"])
        self.subjects = self._distinct(
            lambda: form.replace("{n}", name(random), 1).replace("{n}", name(random))
        )
        self.properties: list[Property] = random.sample(self.kind["properties"], 3)
        self.values = [self._distinct(lambda p=p: self._value(p[1])) for p in self.properties]  # type: ignore[misc]

    def say(self, subject: int, fact: int, value: int | None = None, *, called: str = "") -> str:
        """A clause with the subject's own value of a property, or with another subject's."""
        form = self.random.choice(self.properties[fact][3:])
        given = self.values[fact][subject if value is None else value]
        return form.format(s=called or self.subjects[subject], v=given)

    def paraphrase(self) -> tuple[str, str]:
        """Two sentences that say the same."""
        if self.random.random() < 0.5:
            return capital(self.say(0, 0)) + ".", capital(self.say(0, 0)) + "."
        forms = self.random.choice(self.kind["events"])[1].split("|")
        first, second = (form.format(s=self.subjects[0]) for form in self.random.sample(forms, 2))
        return f"{capital(first)}.", f"{capital(second)}."

    def two_subjects(self) -> Row:
        clauses = self.random.sample([self.say(0, 0), self.say(1, 0)], 2)
        link = self.random.choice([", while ", ", and ", "; ", ""])
        text = _prose(link.join(clauses)) if link else _prose(*clauses)
        return self._asked(text, [(0, 0, 0, TRUE), (0, 0, 1, FALSE), (2, 0, 0, OPEN)])

    def one_subject(self) -> Row:
        text = _prose(*self.random.sample([self.say(0, 0), self.say(0, 1)], 2))
        text = self.random.choice([text, _prose(self.say(0, 0))])
        choices = [(0, 0, 0, TRUE), (0, 0, 1, FALSE), (1, 0, 1, OPEN), (0, 2, 0, OPEN)]
        return self._asked(text, [*choices, choices[0], (1, 0, 0, OPEN)])

    def two_years(self) -> Row:
        yearly = [at for at, each in enumerate(self.properties) if each[0].endswith("*")]
        if not yearly:
            return self.two_facts()
        fact, years = yearly[0], self.random.sample(range(2005, 2026), 3)
        first, second = (f"{self.say(0, fact, at)} in {years[at]}" for at in (0, 1))
        brief = f"{first} and {self.values[fact][1]} in {years[1]}"
        against = f"{first}, against {self.values[fact][1]} in {years[1]}"
        text = self.random.choice([_prose(first, second), _prose(brief), _prose(against)])
        at = self.random.randrange(2)
        choices = [(at, at, TRUE), (at, 1 - at, FALSE), (2, self.random.randrange(3), OPEN)]
        year, value, label = self.random.choice(choices)
        return row(_prose(f"{self.say(0, fact, value)} in {years[year]}"), label, text)

    def two_facts(self) -> Row:
        text = _prose(*self.random.sample([self.say(0, 0), self.say(0, 1)], 2))
        fact, value, label = self.random.choice([(1, 0, TRUE), (1, 1, FALSE), (2, 0, OPEN)])
        first, second = self.random.sample([self.say(0, 0), self.say(0, fact, value)], 2)
        subject = f"{self.subjects[0]} "
        claim = f"{first} and {second.removeprefix(subject)}"
        if first.startswith(subject) and second.startswith(subject) and self.random.random() < 0.4:
            which = "who" if self.kind is _FACTS["person"] else "which"
            rests = first.removeprefix(subject), second.removeprefix(subject)
            claim = f"{self.subjects[0]}, {which} {rests[0]}, {rests[1]}"
        return row(_prose(claim), label, text)

    def table(self) -> Row:
        order = self.random.sample(range(3), 3)
        shown = self.random.sample([0, 1], 2) if self.random.random() < 0.6 else [0]
        header = ["Name", *(self.properties[at][0].rstrip("*") for at in order)]
        body = [[self._label(one), *(self.values[at][one] for at in order)] for one in shown]
        text = "\n".join(f"| {' | '.join(cells)} |" for cells in (header, ["---"] * 4, *body))
        for other in (1, 2):
            # The hard case is the right figure from the wrong column.
            if self.properties[other][1] == self.properties[0][1]:
                self.values[0][1] = self.values[other][0]
        return self._asked(text, [(0, 0, 0, TRUE), (0, 0, 1, FALSE)] * 2 + [(2, 0, 0, OPEN)])

    def headings(self) -> Row:
        shown = self.random.sample([0, 1], 2) if self.random.random() < 0.5 else [0]
        called = self.random.choice(["she", "he"]) if self.kind is _FACTS["person"] else "it"
        text = "\n\n".join(
            f"## {self._label(one)}\n\n{_prose(self.say(one, 0, called=called))}" for one in shown
        )
        unseen = [(2, 0, self.random.randrange(2), OPEN)]
        return self._asked(text, [(0, 0, 0, TRUE), (0, 0, 1, FALSE), *unseen])

    def answer(self) -> Row:
        question = self.properties[0][2].format(s=self.subjects[0])
        text = f"{question}?\n\n{capital(self.values[0][0])}."
        return self._asked(text, [(0, 0, 0, TRUE), (0, 0, 1, FALSE)] * 2 + [(0, 1, 0, OPEN)])

    def correction(self) -> Row:
        right = self.say(0, 0)
        forms = _CORRECTIONS if right.endswith(self.values[0][0]) else _CORRECTIONS[1:]
        text = self.random.choice(forms).format(
            right=right, wrong=self.say(0, 0, 1), old=self.values[0][1]
        )
        return self._asked(capital(text), [(0, 0, 0, TRUE), (0, 0, 1, FALSE)])

    def event(self) -> Row:
        question, *forms = self.random.choice(self.kind["events"])
        given, claimed = self.random.randrange(3), self.random.choice([0, 0, 1])
        text, claim = (self.random.choice(forms[at].split("|")) for at in (given, claimed))
        text = _prose(text.format(s=self.subjects[0]))
        if self.random.random() < 0.25:
            reply = ("Yes.", "No.", "That is still to be announced.")[given]
            text = f"{question.format(s=self.subjects[0])}?\n\n{reply}"
        elif self.random.random() < 0.5:
            text = " ".join(self.random.sample([text, _prose(self.say(0, 0))], 2))
        subject = int(self.random.random() < 0.12)
        label = OPEN if given == 2 or subject else TRUE if given == claimed else FALSE
        return row(_prose(claim.format(s=self.subjects[subject])), label, text)

    def _asked(self, text: str, choices: list[tuple[int, int, int, str]]) -> Row:
        subject, fact, value, label = self.random.choice(choices)
        return row(_prose(self.say(subject, fact, value)), label, text)

    def _label(self, subject: int) -> str:
        return self.subjects[subject].removeprefix("the ")

    def _distinct(self, make: Callable[[], str]) -> list[str]:
        made: dict[str, None] = {}
        while len(made) < 3:
            made[make()] = None
        return list(made)

    def _value(self, kind: str) -> str:
        random, between = self.random, self.random.randint
        month = random.choice(WORDING["kinds"]["month"])
        return {
            "count": f"{between(11, 990) * random.choice([1, 10, 100, 7]):,}",
            "small": str(between(3, 95)),
            "year": str(between(1890, 2022)),
            "share": random.choice([f"{between(2, 95)}%", f"{between(11, 399) / 10}%"]),
            "money": f"{self._currency}{between(4, 400)}",
            "large money": f"{self._currency}{between(11, 900) / 10:g} million",
            "date": f"{between(1, 28)} {month} {between(2015, 2024)}",
            "place": name(random),
            "person": f"{name(random)} {name(random)}",
        }[kind]


def _prose(*clauses: str) -> str:
    return " ".join(f"{capital(clause)}." for clause in clauses)


SHARES: dict[Callable[[Scene], Row], int] = {
    Scene.two_subjects: 3,
    Scene.one_subject: 3,
    Scene.two_years: 5,
    Scene.two_facts: 4,
    Scene.table: 4,
    Scene.headings: 3,
    Scene.answer: 1,
    Scene.correction: 2,
    Scene.event: 7,
}


def invented(random: Random) -> Row:
    (make,) = random.choices(list(SHARES), list(SHARES.values()))
    return make(Scene(random))
