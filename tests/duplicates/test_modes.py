import random
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kbkit
from kbkit.duplicates import deciding
from tests.corpora import VOCABULARY, article, ids, jaccard, sentence

BODY = article(0, 40)


def built(tmp_path, texts, **options):
    given = [each if isinstance(each, dict) else {"text": each} for each in texts]
    return kbkit.build(
        tmp_path / "kb", [{"id": str(n), **d} for n, d in enumerate(given)], **options
    )


@pytest.mark.parametrize(
    ("one", "other"),
    [("12", "13"), ("-5", "5"), ("mW", "MW"), ("Ames", "Amos"), ("not", ""), ("1.5", "1,5")],
)
def test_safe_keeps_and_lists_articles_that_differ_in_one_word(tmp_path, one, other):
    kb = built(tmp_path, [f"{BODY} It was {word} then. {article(1)}" for word in (one, other)])
    assert ids(kb) == ["0", "1"]
    [listed] = kbkit.ledger(kb)
    assert (listed.status, listed.matched, listed.differences) == ("disagrees", "0", [(other, one)])


def test_safe_hides_only_what_says_nothing_new(tmp_path):
    quoted = f'{BODY} He said "it\'s late".'
    texts = [
        {"title": "Tide", "text": BODY, "date": "2020"},
        {"title": "Tide", "text": quoted, "date": "2021"},
        {"text": BODY.replace(". ", ".  \n") + " He said “it’s late”."},
        {"title": "Other", "text": quoted},
        {"title": "Tide", "text": f'He said "it\'s late". {BODY}'},
        {"title": "Tide", "text": BODY, "outlet": "Wire", "date": "2020"},
    ]
    kb = built(tmp_path, texts)
    assert ids(kb) == ["1", "3", "4"]
    hidden = {each.id: each for each in kbkit.ledger(kb) if each.status == "hidden"}
    assert {name: each.survivor for name, each in hidden.items()} == {"0": "1", "2": "1", "5": "1"}
    assert hidden["5"].meta == {"outlet": "Wire", "date": "2020"}
    assert hidden["0"].similarity == pytest.approx(jaccard(BODY, quoted), abs=1e-4)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("short", "long", "hidden"),
    [
        (["2020-05-01"], ["2020-05-02"], True),
        (["2020-05-02"], ["2020-05-01"], False),
        (["2020-05-01"], ["2020-05-01"], False),
        (["2020-05-01"], ["2020"], False),
        ([None], ["2020-05-02"], False),
        ([None], [None], False),
        (["2020-05-02"], ["2020-05-03", "2020-05-01"], False),
        (["2020-05-01", "2020-05-03"], ["2020-05-02"], False),
    ],
)
def test_a_shorter_text_is_hidden_only_behind_a_surely_newer_one(
    tmp_path, order, short, long, hidden
):
    versions = [{"text": BODY, "date": day} for day in short]
    versions += [{"text": f"{BODY} He lied.", "date": day} for day in long]
    kb = built(tmp_path, versions[::order])
    assert (BODY not in [each.text for each in kb]) == hidden
    if hidden:
        assert [hit.text for hit in kb.search(BODY, before="2020-05-02")] == [BODY]


POOL = [sentence(random.Random(n), 6) for n in range(30)]
edits = st.lists(st.tuples(st.integers(0, 23), st.none() | st.sampled_from(POOL)), max_size=3)


@settings(max_examples=60)
@given(st.lists(st.tuples(st.sampled_from(["", "A", "B"]), edits), min_size=2, max_size=10))
def test_safe_loses_no_sentence(tmp_path_factory, variants):
    versions = [
        (title, list(filter(None, (dict(changes).get(n, POOL[n]) for n in range(24)))))
        for title, changes in variants
    ]
    kb = built(
        tmp_path_factory.mktemp("kbs"),
        [{"title": t, "text": " ".join(s), "year": 2000 + len(s)} for t, s in versions],
    )
    survivors = {each.id: each.survivor for each in kbkit.ledger(kb) if each.survivor}
    assert sorted([*ids(kb), *survivors]) == sorted(map(str, range(len(versions))))
    for hidden, survivor in survivors.items():
        (title, sentences), (kept_title, kept) = versions[int(hidden)], versions[int(survivor)]
        remaining = iter(kept)
        assert survivor in kb
        assert title in ("", kept_title)
        assert all(each in remaining for each in sentences)


@pytest.mark.parametrize("threshold", [0.6, 0.8])
def test_fuzzy_finds_planted_pairs_and_none_below_the_threshold(tmp_path, threshold):
    rng = random.Random(0)
    texts = []
    for _ in range(1500):
        words = rng.choices(VOCABULARY, k=150)
        texts.append(" ".join(words))
        changed = round(146 * (1 - threshold) / (1 + threshold)) + rng.randint(-3, 2)
        texts.append(" ".join(words[:-changed] + rng.choices(VOCABULARY, k=changed)))
    kb = built(tmp_path, texts, dedup="fuzzy", threshold=threshold, shards=5)
    planted = {n + 1 for n in range(0, 3000, 2) if jaccard(*texts[n : n + 2]) >= threshold}
    hidden = {int(each.id) for each in kbkit.ledger(kb)}
    assert 500 < len(planted) < 1300
    assert hidden <= planted
    assert len(hidden) >= 0.97 * len(planted)


def test_the_ledger_shows_a_chain_link_by_link(tmp_path):
    words = random.Random(1).choices(VOCABULARY, k=400)
    texts = [" ".join(words[start : start + 200]) for start in (0, 60, 15, 45, 30)]
    kb = built(tmp_path, texts, dedup="fuzzy")
    links = {each.id: each for each in kbkit.ledger(kb)}
    assert ids(kb) == ["0"]
    assert {name: each.matched for name, each in links.items()} == {
        "2": "0",
        "4": "2",
        "3": "4",
        "1": "3",
    }
    assert {each.survivor for each in links.values()} == {"0"}
    assert min(each.similarity for each in links.values()) >= 0.8 > jaccard(*texts[:2])


@pytest.mark.parametrize(
    ("mode", "kept"), [("none", "01234"), ("exact", "0234"), ("safe", "034"), ("fuzzy", "0")]
)
def test_each_mode_at_build_and_afterwards(tmp_path, mode, kept):
    texts = [BODY, BODY, BODY.replace(" ", "  "), BODY + " It rose.", BODY + " It fell."]
    assert ids(built(tmp_path, texts, dedup=mode)) == list(kept)
    for earlier in ("none", "fuzzy"):
        kb = built(tmp_path, texts, dedup=earlier, force=True)
        assert kbkit.dedup(kb, mode=mode, dry_run=True).info.documents == len(kept)
        assert kbkit.open(kb.path).version == kb.version
        kbkit.dedup(kb, mode=mode)
        assert ids(kbkit.open(kb.path)) == list(kept)


def test_texts_shorter_than_a_shingle_are_compared_exactly(tmp_path):
    kb = built(tmp_path, ["5 mW", "5 MW", "-5 MW", "?", "!", "5  MW"], dedup="fuzzy")
    assert ids(kb) == ["0", "1", "2", "3", "4"]


@pytest.mark.parametrize(("mode", "kept"), [("fuzzy", 1), ("safe", 300)])
def test_a_group_too_large_for_memory_is_read_in_stretches(tmp_path, monkeypatch, mode, kept):
    monkeypatch.setattr(deciding, "_GROUP_BYTES", 20 * len(BODY))
    kb = built(tmp_path, [f"{BODY} Page {n % 300}." for n in range(600)], dedup=mode)
    assert len(kb) == kept
    kbkit.check(kb)


def test_against_hides_only_what_the_other_says_too(tmp_path):
    other = kbkit.build(tmp_path / "other", [{"id": "x", "text": BODY + " It rose.", "year": 2021}])
    texts = [BODY, BODY, BODY + " It fell.", article(5), BODY + " It rose."]
    kb = built(tmp_path, [{"text": text, "year": 2020 + ("rose" in text)} for text in texts])
    before = ids(kb)
    found = [e for e in kbkit.dedup(kb, against=other).ledger() if e.matched_kb == "other"]
    assert [(each.id, each.survivor) for each in found] == [("0", "x"), ("1", "x"), ("4", "x")]
    assert found[0].similarity == found[1].similarity < found[2].similarity == 1
    assert ids(kbkit.compact(kb)) == ["2", "3"]
    assert kbkit.check(kb).duplicates == 3
    assert kbkit.open(other.path).version == other.version

    kbkit.dedup(kb, against=kbkit.remove(other, "x"))
    assert ids(kbkit.open(kb.path)) == before


@pytest.mark.parametrize("loss", ["removed", "replaced", "deleted"])
@pytest.mark.parametrize("change", [kbkit.dedup, kbkit.compact, lambda kb: kbkit.add(kb, [])])
def test_any_change_brings_back_what_the_other_has_lost(tmp_path, caplog, loss, change):
    kb = built(tmp_path, [BODY, article(1), article(2)])
    for place, text in (("north", BODY), ("south", article(1))):
        kbkit.dedup(kb, against=kbkit.build(tmp_path / place / "old", [{"id": "x", "text": text}]))
    change(kb)
    assert ids(kbkit.open(kb.path)) == ["2"]
    if loss == "deleted":
        shutil.rmtree(tmp_path / "north")
    elif loss == "removed":
        kbkit.remove(tmp_path / "north/old", "x")
    else:
        kbkit.add(tmp_path / "north/old", [{"id": "x", "text": "Other."}], replace=True)
    change(kb)
    assert ids(kbkit.open(kb.path)) == ["0", "2"]
    assert "1 documents are back" in caplog.text


def test_what_is_hidden_behind_another_base_is_found_by_its_own_meta_and_merged(tmp_path):
    other = kbkit.build(tmp_path / "other", [{"id": "x", "text": BODY, "outlet": "Wire"}])
    kb = built(tmp_path, [{"text": BODY, "outlet": "Post"}, article(1)])
    kbkit.dedup(kb, against=other)
    kb.refresh()
    assert (ids(kb), ids(kb.search(BODY, where={"outlet": "Post"}))) == (["1"], ["0"])
    assert kb.get("0", hidden=True).meta == {"outlet": "Post"}
    assert ids(kbkit.union(tmp_path / "merged", [kb], merge=True)) == ["0", "1"]
