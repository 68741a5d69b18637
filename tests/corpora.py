"""Small made-up corpora, and plain renderings of kbkit's rules to check it against."""

import math
import random
from collections import Counter
from pathlib import Path

from hypothesis import strategies as st

import kbkit
from kbkit.text.analyzer import terms, words

VOCABULARY = [
    f"{a}{b}{c}" for a in "bdgklmprt" for b in ("ar", "el", "im", "ox", "un") for c in "akonu"
]

few_words = st.sampled_from(
    ["whale", "whales", "ocean", "Ocean", "air", "the", "d", "1", "café", "cafe"]
)
phrases = st.lists(few_words, min_size=1, max_size=8).map(" ".join)


def sentence(rng, length=12):
    return " ".join(rng.choices(VOCABULARY, k=length)).capitalize() + "."


def article(seed, sentences=20):
    rng = random.Random(seed)
    return " ".join(sentence(rng) for _ in range(sentences))


def articles(count, sentences=3, start=0):
    return [{"id": f"d{n}", "text": article(n, sentences)} for n in range(start, start + count)]


def ids(documents):
    return [each.id for each in documents]


def results(kb, queries, k=10, **options):
    return [[(hit.id, hit.score) for hit in hits] for hits in kb.search_many(queries, k, **options)]


def exhaustive_scores(documents, query, k1=0.9, b=0.4, title_weight=2.0):
    """Lucene's BM25 for every matching document, by id."""
    titles = [Counter(terms(each.title)) for each in documents]
    bodies = [Counter(terms(each.text)) for each in documents]
    lengths = [title.total() + text.total() for title, text in zip(titles, bodies, strict=True)]
    scores = Counter()
    for term in terms(query):
        holders = [n for n in range(len(documents)) if term in titles[n] or term in bodies[n]]
        idf = math.log(1 + (len(documents) - len(holders) + 0.5) / (len(holders) + 0.5))
        for n in holders:
            frequency = title_weight * titles[n][term] + bodies[n][term]
            norm = k1 * (1 - b + b * lengths[n] * len(lengths) / sum(lengths))
            scores[documents[n].id] += idf * frequency / (frequency + norm)
    return scores


def jaccard(first, second):
    one, two = (
        {tuple(found[n : n + 5]) for n in range(len(found) - 4)}
        for found in (words(first), words(second))
    )
    return len(one & two) / len(one | two)


def texts(kb):
    return {each.id: each.text for each in kbkit.open(kb)}


def stored_bytes(folder):
    return b"".join(path.read_bytes() for path in sorted(Path(folder).rglob("*")) if path.is_file())


def pubmed_file(abstracts, deleted=()):
    articles = "".join(
        f"<PubmedArticle><MedlineCitation><PMID>{pmid}</PMID><Article><Abstract><AbstractText>"
        f"{text}</AbstractText></Abstract></Article></MedlineCitation></PubmedArticle>"
        for pmid, text in abstracts.items()
    )
    orders = "".join(f"<DeleteCitation><PMID>{pmid}</PMID></DeleteCitation>" for pmid in deleted)
    return f'<?xml version="1.0"?>\n<PubmedArticleSet>{articles}{orders}</PubmedArticleSet>\n'
