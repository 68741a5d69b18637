"""Telling what a document asserts from what it only reports somebody as saying.

An entailment model takes "X said that P" to confirm P. These rules of English punctuation and
reporting verbs find the part of a sentence that is in another voice.
"""

import re
from collections import Counter

from kbkit.evidence.candidates import term_set

# How far back an open quotation or a transcript's speaker is looked for.
_LOOK_BACK = 5000
_SHORT_NOTICE = 500
_CUES_IN_REPORTAGE = 3

# Verbs that leave the truth open. "Show", "find", "confirm" and "reveal" vouch for it instead.
_SAYS = r"""
    (?:(?<!is\ )(?<!are\ )(?<!be\ )said|says?|saying|told|tells|telling|tweet(?:s|ed|ing)
    |(?:claim|assert|insist|contend|boast|warn|complain|proclaim|maintain(?=\w*\ that))(?:s|ed|ing)?
    |(?:alleg|argu|accus|believ|speculat|theori[sz])(?:e|es|ed|ing)|bragg(?:ed|ing)|brags?
    |testified|vow(?:s|ed)|thinks?|quoted|repeat(?:s|ed|ing)(?=\ (?:that|his|her|their))
    |(?:stat|declar|charg|announc)(?:es|ed|ing)(?=\ that|[,:]|\ ["“])
    |(?:wrote|writes|added|adding|posted|replied|responded|remarked|continued|shouted|put\ it)
        (?=(?:\ (?:on|in)(?:\ \S+){1,3})?(?:\ that|[,:]\ ["“]|:|\ ["“]))
    |(?:s?he|posts?|videos?|critics|opponents|been|(?-i:[A-Z][a-z]+(?<!This)(?<!Data)))
        \ (?:has\ )?suggest(?:s|ed)
    |(?:called|calls|calling|labell?ed|dismissed|dubbed)(?=\ [^"“]{1,60}["“]))
"""
_HEARSAY = r"""
    (?:(?:myth|rumou?r|hoax|notion|idea|belief|allegation|assertion|accusation|statement|lie
        |falsehood|misconception|suggestion|contention|insistence|conspiracy\ theory)s?\ that
    |allegedly|supposedly|purportedly|reportedly|rumou?red|said\ to
    |in\ (?:the\ (?:words|view|opinion)\ of|(?:his|her|their|\w+['’]s)\ (?:words|view|opinion)))
"""
_RECORDS = r"""
    (?:data|census|stud(?:y|ies)|figures|statistics|records?|surveys?|analys[ie]s|measurements
    |estimates?|results|findings|research|report|criteria|guidelines)
"""
_CUE = re.compile(rf"(?<![\w-])(?:{_SAYS}|{_HEARSAY})(?![\w-])", re.VERBOSE | re.IGNORECASE)
_ACCORDING = re.compile(
    rf"\baccording\ to\b(?![^,;.]{{0,60}}\b{_RECORDS}\b)", re.VERBOSE | re.IGNORECASE
)
_AUTHORS = re.compile(r"\b(?:we|our)\b(?: \w+){0,2} $", re.IGNORECASE)
# A noun, as in "insurance claims rose" or "the claim was filed", or a passive, "was accused of".
_NO_SPEECH = re.compile(
    r"(?:claims?|warning|saying) (?:of|for|from|against|was|were|are|have|rose|fell|data)\b"
    r"|claim(?:s|ed|ing) (?:\S+ ){1,4}(?:lives|victims|titles?|victory|the throne)\b"
    r"|boast(?:s|ed|ing) (?:an?|the|\d)|think tank",
    re.IGNORECASE,
)
_TRAILING_SOURCE = re.compile(
    r"[,—–\"”’](?!\s*(?:and|but|after|which|who|while|so|though)\b)\s*(?:[^\s,]+\s+){0,7}$"
)
_OWN_VOICE_RESUMES = re.compile(
    r"[,;—–]\s*(?:but|yet|however|although|though|whereas|in fact|and (?:indeed|records|data))\b",
    re.IGNORECASE,
)
_CONFIRMED = re.compile(r"\b(?:correctly|rightly|accurately)\b", re.IGNORECASE)
_QUOTATION = re.compile(
    r"""“[^”\n]*”?|(?<![\w.,!?])"(?=\S)[^"\n]*"?|``.*?(?:''|$)|«[^»\n]*»?
    |(?<![\w.,!?])['‘](?=[A-Z])(?:[^'’\n]|['’](?=\w))*[.,!?]['’]""",
    re.VERBOSE | re.MULTILINE,
)
_QUOTED_WORDS = 4  # Anything shorter is more likely a title or a nickname than speech.
_SPEAKER = re.compile(r"^[ \t]*((?:[A-Z][\w.'’-]*,? ?){1,4})(?:\([^)\n]{1,40}\))?: ", re.MULTILINE)
_SECTION = re.compile(
    r"abstract|aim|answer|background|caution|conclusion|context|definition|description|design"
    r"|discussion|example|fact|finding|implication|importance|interpretation|intervention"
    r"|introduction|limitation|measure|method|note|objective|outcome|overview|participant|patient"
    r"|purpose|rating|relevance|result|ruling|setting|significance|summary|truth|update|verdict"
    r"|warning|correction|reality|data|study|case|rationale|hypothesis|subject|evidence|^a$",
    re.IGNORECASE,
)
_FIRST_PERSON = re.compile(r"\b(?:I|[Ww]e|[Yy]ou|[Mm]y|[Oo]ur)\b")
_TITLES = re.compile(r"(?:Mr|Mrs|Ms|Dr|Sen|Rep|Gov|Senator|President|Mayor|Claim|Myth|Rumou?r)\b")


def only_reports(claim: str, document: str, start: int, end: int) -> bool:
    """Whether some of what `document[start:end]` says of the claim is in another voice alone."""
    sentence = document[start:end]
    if claim_cues := _cues(claim):
        # A report bears out a claim about what somebody said, unless it has that at second hand.
        speaker, cues = term_set(claim[: claim_cues[0].start()]), _cues(sentence)
        return len(cues) > 1 and not speaker & term_set(sentence[: cues[0].start()])
    spans = _reported_spans(document, start, end)
    own = list(sentence)
    for first, last in spans:
        own[first:last] = " " * len(own[first:last])
    wanted = term_set(claim)
    asserted = wanted & term_set("".join(own))
    reported = wanted & term_set(" ".join(sentence[first:last] for first, last in spans))
    return bool(spans) and not reported < asserted


def relays_speech(document: str) -> bool:
    """Whether a document is largely about what people say, as most news and opinion is."""
    opening = document[:_LOOK_BACK]
    return len(_cues(opening)) >= _CUES_IN_REPORTAGE


def is_hearsay_title(title: str) -> bool:
    """Whether a title asks or quotes, as in "Smith: taxes fell", and so asserts nothing."""
    speaker = _SPEAKER.match(title)
    is_quote = speaker is not None and len(title[speaker.end() :].split()) >= _QUOTED_WORDS
    is_long = len(title.split()) >= _QUOTED_WORDS
    return is_quote or (is_long and ("?" in title or bool(_cues(title) or _quotations(title))))


def _cues(sentence: str) -> list[re.Match[str]]:
    return [
        cue
        for cue in (*_CUE.finditer(sentence), *_ACCORDING.finditer(sentence))
        if not _NO_SPEECH.match(sentence, cue.start())
        and not _AUTHORS.search(sentence[max(0, cue.start() - 40) : cue.start()])
    ]


def _quotations(text: str) -> list[tuple[int, int]]:
    return [q.span() for q in _QUOTATION.finditer(text) if len(q[0].split()) >= _QUOTED_WORDS]


def _reported_spans(document: str, start: int, end: int) -> list[tuple[int, int]]:
    """The parts of a sentence in another voice, counted from its start."""
    origin = max(0, start - _LOOK_BACK)
    lead, sentence = document[origin:start], document[start:end]
    if _in_transcript(document[origin : end + _LOOK_BACK], len(lead), len(sentence)):
        return [(0, len(sentence))]
    spans = [
        (max(0, first - len(lead)), last - len(lead))
        for first, last in _quotations(lead + sentence)
        if last > len(lead) and not _is_name((lead + sentence)[first:last])
    ]
    if _CONFIRMED.search(sentence):
        return []
    for cue in _cues(sentence):
        resumes = _OWN_VOICE_RESUMES.search(sentence, cue.end())
        # "P, the senator said" and "X allegedly did it" report what comes before the cue as well.
        backwards = cue[0].lower().endswith(("ly", "said to")) or (
            _TRAILING_SOURCE.search(sentence[max(0, cue.start() - 120) : cue.start()])
            and not sentence.startswith(" that", cue.end())
        )
        spans.append((0 if backwards else cue.end(), resumes.start() if resumes else len(sentence)))
    return spans


def _is_name(quotation: str) -> bool:
    """A song or book in quotation marks has its longer words capitalised."""
    words = [word for word in re.findall(r"[^\W\d]+", quotation) if len(word) > 3]
    return not quotation.isupper() and all(word[0].isupper() for word in words)


def _in_transcript(text: str, start: int, length: int) -> bool:
    """Whether the sentence follows a speaker's label, such as "SMITH:" or "Mayor Smith:"."""
    labels = list(_SPEAKER.finditer(text))
    earlier = [label for label in labels if label.start(1) <= start]
    if not earlier or _SECTION.search((last := earlier[-1])[1].strip()):
        return False
    takes_turns = Counter(label[1] for label in labels)[last[1]] > 1
    if "\n" in text[last.end() : start]:
        return takes_turns and last[1].isupper()
    speech = text[last.end() : start + length]
    # A lone label in capitals at the head of an article is its dateline.
    is_dateline = "(" in last[0] or (len(labels) == 1 and len(text) > _SHORT_NOTICE)
    looks_spoken = (
        (last[1].isupper() and not is_dateline)
        or _TITLES.match(last[1].title())
        or _FIRST_PERSON.search(speech)
    )
    return takes_turns or bool(looks_spoken)
