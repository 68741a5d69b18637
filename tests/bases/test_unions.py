import json
import shutil

import pytest

import kbkit
from tests.corpora import VOCABULARY, articles, ids, results


@pytest.fixture
def home(tmp_path):
    for name, start in (("a", 0), ("b", 10), ("c", 20)):
        kbkit.build(tmp_path / "home" / name, articles(10, start=start), shards=2)
    return tmp_path / "home"


@pytest.mark.parametrize("merge", [False, True])
def test_a_nested_union_scores_as_one_build_and_names_origins(home, merge):
    inner = kbkit.union(home / "ab", [home / "a", home / "b"], merge=merge)
    outer = kbkit.union(home / "all", [inner, home / "c"], merge=merge)
    whole = kbkit.build(home / "whole", articles(30))
    assert results(outer, VOCABULARY[:20]) == results(whole, VOCABULARY[:20])
    assert list(outer) == list(whole)
    assert outer["d15"] == whole["d15"]
    hits = outer.search(" ".join(VOCABULARY), 30)
    assert {hit.id: hit.kb for hit in hits} == {f"d{n}": "abc"[n // 10] for n in range(30)}
    assert kbkit.check(outer).members == ["a", "b", "c"]


def test_a_member_counts_once(home):
    inner = kbkit.union(home / "ab", [home / "a", home / "b"])
    assert len(kbkit.union(home / "all", [home / "a", inner, home / "a"])) == 20


def test_merging_deduplicates_and_settles_ids_across_members(home):
    kbkit.add(home / "b", [{**articles(1)[0], "id": "copy"}, {"id": "d1", "text": "Unrelated."}])
    merged = kbkit.union(home / "ab", [home / "a", home / "b"], merge=True)
    assert "copy" not in merged
    assert [(hit.kb, hit.id) for hit in merged.search("unrelated")] == [("b", "d1~2")]
    shutil.rmtree(home / "b")
    kbkit.add(kbkit.compact(kbkit.remove(merged, ["d0", "d2"])), [{"id": "own", "text": "Own."}])
    merged.refresh()
    origins = {hit.id: hit.kb for hit in merged.search("own " + " ".join(VOCABULARY), 99)}
    assert [origins[name] for name in ("d9", "d10", "copy", "own")] == ["a", "b", "b", "ab"]


def test_a_union_follows_its_members_and_moves_with_them(home, tmp_path):
    kbkit.union(home / "ab", [home / "a", home / "b"])
    kbkit.remove(home / "a", "d0")
    moved = home.rename(tmp_path / "moved")
    assert len(kbkit.open(moved / "ab")) == 19
    (moved / "b").rename(tmp_path / "b")
    with pytest.raises(kbkit.StoreError, match=r"member at .*moved.b"):
        kbkit.open(moved / "ab")


def test_members_of_one_name_are_told_apart(home):
    other = kbkit.build(home / "new" / "a", [{"id": "d0", "text": "Other."}])
    both = kbkit.union(home / "both", [home / "a", other])
    assert [hit.kb for hit in both.search("other")] == ["new/a"]
    kbkit.export(both, home / "out.jsonl")
    assert json.loads((home / "out.jsonl").read_text().splitlines()[-1])["meta"] == {"kb": "new/a"}


def test_what_a_union_refuses(home):
    inner = kbkit.union(home / "ab", [home / "a", home / "b"])
    with pytest.raises(kbkit.StoreError, match="contain itself"):
        kbkit.union(home / "a", [inner, home / "c"], force=True)
    with pytest.raises(kbkit.StoreError, match="is a union"):
        kbkit.add(inner, articles(1))
    assert ids(kbkit.open(home / "a"))[0] == "d0"
