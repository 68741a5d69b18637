import json

import pytest

import kbkit
from kbkit import Document
from kbkit.bases import ingest
from kbkit.sources import cutting
from tests.corpora import VOCABULARY, article, articles, ids, results


@pytest.fixture
def path(tmp_path):
    return tmp_path / "kb"


def texts(kb):
    return {each.id: each.text for each in kb}


def named(*pairs):
    return [{"id": name, "text": text} for name, text in pairs]


def test_every_record_is_accounted_for(path, tmp_path):
    source = tmp_path / "in.jsonl"
    lines = [
        json.dumps(each) for each in named(("a", "One."), ("b", "One."), ("c", " "), ("d", "Two."))
    ]
    source.write_text("\n".join([*lines, '{"id": "e", "text": ']))
    with pytest.raises(kbkit.InputError, match=r"in\.jsonl, line 5"):
        kbkit.build(path, source)
    assert not path.exists()

    info = kbkit.remove(kbkit.build(path, source, skip_bad=True), "d").info()
    ledger = info.ledger
    assert (ledger.read, ledger.kept, ledger.duplicate, ledger.empty) == (5, 1, 1, 1)
    assert (ledger.rejected, ledger.filtered_by) == (1, {"removed": 1})
    with open(info.rejected_files[0]) as file:  # noqa: PTH123
        assert json.load(file)["line"] == 5


def test_texts_that_share_an_id_are_all_kept(path, caplog):
    given = named(("x", "One."), ("x", "Two."), ("x~2", "Three."), ("x", "Two."), ("x", "Four."))
    kb = kbkit.build(path, given, shards=3)
    assert texts(kb) == {"x": "One.", "x~3": "Two.", "x~2": "Three.", "x~4": "Four."}
    assert kb["x~3"].text == "Two."
    assert ids(kb.search("four")) == ["x~4"]
    kb = kbkit.add(path, named(("x~3", "Five."), ("x", "Six.")))
    assert list(texts(kb).items())[4:] == [("x~3~2", "Five."), ("x~5", "Six.")]
    kb = kbkit.compact(kbkit.remove(path, ["x", "x~3"]))
    assert ids(kb) == ["x~2", "x~4"]
    assert "stay: x~4" in caplog.text


def test_no_mode_shows_one_id_twice(path):
    twice = named(("x", "One."), ("x", "One."))
    assert ids(kbkit.build(path, twice, dedup="none")) == ["x", "x~2"]
    kbkit.dedup(kbkit.build(path, twice, force=True), mode="none")
    assert ids(kbkit.open(path)) == ["x"]


@pytest.mark.parametrize("dedup", ["safe", "none"])
@pytest.mark.parametrize("chunk", [None, 2])
def test_adding_the_same_input_again_changes_nothing(path, dedup, chunk):
    given = [
        *named(("x", "One two three."), ("x", "Four five six."), ("y", "")),
        {"text": "No id."},
    ]
    kb = kbkit.build(path, given, dedup=dedup, chunk=chunk)
    files = sorted(path.rglob("*"))
    assert kbkit.add(path, given).version == kb.version
    assert kbkit.add(path, given[:1], replace=True).version == kb.version
    assert sorted(path.rglob("*")) == files


@pytest.mark.parametrize("replace", [False, True])
@pytest.mark.parametrize("chunk", [None, 2])
def test_a_whole_input_added_again_stores_only_what_changed(path, replace, chunk):
    given = [Document(str(n), "", f"a{n} b{n} c{n} d{n}", {"n": n}) for n in range(20)]
    rows = len(kbkit.build(path, given, chunk=chunk)) // 20
    given[3] = Document("3", "", "b3 a3 d3 c3", {"n": 3})
    given[4] = Document("4", "", given[4].text, {"n": "four"})
    kb = kbkit.add(path, [*given, Document("new", "", "e f g h")], replace=replace)
    info = kb.info()
    assert info.ledger.filtered_by["already stored"] == 18 * rows
    assert (len(kb), info.removed) == ((21 * rows, 2 * rows) if replace else (22 * rows, 0))
    assert kb["4#1" if chunk else "4"].meta["n"] == ("four" if replace else 4)
    kbkit.check(path)


def test_a_failing_source_raises_its_own_error(path):
    def source():
        yield from articles(3)
        raise ConnectionError("the database is gone")

    with pytest.raises(ConnectionError, match="database"):
        kbkit.build(path, source())


def test_a_misspelt_name_gets_a_suggestion(tmp_path):
    kbkit.build(tmp_path / "news", articles(1))
    with pytest.raises(kbkit.StoreError, match=r"Did you mean .*news\?"):
        kbkit.open(tmp_path / "nwes")


def test_replace_takes_the_place_of_all_passages_and_sees_new_meta(path):
    kb = kbkit.build(
        path, named(("x", "A1 a2. A3 a4. A5."), ("y", "b1"), ("x", "C1 c2. C3.")), chunk=2
    )
    assert ids(kb) == ["x#1", "x#2", "x#3", "y#1", "x~2#1", "x~2#2"]
    assert kb["x~2#2"].meta == {"document": "x~2"}
    kb = kbkit.add(path, named(("x", "D1 d2. D3.")), replace=True)
    assert texts(kb) == {
        "y#1": "b1",
        "x~2#1": "C1 c2.",
        "x~2#2": "C3.",
        "x#1": "D1 d2.",
        "x#2": "D3.",
    }
    kb = kbkit.add(path, [{"id": "y", "text": "b1", "year": 2020}], replace=True)
    assert kb["y#1"].meta["year"] == 2020
    assert ids(kbkit.remove(path, ["x~2", "x#2"])) == ["x#1", "y#1"]


def test_a_duplicate_comes_back_with_its_meta(path):
    kb = kbkit.build(path, [Document("a", "", "Same."), Document("b", "", "Same.", {"k": 1})])
    assert "b" not in kb
    assert list(kbkit.remove(path, "a")) == [Document("b", "", "Same.", {"k": 1})]


def test_an_unknown_id_removes_nothing(path):
    kb = kbkit.build(path, articles(3))
    with pytest.raises(kbkit.NotFoundError, match="'d9'"):
        kbkit.remove(path, ["d1", "d9"])
    assert kbkit.open(path).version == kb.version


def test_compact_erases_removed_text(path):
    secret = "Zq7Xw9Kv3Jp5"  # Too short and irregular to compress, so it is stored as it is.
    kbkit.build(path, named(("a", secret), ("b", "Kept.")), shards=1)

    def stored():
        return any(
            secret.encode() in file.read_bytes() for file in path.rglob("*.*") if file.is_file()
        )

    kbkit.remove(path, "a")
    assert stored()
    assert ids(kbkit.compact(path)) == ["b"]
    assert not stored()


def test_many_small_adds_leave_few_shards(path):
    kbkit.build(path, articles(20), shards=2)
    shards = [kbkit.add(path, articles(1, start=n)).info().shards for n in range(20, 100)]
    assert max(shards) <= 8
    assert kbkit.compact(path).info().shards == 3
    assert ids(kbkit.open(path)) == [f"d{n}" for n in range(100)]


def test_workers_share_one_file_and_change_nothing(tmp_path, monkeypatch):
    source = tmp_path / "in.jsonl"
    given = [{"id": f"d{n % 900}", "text": article(n % 700, 20)} for n in range(2000)]
    source.write_text("".join(json.dumps(each) + "\n" for each in given))
    alone = kbkit.build(tmp_path / "alone", source, workers=1)
    monkeypatch.setattr(ingest, "SHARD_BYTES", cutting.PIECE_BYTES // 2)
    shared = kbkit.build(tmp_path / "shared", source, workers=2)
    assert shared.info().shards > alone.info().shards == 1
    assert list(shared) == list(alone)
    assert results(shared, VOCABULARY[:9]) == results(alone, VOCABULARY[:9])


def test_a_large_shard_reads_back_through_its_dictionary(path):
    given = [Document(str(n), "", f"{n} {article(n % 50, 40)}") for n in range(4000)]
    assert list(kbkit.build(path, given, dedup="none")) == given


@pytest.mark.parametrize("name", ["out.jsonl", "out.jsonl.zst", "out.parquet"])
def test_an_export_builds_back(path, tmp_path, name):
    given = [
        Document("007", "NaN", "One\u2028line\n two ", {"n": 1.5, "by": {"who": ["é", None]}}),
        Document("007", "", "Two.", {"text": "inner", "id": 4}),
        Document("z", "", "Three."),
    ]
    kb = kbkit.build(path, given)
    kbkit.export(kb, tmp_path / name)
    assert list(kbkit.build(tmp_path / "back", tmp_path / name)) == list(kb)
