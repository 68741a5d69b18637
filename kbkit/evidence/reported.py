"""Telling what a document asserts from what it only reports, asks or disowns.

An entailment model takes "X said that P" to confirm P. This guard holds for any verifier.
"""

import re
from collections.abc import Sequence

from kbkit.evidence import reporting_words as listed
from kbkit.evidence.voices import cues, is_evidence, quotations, reported_spans
from kbkit.text import tables, wordlists
from kbkit.text.analyzer import term_set
from kbkit.text.passages import antecedent, statement_text
from kbkit.text.structure import Kind, Statement
from kbkit.text.wordlists import any_of

# How many statements away an open quotation or a denial is looked for.
_REACH = 8
_NEAR = 3
_OPENING = 5000
_CUES_IN_REPORTAGE = 3
_LABEL = r"(?:^|[.:?] )(?:the )?{}[ #\d]*+"
_DOUBTED = any_of(wordlists.DOUBTED_LABELS | listed.DOUBTED_HEADINGS)
_DOUBTED_LABEL = re.compile(_LABEL.format(_DOUBTED) + "(?::|$)", re.I)
_TRUSTED_LABEL = re.compile(_LABEL.format(any_of(wordlists.TRUSTED_LABELS)) + ":?$", re.I)
_DOUBT, _ANSWER = re.compile(any_of(listed.DOUBTS), re.I), re.compile(any_of(listed.ANSWERS), re.I)
_YES_OR_NO = re.compile(rf"(?:^|[.:?] ){any_of(wordlists.AUXILIARIES)}[^.:?]*+\?", re.I)
_THAT, _DENIAL = any_of(listed.DEICTICS), any_of(listed.DENIALS)
_DISOWNS = re.compile(
    rf"(?:\w++,? ){{0,3}}{_THAT}(?:['’]s)?(?:,? [\w'’]++){{0,5}},? {_DENIAL}(?=[.,;:!]| and|$)"
    rf"|(?:\w++,? )?(?:none|neither) of (?:\w++ ){{1,4}}(?:true|happened)\b(?! of)"
    rf"|(?:\w++ ){{0,3}}no (?:evidence|truth|proof) (?:\w++ ){{1,4}}{_THAT}[.,;]"
    r"|(?:at least,? )?(?:or so|that(?:['’]s|,? (?:\w++,? ){0,2}is) what) (?:\S++ ){1,5}"
    r"(?:says?|said|claims?|claimed|goes)\b"
    rf"|{_DENIAL}[.!]?$",
    re.I,
)
_CLOSES_FIRST = re.compile(r"""[^“”"\n]*+(?<=[.,!?])["”](?!\w)""")
_ALL_OF_IT = re.compile(any_of(listed.ALL_OF_IT), re.I)
_QUOTED_TITLE = re.compile(r"(?:[A-Z][\w.'’-]*+ ?){1,4}: (?:\S++ ){3}\S")


def only_reports(claim: str, text: str, statements: Sequence[Statement], index: int) -> bool:
    """Whether some of what a statement says on the claim's subject is in another voice alone."""
    statement = statements[index]
    words, wanted = statement_text(text, statement), term_set(claim)
    if _is_doubted(statement):
        return True
    if said := cues(claim):
        # A report bears out a claim about what somebody said, unless it has that at second hand.
        speaker, told = term_set(claim[: said[0].start()]), cues(words)
        if statement.speaker:
            return bool(speaker) and speaker.isdisjoint(term_set(statement.speaker))
        return len(told) > 1 and speaker.isdisjoint(term_set(words[: told[0].start()]))
    if statement.is_question or statement.speaker or _is_disowned(text, statements, index):
        return True
    if _is_introduced_as_speech(statement, words) or _is_only_raised(wanted, statement, words):
        return True
    own, reported = _voices(text, statements, index)
    return bool(reported) and not wanted & term_set(reported) < wanted & term_set(own)


def relays_speech(text: str) -> bool:
    """Whether a document is largely about what people say, as most news and opinion is."""
    return len(cues(text[:_OPENING])) >= _CUES_IN_REPORTAGE


def is_hearsay_title(title: str) -> bool:
    """Whether a title asks or quotes, as in "Smith: taxes fell", and so asserts nothing."""
    title = title[:_OPENING]
    is_voiced = "?" in title or cues(title) or quotations(title) or _DOUBT.search(title)
    return bool(_QUOTED_TITLE.match(title) or (title.count(" ") >= 3 and is_voiced))


def _is_doubted(statement: Statement) -> bool:
    """Whether the nearest label, lead-in or heading that takes a side calls it a myth."""
    is_listed = statement.kind is not Kind.SENTENCE
    if any(map(_TRUSTED_LABEL.search, statement.header)):
        return False
    for depth, piece in enumerate((statement.lead_in, *statement.headings[::-1][:2])):
        if _TRUSTED_LABEL.search(piece):
            return False
        label = _DOUBTED_LABEL.search(piece)
        # Prose under "Myth 1: ..." or "Myths about bees" is where the truth is told.
        if (label and (not depth or label.end() == len(piece))) or (
            _DOUBT.search(piece) and not label and (is_listed or piece.endswith(":"))
        ):
            return True
    return False


def _is_introduced_as_speech(statement: Statement, words: str) -> bool:
    lead_in = statement.lead_in
    told = cues(lead_in) if lead_in.endswith(":") or ": " in lead_in else []
    if told:
        return not all(is_evidence(lead_in, cue, words) for cue in told)
    return statement.kind is Kind.QUOTE


def _is_only_raised(wanted: set[str], statement: Statement, words: str) -> bool:
    """Whether the claim is in a question or a myth above a statement that does not take it up."""
    asked = _YES_OR_NO.search if not _ANSWER.match(words) else lambda _: None
    pieces = (statement.lead_in, *statement.headings)
    raised = " ".join(piece for piece in pieces if asked(piece) or _DOUBTED_LABEL.search(piece))
    return 2 * len(wanted & term_set(words)) < len(wanted & term_set(raised))


def _is_disowned(text: str, statements: Sequence[Statement], index: int) -> bool:
    """Whether a later sentence calls it false: the next one, or one on its whole paragraph."""
    statement = statements[index]
    for at, later in enumerate(statements[index + 1 : index + _REACH], index + 1):
        # News gives each sentence a paragraph of its own.
        is_own = statements[at - 1].block == statement.block
        is_near = at <= index + _NEAR and later.headings == statement.headings
        if not (is_own or is_near) or later.speaker:
            break
        words = statement_text(text, later)
        is_rating = _TRUSTED_LABEL.search(later.lead_in)
        if (denial := _DISOWNS.match(words)) and (
            at == index + 1 or _ALL_OF_IT.search(denial[0]) or (is_rating and is_own)
        ):
            return True
    return False


def _voices(text: str, statements: Sequence[Statement], index: int) -> tuple[str, str]:
    """A statement's words in the text's own voice, and those in another's."""
    statement = statements[index]
    words = text[statement.start : statement.end]
    if statement.kind is Kind.ROW:
        cells = tables.cells_of(words, statement.header)
        names = cells[:1] * 2 if tables.lists_properties(statement.header) else statement.header
        pairs = list(zip(names, cells, strict=False))
        reported = " ".join(cell for name, cell in pairs if _DOUBTED_LABEL.search(name))
        return " ".join(cell for name, cell in pairs if not _DOUBTED_LABEL.search(name)), reported
    nearby = statements[max(0, index - _REACH) : index + 1]
    origin = next(each.start for each in nearby if each.block == statement.block)
    named = antecedent(text, statements, index)
    earlier = "" if named is None else statement_text(text, statements[named])
    # A passage may start inside a quotation, whose first mark is then the closing one.
    opener = "“" if _CLOSES_FIRST.match(text, origin, statement.end + _OPENING) else ""
    spans = reported_spans(words, opener + text[origin : statement.start], earlier)
    own = list(words)
    for first, last in spans:
        own[first:last] = " " * len(own[first:last])
    return "".join(own), " ".join(words[first:last] for first, last in spans)
