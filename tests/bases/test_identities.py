"""A document is known by its id together with its source."""

import json
import unicodedata
from pathlib import Path

import pytest

import kbkit
from tests.corpora import article, ids, pubmed_file, stored_bytes, texts


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def table(**rows):
    return "id,text\n" + "".join(f"{id},{text}\n" for id, text in rows.items())


def test_tables_that_share_ids_replace_only_their_own_rows(save, caplog):
    save("t/cats.csv", table(a="Cat.", b="Lynx."))
    save("t/dogs.csv", table(a="Dog."))
    kb = kbkit.build("kb", "t")
    assert kbkit.add("kb", "t", replace=True).version == kb.version
    kbkit.add("kb", save("t/dogs.csv", table(a="Hound.", b="Wolf.")), replace=True)
    assert texts("kb") == {"a": "Cat.", "b": "Lynx.", "a~2": "Hound.", "b~2": "Wolf."}
    assert "go by b~2" in caplog.text


def test_a_later_file_of_updates_replaces_by_id(save):
    kbkit.build("kb", save("base.csv", table(a="Old.", b="Kept.", c="Same.")))
    kbkit.add("kb", save("night.csv", table(a="New.", c="Same.")), replace=True)
    kbkit.add("kb", save("night.csv", table(a="Newer.", c="Other.")), replace=True)
    assert texts("kb") == {"b": "Kept.", "a": "Newer.", "c": "Other."}


def test_a_table_that_repeats_an_id_keeps_both_rows_when_one_changes(save):
    kbkit.build("kb", save("t.csv", "id,text\nx,One.\nx,Two.\n"))
    kbkit.add("kb", save("t.csv", "id,text\nx,One.\nx,Deux.\n"), replace=True)
    assert texts("kb") == {"x": "One.", "x~2": "Deux."}


def test_a_file_never_replaces_its_namesake(save):
    kbkit.build("kb", save("north/plan.txt", "North.").parent)
    kbkit.add("kb", save("south/plan.txt", "South."), replace=True)
    kbkit.add("kb", save("south/plan.txt", "Sud."), replace=True)
    assert texts("kb") == {"plan.txt": "North.", "plan.txt~2": "Sud."}


@pytest.mark.parametrize("replace", [False, True])
def test_pubmed_revises_and_deletes_only_its_own_records(save, replace):
    sources = [
        save("t.csv", table(**{"7": "Note.", "8": "Memo."})),
        save("1.xml", pubmed_file({7: "A."})),
    ]
    kbkit.build("kb", sources, shards=2)
    kbkit.add("kb", save("2.xml", pubmed_file({7: "B."}, deleted=[8])), replace=replace)
    assert texts("kb") == {"7": "Note.", "8": "Memo.", "7~2": "B."}


@pytest.mark.parametrize("from_file", [False, True])
def test_versions_that_add_kept_side_by_side_are_replaced_and_removed_together(save, from_file):
    def page(text):
        return save("t.csv", table(p=text)) if from_file else [{"id": "p", "text": text}]

    kbkit.build("kb", page("One."))
    kbkit.add("kb", page("Two."))
    assert list(kbkit.add("kb", page("Two."), replace=True)) == [kbkit.Document("p", "", "Two.")]
    kbkit.add("kb", page("Three."))
    assert texts(kbkit.add("kb", page("Four."), replace=True)) == {"p": "Four."}
    kbkit.add("kb", page("Five."))
    assert texts(kbkit.remove("kb", "p")) == {}


def test_remove_takes_hits_and_documents_and_refuses_other_things():
    kb = kbkit.build("kb", [{"id": n, "text": f"Word{n}."} for n in range(4)])
    kbkit.remove("kb", kb.search("word0"))
    kbkit.remove("kb", kb["1"])
    assert ids(kbkit.remove("kb", [2])) == ["3"]
    with pytest.raises(kbkit.OptionError, match="takes ids"):
        kbkit.remove("kb", kb.search_many(["word3"]), missing_ok=True)


@pytest.mark.parametrize(("stored", "typed"), [("NFD", "NFC"), ("NFC", "NFD")])
def test_ids_compare_whatever_their_unicode_form(stored, typed):
    stored, typed = (unicodedata.normalize(form, "Zoë") for form in (stored, typed))
    assert kbkit.build("kb", [{"id": stored, "text": "One."}])[typed].id == stored
    assert list(texts(kbkit.add("kb", [{"id": typed, "text": "Two."}], replace=True))) == [typed]
    assert len(kbkit.remove("kb", stored)) == 0


def test_a_merge_of_other_chunk_sizes_knows_each_documents_passages():
    cut = kbkit.build("cut", [{"id": "x", "text": "It rose. It fell."}], chunk=2)
    whole = kbkit.build("whole", [{"id": "x", "text": "Whole."}, {"id": "y#1", "text": "Own."}])
    kbkit.shard(kbkit.union("kb", [whole, cut], merge=True), 3)
    assert list(texts("kb")) == ["x", "y#1", "x~2#1", "x~2#2"]
    assert ids(kbkit.remove("kb", ["x~2", "y"], missing_ok=True)) == ["x", "y#1"]


def test_passages_store_a_large_meta_once_and_all_have_it():
    meta = {"tags": article(1, 200).split(), "date": "2020-01-01", "document": "Minutes"}
    record = {"id": "x", "text": article(0, 100), "meta": meta}
    kbkit.build("bare", [{**record, "meta": {}}], chunk=12)
    kbkit.build("kb", [record], chunk=12)
    kb = kbkit.shard(kbkit.remove("kb", "x#1"), 2)
    assert [each.meta for each in kb] == [meta] * 99
    assert kb.info().bytes < kbkit.info("bare").bytes + 12 * len(json.dumps(meta))
    found = kb.search(record["text"], 200, where={"tags": meta["tags"][5]}, before="2021")
    assert len(found) == 99


def test_a_base_holds_no_path_and_after_compact_no_removed_name(save, tmp_path):
    save("user-kim/notes/kept.txt", "Kept.")
    save("user-kim/notes/dismissal.jsonl", '{"id": "d", "text": "Gone."}\n{"id": ')
    other = kbkit.build("user-kim/archive", [{"text": "Kept."}])
    kbkit.build("kb", tmp_path / "user-kim/notes", skip_bad=True)
    kbkit.dedup("kb", against=other)
    assert b"user-kim" not in stored_bytes("kb")
    assert kbkit.info("kb").sources == ["notes/dismissal.jsonl", "notes/kept.txt"]
    kbkit.check(kbkit.compact(kbkit.remove("kb", "d")))
    assert b"dismissal" not in stored_bytes("kb")


def test_a_hit_knows_its_file(save):
    save("notes/a.txt", "Tide one.")
    save("notes/b.txt", "Tide two.")
    kb = kbkit.union("both", [kbkit.build("x", [{"text": "Tide."}]), kbkit.build("kb", "notes")])
    found = [hit.id for hit in kb.search("tide") if kb.is_from(hit, [Path("notes/../notes/b.txt")])]
    assert found == ["b.txt"]
    assert (kb.has_source("notes/a.txt"), kb.has_source("a.txt")) == (True, False)


def test_a_link_that_leads_nowhere_is_named(save, caplog):
    (save("notes/a.txt", "Alpha.").parent / "b.txt").symlink_to("gone.txt")
    assert ids(kbkit.build("kb", "notes")) == ["a.txt"]
    assert "notes/b.txt" in caplog.text


def test_a_wikimedia_deletion_applies_only_to_its_own_article(save):
    page = {"identifier": 7, "name": "Pike", "url": "https://en.wikipedia.org/wiki/Pike"}
    page |= {"article_body": {"wikitext": "A fish."}, "is_part_of": {}, "date_modified": "2020"}
    sources = [save("t.csv", table(**{"7": "Note."})), save("1.ndjson", json.dumps(page))]
    assert len(kbkit.build("kb", [*sources, save("1.xml", pubmed_file({7: "Paper."}))])) == 3
    kbkit.add("kb", save("2.ndjson", json.dumps(page | {"event": {"type": "delete"}})))
    assert list(texts("kb").values()) == ["Note.", "Paper."]


@pytest.mark.parametrize("change", [kbkit.sync, lambda kb, rows: kbkit.add(kb, rows, replace=True)])
def test_thousands_of_records_with_one_id_take_no_quadratic_time(change):
    rows = [{"id": "x", "text": f"Row {n % 2 * n}."} for n in range(10_000)]
    kbkit.build("kb", rows, dedup="exact")
    change("kb", [{**row, "n": 1} if n % 4 < 2 else row for n, row in enumerate(rows)])
    assert len(kbkit.open("kb")) == 5001
