"""The first step: documents for each claim, from any retriever or from the claim's own sources."""

from collections.abc import Sequence
from dataclasses import dataclass

from kbkit.bases.opening import KnowledgeBase
from kbkit.claims.sources import sources_of
from kbkit.errors import InputError
from kbkit.evidence.queries import Query
from kbkit.records import Hit
from kbkit.retrieval.bm25 import Weighting
from kbkit.retrieval.filters import cutoff_ordinals
from kbkit.retrieval.outside import search_outside
from kbkit.retrieval.protocol import Retriever, Where
from kbkit.retrieval.users import InHand, UserRanker, name_of

SOURCES = "sources"
"""What results call the documents that were given in place of a knowledge base."""

_WEB_DOCUMENTS = 10  # The paper takes a whole page of results too.


@dataclass(frozen=True, slots=True)
class OwnSources:
    """Stands for a retriever where each claim brings its documents along."""

    name: str = SOURCES


type Searchable = Retriever | OwnSources


def members_of(kb: Searchable) -> Sequence[Searchable]:
    """Each member of a union supplies its own top documents."""
    return kb.members if isinstance(kb, KnowledgeBase) else [kb]


def rarities(kb: Searchable, terms: Sequence[str]) -> list[float]:
    """How rare each term is. Only a knowledge base can tell; elsewhere all count the same."""
    return kb.idf(terms) if isinstance(kb, KnowledgeBase) else [1.0] * len(terms)


def retrieve(
    kb: Searchable, asked: Sequence[Query], k: int, where: Where | None
) -> list[list[Hit]]:
    texts, days = [query.claim.text for query in asked], [query.before for query in asked]
    if isinstance(kb, KnowledgeBase):
        depth = _WEB_DOCUMENTS if kb.kind == "web" else k
        return kb.search_many(texts, depth, where=where, before=days if any(days) else None)
    if isinstance(kb, OwnSources):
        return [_own_sources(query, where) for query in asked]
    cutoffs = cutoff_ordinals(days, len(asked))
    return search_outside(UserRanker(kb), name_of(kb), texts, k, where, cutoffs, Weighting())


def _own_sources(query: Query, where: Where | None) -> list[Hit]:
    documents = sources_of(query.claim) or []
    source, cutoff = InHand(documents), cutoff_ordinals(query.before, 1)
    return search_outside(source, SOURCES, [""], len(documents), where, cutoff, Weighting())[0]


def check_own_sources(asked: Sequence[Query]) -> None:
    """Refuse, before any work is done, claims that have nothing to be checked against."""
    if all([sources_of(query.claim) is None for query in asked]):  # noqa: C419  Each is checked.
        raise InputError(
            "there is nothing to check the claims against. Name a knowledge base with --kb or "
            "documents with --source, or give each claim its own `sources`"
        )
