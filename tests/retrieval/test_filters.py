from datetime import date

import pytest

import kbkit
from kbkit import Claim
from kbkit.retrieval.filters import cutoffs
from tests.corpora import ids

METAS = {
    "wire": {"Source": "Wire", "date": "2016-09-25", "tags": ["a", "b"]},
    "blog": {"Source": "Blog", "Published At": "26 September 2016", "by": {"desk": "Metro"}},
    "year": {"Source": "Wire", "year": 2016},
    "vague": {"date": "01/11/2016"},
    "undated": {},
}


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    loud = [
        kbkit.Document(f"loud{n}", "Flood", f"Flood flood {n}", {"date": "2020"}) for n in range(30)
    ]
    quiet = [kbkit.Document(name, "", f"Flood {name}", meta) for name, meta in METAS.items()]
    return kbkit.build(tmp_path_factory.mktemp("kbs") / "news", loud + quiet, shards=4)


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ({"source": "wire"}, ["wire", "year"]),
        ({"Source": ["Blog", "Wire"]}, ["wire", "blog", "year"]),
        ({"source": "Wire", "year": "2016"}, ["year"]),
        ({"tags": "b"}, ["wire"]),
        ({"by.desk": "metro"}, ["blog"]),
        ({"source": "Wir"}, []),
    ],
)
def test_where_applies_before_top_k_and_leaves_scores_alone(kb, where, expected):
    hits = kb.search("flood", 3, where=where)
    assert ids(hits) == expected
    scores = {hit.id: hit.score for hit in kb.search("flood", 99)}
    assert [hit.score for hit in hits] == [scores[name] for name in expected]


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        ("2016-09-26", ["wire"]),
        (date(2016, 9, 27), ["wire", "blog"]),
        ("2016-11-02", ["wire", "blog", "vague"]),
        ("2017", ["wire", "blog", "year", "vague"]),
    ],
)
def test_before_keeps_only_what_is_surely_earlier(kb, before, expected):
    assert ids(kb.search("flood", 5, before=before)) == expected


def test_each_query_may_have_its_own_day(kb):
    found = kb.search_many(["flood"] * 3, 1, before=["2016-09-26", None, "2000"])
    assert list(map(ids, found)) == [["wire"], ["loud0"], []]


def test_what_a_filter_cannot_judge_is_told(kb, caplog):
    kbkit.search(kb.path, "flood", before="2016-09-26", where={"outlet": "Wire"})
    assert "3 undated documents" in caplog.text
    assert "no document has the field 'outlet'" in caplog.text


def test_before_can_name_a_column():
    claims = [
        Claim("1", "x", meta={"Said On": "26 Sep 2016"}),
        Claim("2", "y", meta={"Said On": ""}),
    ]
    assert cutoffs("said on", claims) == [date(2016, 9, 26), None]
    slashed = [Claim(day, "x", meta={"day": day}) for day in ("08/01/2021", "13/01/2021")]
    assert cutoffs("day", slashed) == [date(2021, 1, 8), date(2021, 1, 13)]
    with pytest.raises(kbkit.OptionError, match="Said On"):
        cutoffs("when", claims)
    with pytest.raises(kbkit.InputError, match=r"claim 3.*2024-01-02 or 2024-02-01"):
        cutoffs("day", [Claim("3", "z", meta={"day": "01/02/2024"})])


def test_each_cutoff_gets_one_copy_that_passes_it(tmp_path):
    days = {"reprint": "2024-01-01", "second": "2020-01-01", "first": "2018-01-01"}
    copies = [{"id": id, "text": "Flood.", "date": day, "n": len(id)} for id, day in days.items()]
    kb = kbkit.build(tmp_path / "news", copies, shards=3)
    found = kb.search_many(["flood"] * 4, before=[None, "2025", "2021", "2017"])
    assert list(map(ids, found)) == [["reprint"], ["reprint"], ["first"], []]
    assert ids(kb.search("flood", where={"n": 6})) == ["second"]
    assert kb.search("flood", where={"n": 6}, before="2019") == []
    both = kbkit.union(tmp_path / "both", [kbkit.build(tmp_path / "other", copies[1:]), kb])
    assert [(hit.kb, hit.id) for hit in both.search("flood", before="2019")] == [
        ("other", "first"),
        ("news", "first"),
    ]
