"""The `Label: ` that opens a sentence: a speaker, a question or answer, a myth or fact."""

import re
from collections import Counter
from enum import Enum, auto
from functools import cached_property

from msgspec import Struct

from kbkit.text import wordlists

_NAME = (
    r"[^\W\d_a-z][\w.'’-]{0,24}+(?:,? (?:[^\W_a-z]|#\d|(?:de|van|von|al)\b)[\w.'’-]{0,24}+){0,4}"
)
_LABEL = (
    rf"[*_]{{0,2}}({_NAME})(?: ?[(\[]([^)\]\n]{{1,40}})[)\]])?[*_]{{0,2}} ?:[*_]{{0,2}}(?:\s++|$)"
)
_AT_START = re.compile(_LABEL)
_ANYWHERE = re.compile(rf"(?:^[ \t]*+|(?<=[.!?] )){_LABEL}", re.MULTILINE)
_FIRST_PERSON = re.compile(r"\b(?:I|[Ww]e|[Yy]ou|[Mm]y|[Oo]ur)\b")
_SENTENCE_END = re.compile(r"[.!?](?!\w)")
_NEXT_TURN = re.compile(r"\n(?:\s*\n|[^\n:]{1,40}:)")
_WORD = re.compile(r"[^\W\d]+(?:['’]s)?")
_KNOWN = wordlists.DOUBTED_LABELS | wordlists.TRUSTED_LABELS
_TURN_OPENING = 400
_LONG_LEAD = 90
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
            return None
        role = Role.SPEAKER if found[2] == CONTINUED else _named_role(found[1])
        role = role or self._speaking_role(found)
        return Label(found[1], role, found.end()) if role else None

    def _speaking_role(self, label: re.Match[str]) -> Role | None:
        name, aside = label.groups()
        if not wordlists.ROLES.isdisjoint(_WORD.findall(name.lower())):
            return Role.SPEAKER
        if name.removeprefix("THE ").partition(" ")[0].title() in wordlists.STARTERS:
            return None
        turns, speech = self._turns, self._speech(label)
        is_personal = _FIRST_PERSON.search(speech) is not None
        if name.isupper():
            if turns[name] > 1 or is_personal or sum(map(str.isupper, turns)) > 1:
                return Role.SPEAKER
            # A lone place before an article's long first sentence is its dateline.
            is_dateline = aside or (not label.start() and label.endpos - label.end() > _LONG_LEAD)
            return None if is_dateline or not _SENTENCE_END.search(speech) else Role.REMARK
        if name in turns and self._is_dialogue:
            return Role.SPEAKER
        return Role.REMARK if is_personal else None

    def _speech(self, label: re.Match[str]) -> str:
        return _NEXT_TURN.split(self._text[label.end() : label.end() + _TURN_OPENING], 1)[0]

    @cached_property
    def _spoken(self) -> list[tuple[str, str]]:
        labels = (each for each in _ANYWHERE.finditer(self._text) if not _named_role(each[1]))
        turns = ((label[1], self._speech(label)) for label in labels)
        return [(name, speech) for name, speech in turns if _SENTENCE_END.search(speech)]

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
