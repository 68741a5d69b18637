"""Fact-checks as documents. The text states the finding, so a debunked claim supports nothing."""

import re

from msgspec.structs import asdict
from xxhash import xxh32_hexdigest

from kbkit.records import Document, Label
from kbkit.sources.claim_reviews import ClaimReview, claim_reviews
from kbkit.sources.fields import Fields, as_object, known, simple_fields
from kbkit.sources.layouts import plain
from kbkit.sources.pieces import Filtered, ReadOptions, Record
from kbkit.text.sentences import sentence_spans

# Models read "it is an open question whether" or "it may be that" as taking a side.
_WORDING = {
    Label.SUPPORTED: ("It is true that", "Yes."),
    Label.REFUTED: ("It is false that", "No."),
    None: ("The reviewer was asked whether", "The review does not settle this."),
}
_QUOTED = re.compile(r"""["“'‘«]([^"“”«»]*)["”'’»]\.?""")
_LEAD = re.compile(r"\A(?:Says(?: that)?|(?i:claim):) ")
_END = re.compile(r"""[.!?…]{1,4}(?=["”'’»)]{0,3}$)""")
_YES_OR_NO = re.compile(r"(?:Did|Do|Does|Is|Are|Was|Were|Has|Have|Had|Can|Could|Will|Would) .*\?")
_COMMON_START = re.compile(
    r"(?:The|An?|This|That|These|Those|There|It|He|She|They|We|You|All|No|In|On|If|Most)(?= )"
)


def read(fields: Fields, options: ReadOptions) -> Record | list[Record]:
    reviews = claim_reviews(fields)
    if reviews is None:
        return plain.read(fields, options)
    return [_document(review, fields) for review in reviews] or Filtered("no fact-check")


def _document(review: ClaimReview, fields: Fields) -> Document:
    # The headline and the explanation often repeat the claim, so neither is evidence.
    parts = asdict(review)
    others = {
        name: value
        for name, value in simple_fields(fields).items()
        if value not in parts.values() and name[:1] != "@" and as_object(value) is value
    }
    del parts["id"], parts["label"]
    parts["source"] = parts.pop("reviewer")
    meta = others | known(parts)
    # One article may rate several claims.
    id_ = review.id or (review.url and f"{review.url}#{xxh32_hexdigest(review.claim.encode())}")
    return Document(id_, review.reviewer, finding(review.claim, review.label), meta)


def finding(claim: str, label: Label | None) -> str:
    """What a review found. Every sentence carries the rating, so any one may be read alone."""
    claim = _LEAD.sub("", claim)
    claim = quoted[1].strip() if (quoted := _QUOTED.fullmatch(claim)) else claim
    sentences = [claim[start:end] for start, end in sentence_spans(claim)]
    if not sentences:
        return ""
    lead, answer = _WORDING[label]
    if len(sentences) == 1 and _YES_OR_NO.fullmatch(claim):
        return f"{claim}\n\n{answer}"
    # A model takes the second half of "It is false that A and that B" to be asserted.
    return " ".join(f"{lead} {_clause(sentence)}." for sentence in sentences)


def _clause(sentence: str) -> str:
    clause = _END.sub("", sentence)
    return clause[0].lower() + clause[1:] if _COMMON_START.match(clause) else clause
