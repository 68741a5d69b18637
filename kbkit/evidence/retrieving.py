"""The first step: documents for each claim, from any retriever or from the claim's own sources."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from kbkit.bases.opening import KnowledgeBase
from kbkit.claims.sources import sources_of
from kbkit.errors import InputError
from kbkit.evidence.outlines import Lookup
from kbkit.evidence.queries import Query
from kbkit.records import Document, Hit
from kbkit.retrieval.bm25 import Weighting
from kbkit.retrieval.filters import cutoff_ordinals
from kbkit.retrieval.outside import search_outside
from kbkit.retrieval.protocol import Retriever, Where
from kbkit.retrieval.users import InHand, UserRanker, name_of
from kbkit.text.structure import statements

SOURCES = "sources"
"""What results call the documents that were given in place of a knowledge base."""

_WEB_DOCUMENTS = 10  # The paper takes a whole page of results too.
_DEEPER_PAST_CLAIMS = 10
_LONG_SENTENCE = 500


@dataclass(frozen=True, slots=True)
class OwnSources:
    """Stands for a retriever where each claim brings its documents along."""

    name: str = SOURCES


type Searchable = Retriever | OwnSources


class Retrieved(NamedTuple):
    hits: list[Hit]
    in_hand: bool = False
    """Whether these are all the documents that there are."""


def members_of(kb: Searchable) -> Sequence[Searchable]:
    """Each member of a union supplies its own top documents."""
    return kb.members if isinstance(kb, KnowledgeBase) else [kb]


def rarities(kb: Searchable, terms: Sequence[str]) -> list[float]:
    """How rare each term is. Only a knowledge base can tell; elsewhere all count the same."""
    return kb.idf(terms) if isinstance(kb, KnowledgeBase) else [1.0] * len(terms)


def lookup_in(kb: Searchable) -> Lookup:
    """A way to a passage's neighbours, by their ids."""
    if isinstance(kb, KnowledgeBase) and kb.kind != "web":
        return partial(kb.get, hidden=True)
    return lambda id: None


def retrieve(
    kb: Searchable, asked: Sequence[Query], k: int, where: Where | None, small: int
) -> list[Retrieved]:
    """A knowledge base of up to `small` sentences gives all its documents, the matches first."""
    if isinstance(kb, OwnSources):
        given = ((query, InHand(sources_of(query.claim) or [], score=1.0)) for query in asked)
        return [Retrieved(_passing(own, SOURCES, query, where), True) for query, own in given]
    texts, days = [query.text for query in asked], [query.before for query in asked]
    if not isinstance(kb, KnowledgeBase):
        cutoffs = cutoff_ordinals(days, len(asked))
        found = search_outside(UserRanker(kb), name_of(kb), texts, k, where, cutoffs, Weighting())
        return list(map(Retrieved, found))
    own_files = [file for file in asked[0].claim_files if kb.has_source(file)]
    whole = [] if own_files else _whole_if_small(kb, small)
    depth = _WEB_DOCUMENTS if kb.kind == "web" else max(k, len(whole))
    reach = depth * _DEEPER_PAST_CLAIMS if own_files else depth
    found = kb.search_many(texts, reach, where=where, before=days if any(days) else None)
    if own_files:
        found = [[hit for hit in hits if not kb.is_from(hit, own_files)][:depth] for hits in found]
    for query, hits in zip(asked, found, strict=True):
        matched = {hit.id for hit in hits} if whole else ()
        if others := [document for document in whole if document.id not in matched]:
            hits += _passing(InHand(others, score=0.0), kb.name, query, where)
    return [Retrieved(hits, bool(whole)) for hits in found]


def _whole_if_small(kb: KnowledgeBase, sentences: int) -> list[Document]:
    if kb.outside or len(kb) > sentences:
        return []
    documents = []
    for document in kb:
        is_long = len(document.text) > _LONG_SENTENCE * sentences
        if is_long or (sentences := sentences - len(statements(document.text))) < 0:
            return []
        documents.append(document)
    return documents


def _passing(source: InHand, name: str, query: Query, where: Where | None) -> list[Hit]:
    count, cutoff = len(source.documents), cutoff_ordinals(query.before, 1)
    return search_outside(source, name, [query.text], count, where, cutoff, Weighting())[0]


def check_own_sources(asked: Sequence[Query]) -> None:
    """Refuse, before any work is done, claims that have nothing to be checked against."""
    if all([sources_of(query.claim) is None for query in asked]):  # noqa: C419  Each is checked.
        raise InputError(
            "there is nothing to check the claims against. Name a knowledge base with --kb or "
            "documents with --source, or give each claim its own `sources`"
        )
