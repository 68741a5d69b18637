"""Sources of a knowledge base that kept only a list of their names, as format 1 did."""

import json
import shutil
from pathlib import Path

import pytest

import kbkit
from tests.corpora import stored_bytes, texts

STORED = Path(__file__).parents[1] / "released" / "stored"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def build_as_format_1(sources, names, **options):
    kbkit.build("kb", sources, **options)
    manifest = json.loads((path := Path("kb/manifest.json")).read_text())
    del manifest["provenance"], manifest["compared"]
    path.write_text(json.dumps(manifest | {"format_version": 1, "sources": names}, indent=2))


def test_the_releases_own_base_is_synced(save):
    shutil.copytree(STORED / "chunked", "kb")
    save("notes/otter.txt", "Otters dive.")
    assert kbkit.sync("kb", "notes").to_dict() == {
        "added": 0,
        "changed": 1,
        "removed": 1,
        "unchanged": 0,
    }
    assert texts("kb") == {"otter.txt#1": "Otters dive."}


@pytest.mark.parametrize("start", ["", "/somewhere/user-kim/"])
def test_a_folder_of_notes_and_tables_is_synced(save, start):
    files = {
        "a.txt": "A.",
        "s/a.txt": "B.",
        "t.csv": "id,text\n1,C.\n2,D.\n",
        "u.csv": "id,text\n1,E.\n",
    }
    for name, content in files.items():
        save(f"notes/{name}", content)
    build_as_format_1(
        ["notes", save("own.txt", "Own.")], [*(f"{start}notes/{n}" for n in files), "own.txt"]
    )
    Path("notes/s/a.txt").unlink()
    save("notes/t.csv", "id,text\n1,C.\n")
    save("notes/u.csv", "id,text\n1,F.\n")
    kbkit.sync("kb", "notes")
    assert texts("kb") == {"a.txt": "A.", "1": "C.", "own.txt": "Own.", "1~2": "F."}
    assert b"user-kim" not in stored_bytes("kb")


def test_rows_of_unknown_origin_stay_until_all_their_files_are_synced(save, caplog):
    save("t.csv", "id,text\n1,A.\n2,B.\n")
    save("u.csv", "id,text\n3,C.\n")
    build_as_format_1(["t.csv", "u.csv"], ["t.csv", "u.csv"])
    kbkit.sync("kb", save("t.csv", "id,text\n1,Z.\n"))
    assert texts("kb") == {"2": "B.", "3": "C.", "1": "Z."}
    assert "2 documents stay" in caplog.text
    kbkit.sync("kb", "u.csv")
    assert texts("kb") == {"3": "C.", "1": "Z."}


def test_another_text_field_than_the_builds_is_refused(save):
    save("t.csv", "id,text,story\n1,Teaser.,Story.\n")
    options = kbkit.ReadOptions(text_field="story")
    build_as_format_1("t.csv", ["t.csv"], reading=options)
    with pytest.raises(kbkit.InputError, match="--text-field"):
        kbkit.sync("kb", "t.csv")
    assert kbkit.sync("kb", "t.csv", reading=options).unchanged == 1
    assert kbkit.sync("kb", save("t.csv", "id,text,story\n1,Teaser.,New.\n")).changed == 1


def test_compact_erases_a_removed_files_name(save):
    shutil.copytree(STORED / "chunked", "kb")
    kbkit.compact(kbkit.remove("kb", "tides.md"))
    assert b"tides.md" not in stored_bytes("kb")


def test_a_merge_that_forgot_its_passages_finds_them_again():
    shutil.copytree(STORED / "merged", "kb")
    others = {id: text for id, text in texts("kb").items() if not id.startswith("otter.txt#")}
    assert len(others) < len(texts("kb"))
    assert texts(kbkit.remove("kb", "otter.txt")) == others
    kbkit.check("kb")
