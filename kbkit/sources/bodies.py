"""A record's text, where more than one of its fields could be it."""

import re
from collections.abc import Callable, Sequence

from kbkit.sources.blocks import heading
from kbkit.sources.fields import (
    ANSWER_FIELDS,
    BODY_FIELDS,
    QUESTION_FIELDS,
    SUMMARY_FIELDS,
    TEXT_FIELDS,
    Fields,
    as_label,
    as_prose,
    field_key,
    find_field,
)
from kbkit.sources.markup import plain_text

type Chooser = Callable[[Fields], tuple[str, Sequence[str]]]
"""Gives a record's text, and the names of the fields that it was made of."""

# Prose that is about a document, and no part of it.
_ASIDE = re.compile(
    r"(?:note|comment|remark|feedback|bio|tag|title|headline)s?$|author|affiliation|address"
    r"|reference|citation|keyword|categor|funding|licen[cs]e|copyright|rights|disclaimer|caption"
)
_LIKE_BODY = re.compile(r"text|body|content|story|transcript|paragraphs")
_WORDS = re.compile(r"[^\W\d]{2}[ ,]++(?:\S++ ){3}|。")
_SENTENCE_END = re.compile(r"[^.]{2}[.!?][\"'”’)]?(?:\s|$)|。")
_OPENING = 600
_ONE_QUESTION = re.compile(r"(?:[^.?!]|[.?!](?! ))*+(?<=[?？])")


def text_chooser(names: Sequence[str], others: Sequence[str]) -> Chooser | None:
    """The chooser for records with these fields. `others` are those that have no other role."""
    usual = [name for key in TEXT_FIELDS if (name := find_field(names, None, [key]))]
    bodies = [name for name in usual if field_key(name) in BODY_FIELDS]
    question = find_field(names, None, QUESTION_FIELDS)
    answer = find_field(names, None, ANSWER_FIELDS)
    if question and answer and all(field_key(name) in SUMMARY_FIELDS for name in usual):
        return lambda fields: (_answered(fields[question], fields[answer]), (question, answer))
    if not usual:
        return None
    lesser = usual[len(bodies) :]
    unknown = [name for name in others if name not in usual and not is_aside(name)]
    if not set(map(field_key, lesser)) & set(SUMMARY_FIELDS):  # An abstract is a text in itself.
        unknown = [name for name in unknown if lesser and _LIKE_BODY.search(field_key(name))]

    def choose(fields: Fields) -> tuple[str, Sequence[str]]:
        for name in bodies:
            if text := as_prose(fields[name], "text"):
                return text, (name,)
        # An `article` or a `paragraph` is as often a number as a text.
        text, name = _longest(fields, lesser, _lesser_text)
        body, other = _longest(fields, unknown, prose_of) if lesser else ("", "")
        if len(body) > len(text):
            return (body if text in body else f"{text}\n\n{body}"), (name, other)
        return (text, (name,)) if text else (as_prose(fields[usual[0]], "text"), usual[:1])

    return choose


def _longest(
    fields: Fields, names: Sequence[str], text_of: Callable[[object], str]
) -> tuple[str, str]:
    best = "", ""
    for name in names:
        if len(text := text_of(fields[name])) > len(best[0]):
            best = text, name
    return best


def _lesser_text(value: object) -> str:
    """A structured abstract may be an object with an entry for each label."""
    if isinstance(value, dict) and len(value) > 1 and all(map(prose_of, value.values())):
        return "\n\n".join(f"{label}: {prose_of(text)}" for label, text in value.items())
    return _strings(value)


def _strings(value: object) -> str:
    is_list = isinstance(value, list) and all(isinstance(part, str) for part in value)
    return as_prose(value, "text") if is_list or isinstance(value, str) else ""


def is_aside(name: str) -> bool:
    return bool(_ASIDE.search(field_key(name)))


def prose_of(value: object) -> str:
    """The value's text if it is sentences, unlike a list of names, an address or JSON."""
    text = _strings(value)
    if " " not in text and "。" not in text:
        return ""
    text = plain_text(text) if text.startswith("<") else text
    has_sentence = len(text) > _OPENING or _SENTENCE_END.search(text)
    is_data = text.startswith(("{", '["', "['", "[{"))
    return text if has_sentence and not is_data and _WORDS.search(text, 0, _OPENING) else ""


def _answered(question: object, answer: object) -> str:
    """A question that does not look like one becomes a heading, which asserts nothing."""
    asked = " ".join(as_label(question, "question").split())
    if isinstance(answer, dict):  # SQuAD's and its successors'.
        answer = answer.get("text", answer)
    given = ("No.", "Yes.")[answer] if isinstance(answer, bool) else as_label(answer, "answer")
    if not given.strip():
        return ""
    return f"{asked if _ONE_QUESTION.fullmatch(asked) else heading(1, asked)}\n\n{given}".strip()
