"""The `Label: ` that opens a sentence: a speaker, a question or answer, a myth or fact."""

import re
from collections import Counter
from enum import Enum, auto
from functools import cached_property

from msgspec import Struct

from kbkit.text import wordlists
from kbkit.text.blocks import has_ended

_NAME = (
    r"[^\W\d_a-z][\w.'’-]{0,24}+(?:,? (?:[^\W_a-z]|#\d|(?:de|van|von|al)\b)[\w.'’-]{0,24}+){0,4}"
)
_TIME = r"\[?\d\d?(?::\d\d){1,2}\]? "
_ASIDE = r" ?[(\[]([^)\]\n]{1,40})[)\]]"
_BOLD = "[*_]{0,2}"
_LABEL = rf"(?:{_TIME})?{_BOLD}({_NAME})(?:{_ASIDE})?{_BOLD} ?:{_BOLD}(?:\s++|$)"
_AT_START = re.compile(_LABEL)
_ANYWHERE = re.compile(rf"(?:^[ \t]*+|(?<=[.!?] )){_LABEL}", re.MULTILINE)
# Labels so well known that they need no colon: "Myth 2 - ", "Myth 2. ", "Q. ".
WITHOUT_COLON = re.compile(
    r"\**+((?i:myth|fact|claim|rumou?r|reality|truth)(?: #?\d++)?+(?=\**+ ?[-–—] |(?<=\d)\.)"
    r"|[QA]\d*+(?=\.))()\**+(?: ?[-–—]|\.)\**+(?:\s++|$)"
)
_TOPIC = re.compile(r"\**+([A-Z][^\s:.!?*]*+(?: [^\s:.!?*]++){0,3})\**+:\**+\s")
_FIRST_PERSON = re.compile(r"\b(?:I(?=['’]| [a-z])|[Mm]y|me)\b")
_NEXT_TURN = re.compile(r"\n(?:\s*\n|[^\n:]{1,40}:)")
_WORD = re.compile(r"[^\W\d]+(?:['’]s)?")
_KNOWN = wordlists.DOUBTED_LABELS | wordlists.TRUSTED_LABELS
_TURN_OPENING = 400
_LONG_LEAD = 90
_LONGEST_VALUE = 12
CONTINUED = "continued"


class Role(Enum):
    QUESTION = auto()
    ANSWER = auto()
    STANDING = auto()
    """Myth, Fact, Claim and their like."""
    SPEAKER = auto()
    REMARK = auto()
    """A speaker who is quoted for one paragraph, outside a transcript."""
    SECTION = auto()


class Label(Struct, frozen=True):
    name: str
    role: Role
    end: int


class Labels:
    """Reads the labels of one text, in which speakers are told by their taking turns."""

    def __init__(self, text: str) -> None:
        self._text = text

    def at(self, start: int, end: int) -> Label | None:
        """The label that opens `text[start:end]`, if it has one."""
        found = _AT_START.match(self._text, start, end)
        if not found:
            found = WITHOUT_COLON.match(self._text, start, end)
            if not found or (found[1][0] == "A" and not self._has_questions):
                return None
        role = Role.SPEAKER if found[2] == CONTINUED else _named_role(found[1])
        role = role or self._speaking_role(found)
        return Label(found[1], role, found.end()) if role else None

    def topic_at(self, start: int, end: int) -> str:
        """Any other few words before a colon, as in "Part-time staff: "."""
        found = _TOPIC.match(self._text, start, end)
        return f"{found[1]}:" if found else ""

    def _speaking_role(self, label: re.Match[str]) -> Role | None:
        name, aside = label.groups()
        speech = self._speech(label)
        if speech and not wordlists.ROLES.isdisjoint(_WORD.findall(name.lower())):
            return Role.SPEAKER
        if not speech or name.removeprefix("THE ").split()[0].title() in wordlists.STARTERS:
            return None
        turns, is_personal = self._turns, _FIRST_PERSON.search(speech)
        if (turns[name] > 1 or is_personal) if name.isupper() else self._is_dialogue:
            return Role.SPEAKER
        # With so little to go on, a label on a line of its own is an ordinary lead-in.
        if label.end() == label.endpos:
            return None
        if not name.isupper():
            return Role.REMARK if is_personal else None
        if self._has_sections:
            return Role.SECTION
        if len(turns) > 1:
            return Role.SPEAKER
        # A lone place before an article's long first sentence is its dateline.
        is_dateline = aside or (not label.start() and label.endpos - label.end() > _LONG_LEAD)
        return None if is_dateline else Role.REMARK

    def _speech(self, label: re.Match[str]) -> str:
        """The first words after a label, unless they are a field's value or a list."""
        opening = self._text[label.end() : label.end() + _TURN_OPENING].lstrip()
        speech = _NEXT_TURN.split(opening, 1)[0].rstrip()
        is_sentence = has_ended(speech) or speech.count(" ") >= _LONGEST_VALUE
        return speech if is_sentence and not speech.startswith(("- ", "* ", "1. ", "|")) else ""

    @cached_property
    def _has_questions(self) -> bool:
        """Without a "Q.", an "A." is an initial."""
        return re.search(r"^\**+Q\d*+\.", self._text, re.MULTILINE) is not None

    @cached_property
    def _all(self) -> list[re.Match[str]]:
        return list(_ANYWHERE.finditer(self._text))

    @cached_property
    def _has_sections(self) -> bool:
        capitals = (each[1] for each in self._all if each[1].isupper())
        return sum(_named_role(name) is Role.SECTION for name in capitals) > 1

    @cached_property
    def _spoken(self) -> list[tuple[str, str]]:
        turns = ((each[1], self._speech(each)) for each in self._all if not _named_role(each[1]))
        return [(name, speech) for name, speech in turns if speech]

    @cached_property
    def _turns(self) -> Counter[str]:
        return Counter(name for name, _ in self._spoken)

    @cached_property
    def _is_dialogue(self) -> bool:
        """The fields of records repeat as speakers do, but neither ask nor say "I"."""
        return 1 < len(self._turns) < len(self._spoken) and any(
            "?" in speech or _FIRST_PERSON.search(speech) for _, speech in self._spoken
        )


def _named_role(name: str) -> Role | None:
    words = [word for word in _WORD.findall(name.lower()) if word not in ("the", "our", "no")]
    if len(words) == 1 and words[0] in wordlists.QUESTION_LABELS:
        return Role.QUESTION
    if len(words) == 1 and words[0] in wordlists.ANSWER_LABELS:
        return Role.ANSWER
    if 0 < len(words) <= 2 and words[-1] in _KNOWN:
        return Role.STANDING
    return None if wordlists.SECTION_LABELS.isdisjoint(words) else Role.SECTION
