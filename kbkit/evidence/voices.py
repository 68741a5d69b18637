"""The parts of one sentence that are quoted, or that follow a word such as "said"."""

import re

from kbkit.evidence import reporting_words as listed
from kbkit.text.sentences import Span
from kbkit.text.wordlists import any_of

_CUE = re.compile(
    rf"(?:{any_of(listed.NOT_SPEECH)}|\d\ claims)(?!\ that)"
    rf"|\bclaim\w*+(?!\ that)(?:\ (?!was|were|is|had)\S++){{0,4}}?\ {any_of(listed.PRIZES)}"
    rf"|{any_of(listed.SORTED)}\ according\ to"
    rf"|{any_of(listed.OWN_VOICE)}(?:\ \w++){{0,2}}?\ {any_of(listed.NEUTRAL | listed.DISTANCING)}"
    rf"|(?P<hearsay>{any_of(listed.HEARSAY)})|(?P<distancing>{any_of(listed.DISTANCING)})"
    rf"|(?P<neutral>{any_of(listed.NEUTRAL)})",
    re.I,
)
_RESUMES = re.compile(rf"[,;—–]\s*+{any_of(listed.OWN_VOICE_RESUMES)}", re.I)
_AFTER_SPEECH = re.compile(rf"[,—–\"”’](?!\s*+{any_of(listed.CONJUNCTIONS)}|s\b)[^,]{{0,60}}$")
_SOURCE_ENDS = re.compile(rf"[,;:.](?:\s|$)| {any_of(listed.PREPOSITIONS)}")
_KEEPER, _ORGANISATION, _PARTISAN, _FIGURE = (
    re.compile(any_of(each), re.I)
    for each in (listed.RECORD_KEEPERS, listed.ORGANISATIONS, listed.PARTISANS, listed.FIGURES)
)
_OWN_AFFAIRS = re.compile(r"(?: on \w+)?(?: that)? (?:its|it (?:had|has|employs|sold|made))\b")
_QUOTATION = re.compile(
    r"""“(?:[^”"]|(?<![.,!?])")*+[”"]?|(?<![\w.,!?])"(?=\S)[^"]*+"?|``.*?(?:''|$)|«[^»]*+»?
    |(?<!\w)‘(?=[A-Z])(?:[^’]|’(?=\w)|(?<=s)’(?=\ [a-z]))*+’?
    |(?<![\w.,!?])'(?=[A-Z])(?:[^']|'(?=\w)){1,999}+(?<=[.,!?])'\B""",
    re.VERBOSE | re.DOTALL,
)
_QUOTED_WORDS = 4  # Anything shorter is more likely a title or a nickname than speech.
_SOURCE_LENGTH = 150


def cues(sentence: str) -> list[re.Match[str]]:
    """The words that hand a sentence over to another voice."""
    return [cue for cue in _CUE.finditer(sentence) if cue.lastgroup]


def quotations(text: str) -> list[Span]:
    """Quoted speech, open or closed. A song or book has its longer words capitalised."""
    quoted = (q for q in _QUOTATION.finditer(text) if q[0].count(" ") >= _QUOTED_WORDS - 1)
    return [q.span() for q in quoted if q[0].isupper() or re.search(r"\b[a-z]{4}", q[0])]


def reported_spans(sentence: str, before: str, earlier: str) -> list[Span]:
    """What is in another voice. `before` may open a quotation, and `earlier` name an "it"."""
    told = cues(sentence)
    doubtful = [cue for cue in told if not is_evidence(sentence, cue, sentence, earlier)]
    shift = len(before)
    quoted = quotations(before + sentence) if doubtful or not told else []
    spans = [(max(0, first - shift), last - shift) for first, last in quoted if last > shift]
    for cue in doubtful:
        resumes = _RESUMES.search(sentence, cue.end())
        # "P, the senator said" and "X allegedly did it" report what comes before the cue as well.
        trails = _AFTER_SPEECH.search(sentence, max(0, cue.start() - 70), cue.start())
        opens = cue[0].endswith(("that", "whether")) or sentence.startswith(" that", cue.end())
        start = 0 if cue["hearsay"] or (trails and not opens) else cue.end()
        spans.append((start, resumes.start() if resumes else len(sentence)))
    return spans


def is_evidence(sentence: str, cue: re.Match[str], told: str, earlier: str = "") -> bool:
    """Whether the source of `told` keeps records, or is an organisation that gives figures."""
    source = _source(sentence, cue)
    if source.lower() == "it":
        source = _source(earlier, said[0]) if (said := cues(earlier)) else earlier
    head = _SOURCE_ENDS.split(source, 1)[0]
    if not cue["neutral"] or _PARTISAN.search(head):
        return False
    is_organisation = _ORGANISATION.search(head) or _OWN_AFFAIRS.match(sentence, cue.end())
    has_figure = re.search(r"\d", told) or _FIGURE.search(told)
    return bool(_KEEPER.search(head) or (is_organisation and has_figure))


def _source(sentence: str, cue: re.Match[str]) -> str:
    """The words that name who is speaking."""
    before = sentence[max(0, cue.start() - _SOURCE_LENGTH) : cue.start()].rstrip(" \"”’'")
    after = sentence[cue.end() : cue.end() + _SOURCE_LENGTH].lstrip()
    clauses = re.split(r",[\"”’]? | (?:and|but|after|when|while) ", before.rstrip(" ,"))
    if cue[0].lower() == "according to":
        return after
    # "P, said the agency", but "The agency, which is new, said that P".
    is_inverted = cue[0] in ("said", "says") and not after.startswith("that ")
    if before.endswith(","):
        return after if is_inverted and not clauses[-1].startswith("wh") else clauses[0]
    return clauses[-1].strip()
