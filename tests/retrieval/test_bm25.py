import random
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kbkit
from kbkit.retrieval.probing import bisect, locate
from kbkit.store import shard_writer
from kbkit.store.postings import SEGMENT_ROWS
from tests.corpora import VOCABULARY, exhaustive_scores, ids, phrases, results

documents = st.lists(
    st.fixed_dictionaries({"title": st.just("") | phrases, "text": phrases}),
    min_size=1,
    max_size=40,
).map(lambda found: [{"id": f"d{n}", **each} for n, each in enumerate(found)])
weightings = st.sampled_from([(0.9, 0.4, 2.0), (1.5, 0.75, 1.0), (0.0, 1.0, 0.5)])


def assert_exhaustive(kb, queries, k, weighting):
    stored = list(kb)
    found = results(kb, queries, k, weighting=kbkit.Weighting(*weighting))
    for query, hits in zip(queries, found, strict=True):
        scores = exhaustive_scores(stored, query, *weighting)
        best = sorted(scores.values(), reverse=True)[:k]
        assert [score for _, score in hits] == pytest.approx(best, rel=1e-5)
        assert [scores[name] for name, _ in hits] == pytest.approx(best, rel=1e-5)


@settings(max_examples=40)
@given(documents, st.lists(phrases, min_size=1, max_size=4), weightings)
def test_top_ten_is_exhaustive_and_one_shard_equals_seven(
    tmp_path_factory, given, queries, weighting
):
    folder = tmp_path_factory.mktemp("kbs")
    one, seven = (kbkit.build(folder / str(n), given, shards=n) for n in (1, 7))
    assert_exhaustive(one, queries, 10, weighting)
    assert results(one, queries) == results(seven, queries)


@pytest.mark.parametrize("k", [1, 10, 300])
def test_pruning_is_exact_on_skewed_text_with_long_and_short_documents(tmp_path, monkeypatch, k):
    rng = random.Random(k)
    skew = [1 / rank for rank in range(1, len(VOCABULARY) + 1)]

    def text(length):
        return " ".join(rng.choices(VOCABULARY, skew, k=length))

    given = [
        {
            "id": str(n),
            "title": text(n % 9),
            "text": text(int(2 + rng.paretovariate(1) * 8) % 900 + 1),
        }
        for n in range(1500)
    ]
    queries = [text(1 + n % 12) for n in range(40)]
    whole = kbkit.build(tmp_path / "whole", given, dedup="none")
    monkeypatch.setattr(shard_writer, "SEGMENT_ROWS", 97)
    cut = kbkit.build(tmp_path / "cut", given, dedup="none", shards=3)
    assert_exhaustive(cut, queries[:12], k, (0.9, 0.4, 2.0))
    assert results(cut, queries, k) == results(whole, queries, k)
    assert results(cut, queries, k) == [results(cut, [query], k)[0] for query in queries]


def test_a_shard_may_outgrow_a_segment(tmp_path):
    given = ({"id": str(n), "text": f"item {n}"} for n in range(70_000))
    kb = kbkit.build(tmp_path / "kb", given, shards=1)
    assert ids(kb.search("item 69999", 2)) == ["69999", "0"]
    assert ids(kb.search("item", 70_000)) == [str(n) for n in range(70_000)]
    assert kb["65536"].text == "item 65536"


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    texts = ["Vitamin C is in fruit.", "Vitamin D is in fish.", "Fish AND chips (fried)."]
    given = [{"id": str(n), "text": text} for n, text in enumerate(texts)]
    return kbkit.build(tmp_path_factory.mktemp("kbs") / "food", given)


def test_a_query_is_plain_text(kb):
    assert ids(kb.search('chips: "fried / (AND -vitamin?', 1)) == ["2"]


def test_one_letter_decides(kb):
    assert ids(kb.search("vitamin D")) == ["1", "0"]


@pytest.mark.parametrize("query", ["", "it is in the", "?!", "unheard", "\ud800"])
def test_nothing_pads_the_hits(kb, query):
    assert kb.search(query, k=10**9) == []


def test_of_equal_scores_the_earlier_document_wins(kb):
    assert ids(kb.search("vitamin", 1)) == ["0"]


def test_bad_arguments_are_named(kb):
    with pytest.raises(kbkit.OptionError, match="k must"):
        kb.search("fish", 0)
    with pytest.raises(kbkit.OptionError, match="whole number"):
        kb.search("fish", 2.0)
    with pytest.raises(kbkit.OptionError, match="must be text"):
        kb.search(["fish"])
    with pytest.raises(kbkit.OptionError, match="maps fields"):
        kb.search("fish", where="n=3")
    with pytest.raises(kbkit.OptionError, match="list of queries"):
        kb.search_many("fish")
    with pytest.raises(kbkit.OptionError, match="k1"):
        kbkit.Weighting(k1=float("nan"))


@given(st.sets(st.integers(0, 300), min_size=1), st.sets(st.integers(0, 300)), st.integers(0, 5))
def test_walking_and_bisecting_both_find_each_wanted_posting(held, wanted, start):
    rows = np.array([7] * start + sorted(held) + [0], np.uint16)
    wanted, stop = np.array(sorted(wanted), np.uint16), start + len(held)
    slots = np.zeros(SEGMENT_ROWS, np.uint16)
    for find in (bisect, lambda *arguments: locate(*arguments, slots)):
        places = np.zeros(len(wanted) + 1, np.uint32)
        find(rows, start, stop, wanted, places)
        assert all(start <= place < stop for place in places[:-1])
        assert (rows[places[:-1]] == wanted).tolist() == np.isin(wanted, list(held)).tolist()
    assert not slots.any()


def test_only_commands_that_run_a_kernel_load_numba_and_none_loads_its_compiler(kb):
    kb.search("fish")
    program = f"""
import sys, kbkit
kbkit.check(kb := kbkit.open({str(kb.path)!r}))
print(kb["1"].id, len(list(kb)), "numba" in sys.modules)
print(kb.search("fruit")[0].id, "numba.np.arraymath" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", program]) == b"1 3 False\n0 False\n"
