"""What fact-checkers' ratings say of a claim: true, false, or neither."""

import re
import unicodedata

from kbkit.records import Label
from kbkit.sources.fields import field_key

# Only ratings that leave no doubt. "Mostly false", "misleading" and "satire" are in neither list.
_WORDS = {
    Label.SUPPORTED: """true correct accurate confirmed legit correctattribution geppettocheckmark
        thegeppettocheckmark supported verdadero verdadera verdad cierto verdadeiro verdade vrai
        wahr richtig stimmt vero waar prawda pravda dogru benar sant правда صحيح सच""",
    Label.REFUTED: """false untrue nottrue incorrect inaccurate wrong fake fakenews hoax fabricated
        pantsonfire pantsfire fourpinocchios 4pinocchios misattributed miscaptioned scam debunked
        refuted falseinformation falseclaim falso falsa bulo mentira errado faux infox falsch
        freierfunden bufala notiziafalsa onwaar nietwaar nep fałsz nepravda netacno netocno yanlıs
        yanlis salah hoaks keliru falskt ложь неправда фейк خطأ زائف كاذب झूठ गलत""",
}
_LEAD = re.compile(
    r"\A\W*(?:(?:this|that|it)(?: claim)?(?: is|['’]s) |(?:rating|verdict): )?", re.I
)
_CLAUSE_END = re.compile(r"[.:;!] | [-–—] ")
_RESERVATION = re.compile(r"\b(?:but|however|although|though|except|partly)\b", re.IGNORECASE)


def _key(rating: str) -> str:
    return field_key(unicodedata.normalize("NFKD", rating))


_LABELS = {_key(word): label for label, words in _WORDS.items() for word in words.split()}


def rating_label(rating: str) -> Label | None:
    """The label of a rating in words. Some reviewers go on to explain: `False. It was 12.`"""
    first, *rest = _CLAUSE_END.split(_LEAD.sub("", rating), 1)
    label = _LABELS.get(_key(first))
    return None if label is Label.SUPPORTED and _RESERVATION.search("".join(rest)) else label


def scale_label(value: str, best: str, worst: str) -> Label | None:
    """The label of a rating at either end of its scale, which by default runs from 1 to 5."""
    try:
        ends = {float(best or 5): Label.SUPPORTED, float(worst or 1): Label.REFUTED}
        # A scale of -1 to -1 is how a reviewer says that there is none.
        return ends.get(float(value)) if len(ends) == 2 else None
    except ValueError:
        return None
