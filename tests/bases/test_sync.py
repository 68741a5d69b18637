import json
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from click.testing import CliRunner

import kbkit
from kbkit.cli.main import main
from kbkit.files import stamps
from kbkit.sources import reading
from tests.corpora import ids, stored_bytes, texts
from tests.corpora import pubmed_file as pubmed


@pytest.fixture(autouse=True)
def kb(tmp_path, monkeypatch, save):
    monkeypatch.chdir(tmp_path)
    save("notes/a.txt", "Alpha.")
    save("notes/sub/b.txt", "Beta.")
    save("notes/rows.csv", "id,text\n1,One.\n2,Two.\n")
    return kbkit.build("kb", "notes")


def sync(*arguments, **options):
    done = kbkit.sync(*arguments or ("kb", "notes"), **options)
    return done.added, done.changed, done.removed, done.unchanged


@pytest.fixture
def opened(monkeypatch):
    paths, open_entry = [], reading.open_entry
    monkeypatch.setattr(
        reading,
        "open_entry",
        lambda entry, *rest: paths.append(entry.path) or open_entry(entry, *rest),
    )
    return paths


def test_the_command_lists_and_then_makes_the_changes(kb, save):
    save("notes/rows.csv", "id,text\n2,Deux.\n3,Three.\n")
    Path("notes/sub/b.txt").unlink()
    before = stored_bytes("kb")
    listed = CliRunner().invoke(main, ["sync", "kb", "notes", "--dry-run"]).stdout
    assert listed.splitlines() == [
        "added    3  (notes/rows.csv)",
        "changed  2  (notes/rows.csv)",
        "removed  1  (notes/rows.csv)",
        "removed  sub/b.txt  (notes/sub/b.txt)",
        "1 added, 1 changed, 2 removed, 1 unchanged",
    ]
    assert stored_bytes("kb") == before
    done = CliRunner().invoke(main, ["sync", "kb", "notes", "--json"])
    assert json.loads(done.stdout) == {"added": 1, "changed": 1, "removed": 2, "unchanged": 1}
    assert texts("kb") == {"a.txt": "Alpha.", "2": "Deux.", "3": "Three."}


def test_unchanged_and_touched_files_are_not_parsed_and_nothing_is_written(opened):
    Path("notes/a.txt").touch()
    before = stored_bytes("kb")
    assert sync() == (0, 0, 0, 4)
    assert (opened, stored_bytes("kb")) == ([], before)


@pytest.mark.parametrize("tick", [0, 10**12])
def test_a_change_that_keeps_the_size_and_the_time_stamp_is_seen(monkeypatch, tick):
    monkeypatch.setattr(stamps, "_TICK_NS", tick)
    kbkit.build("kb", "notes", force=True)
    status = (path := Path("notes/a.txt")).stat()
    path.write_text("Omega.")
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert sync() == (0, 1, 0, 3)


def test_a_file_written_within_a_tick_of_being_listed_has_no_stamp():
    status = Path("notes/a.txt").stat()
    assert stamps.stamp(status, status.st_ctime_ns + 1000) == 0
    assert stamps.stamp(status, status.st_ctime_ns + 10**10) != 0


def test_other_sources_are_left_alone_even_with_the_same_names_and_records(save):
    save("other/notes/a.txt", "Another.")
    save("other/notes/rows.csv", "id,text\n1,One.\n")
    kbkit.add("kb", "other/notes")
    kbkit.add("kb", [{"id": "given", "text": "Given."}])
    Path("notes/a.txt").unlink()
    Path("notes/rows.csv").unlink()
    assert sync() == (0, 0, 2, 1)
    assert sorted(texts("kb").values()) == ["Another.", "Beta.", "Given.", "One."]


@pytest.mark.parametrize("part", ["notes/sub", "notes/**/[bc].txt", "notes/s*"])
def test_a_part_of_a_source_is_synced_with_the_ids_of_the_whole(save, part):
    save("notes/sub/c.txt", "Gamma.")
    for name in ("sub/b.txt", "a.txt"):
        Path("notes", name).unlink()
    assert sync("kb", part) == (1, 0, 1, 0)
    assert sorted(texts("kb")) == ["1", "2", "a.txt", "sub/c.txt"]


def test_a_folder_takes_in_the_files_and_folders_that_were_named_before(save):
    save("notes/.hidden.txt", "Named.")
    kbkit.build("kb", ["notes/a.txt", "notes/sub", "notes/.hidden.txt"], force=True)
    shutil.rmtree("notes/sub")
    assert sync() == (2, 0, 1, 1)
    assert sorted(texts("kb")) == [".hidden.txt", "1", "2", "a.txt"]


def test_include_narrows_a_sync_and_removes_nothing_outside_it(save):
    save("notes/a.txt", "Omega.")
    save("notes/rows.csv", "id,text\n1,One.\n")
    assert sync(reading=kbkit.ReadOptions(include="*.csv")) == (0, 0, 1, 1)
    assert texts("kb")["a.txt"] == "Alpha."


@pytest.mark.parametrize(
    ("moves", "kb_at", "notes_at"),
    [
        ({"kb": "deep/er/kb"}, "deep/er/kb", "notes"),
        ({"kb": "deep/er/kb", "notes": "deep/er/notes"}, "deep/er/kb", "deep/er/notes"),
        ({"notes": "deep/er/renamed"}, "kb", "deep/er/renamed"),
    ],
)
def test_a_source_is_known_again_after_a_move(moves, kb_at, notes_at, save):
    Path("deep/er").mkdir(parents=True)
    for old, new in moves.items():
        shutil.move(old, new)
    save(f"{notes_at}/a.txt", "Omega.")
    assert sync(kb_at, Path(notes_at).absolute()) == (0, 1, 0, 3)
    assert sync(kb_at, notes_at) == (0, 0, 0, 4)


def test_a_copy_of_a_source_that_is_still_there_is_another_source():
    shutil.copytree("notes", "backup")
    Path("backup/a.txt").unlink()
    assert sync("kb", "backup") == (0, 0, 0, 3)
    assert "a.txt" in texts("kb")


@pytest.mark.parametrize("loss", ["missing", "empty", "dangling", "linked folder", "unlistable"])
def test_a_source_out_of_reach_removes_nothing(loss, monkeypatch, save):
    if loss == "linked folder":
        Path("notes/sub").rename("drive")
        Path("notes/sub").symlink_to("../drive")
        assert sync() == (0, 0, 0, 4)
        shutil.rmtree("drive")
    elif loss == "unlistable":
        scandir = os.scandir

        def refusing(path):
            if str(path).endswith("sub"):
                raise PermissionError(13, "Permission denied")
            return scandir(path)

        monkeypatch.setattr(os, "scandir", refusing)
    else:
        shutil.rmtree("notes")
        Path("notes").mkdir() if loss == "empty" else None
        Path("notes").symlink_to("nowhere") if loss == "dangling" else None
    with pytest.raises(kbkit.InputError, match="notes"):
        sync()
    assert len(texts("kb")) == 4


def test_a_drive_inside_a_source_may_be_emptied_but_not_unmounted(save):
    if not os.access("/dev/shm", os.W_OK) or Path("/dev/shm").stat().st_dev == Path().stat().st_dev:
        pytest.skip("needs a second file system")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as drive:
        Path("notes/drive").symlink_to(drive)
        save("notes/drive/d.txt", "Delta.")
        path = save("notes/drive/sub/c.txt", "Gamma.")
        sync()
        path.unlink()
        assert sync() == (0, 0, 1, 5)
    Path("notes/drive").unlink()
    Path("notes/drive").mkdir()
    with pytest.raises(kbkit.InputError, match="may not be mounted"):
        sync()
    Path("notes/drive").rmdir()
    assert sync() == (0, 0, 1, 4)


def test_what_was_removed_by_hand_comes_back():
    kbkit.compact(kbkit.remove("kb", ["a.txt", "2"]))
    assert sync() == (2, 0, 0, 2)


def test_passages_and_duplicates_follow_their_document(save):
    save("notes/a.txt", "It rose. It fell. It rose again.")
    save("notes/copy.txt", "It rose.")
    kbkit.build("kb", "notes", chunk=2, force=True)
    save("notes/a.txt", "It sank.")
    assert sync() == (0, 1, 0, 4)
    assert {id: text for id, text in texts("kb").items() if "It" in text} == {
        "a.txt#1": "It sank.",
        "copy.txt#1": "It rose.",
    }


def test_a_malformed_file_stops_it_or_keeps_what_it_held(save):
    save("notes/more.jsonl", '{"id": "m", "text": "More."}\n')
    sync()
    save("notes/more.jsonl", '{"id": "m", "te')
    with pytest.raises(kbkit.InputError, match=r"more\.jsonl, line 1"):
        sync()
    sync(skip_bad=True)
    assert ("m" in texts("kb"), kbkit.check("kb").ledger.rejected) == (True, 1)
    save("notes/more.jsonl", '{"id": "m", "text": "Mended."}\n')
    assert sync() == (0, 1, 0, 4)
    assert kbkit.check("kb").rejected_files == []


def test_pubmeds_files_revise_one_another_in_their_order(save):
    save("papers/1.xml", pubmed({7: "First.", 8: "Eight.", 9: "Nine."}))
    save("papers/2.xml", pubmed({7: "Revised."}, deleted=[8]))
    kbkit.build("kb", "papers", force=True)
    save("papers/1.xml", pubmed({7: "First.", 8: "Eight.", 9: "Neuf."}))
    assert sync("kb", "papers") == (0, 1, 0, 1)
    assert texts("kb") == {"7": "Revised.", "9": "Neuf."}
    Path("papers/2.xml").unlink()
    assert sync("kb", "papers") == (1, 1, 0, 1)
    assert texts("kb") == {"7": "First.", "8": "Eight.", "9": "Neuf."}


def test_documents_given_in_python_are_one_source():
    kbkit.add("kb", [{"id": "x", "text": "Ex."}, {"id": "y", "text": "Why."}])
    assert sync("kb", [{"id": "y", "text": "Because."}]) == (0, 1, 1, 0)
    with pytest.raises(kbkit.InputError, match="nothing was removed"):
        sync("kb", [])
    assert ids(kbkit.open("kb")) == ["a.txt", "1", "2", "sub/b.txt", "y"]


def test_later_commands_read_as_the_build_did_where_that_fits(save):
    header = "key,text,story\n"
    save("news/a.csv", f"{header}1,Teaser.,First.\n")
    options = kbkit.ReadOptions(id_field="key", text_field="story")
    kbkit.build("kb", "news", reading=options, force=True)
    save("news/a.csv", f"{header}1,Teaser.,Second.\n")
    save("news/b.csv", f"{header}2,Teaser.,Third.\n")
    sync("kb", "news")
    kbkit.add("kb", save("c.csv", "id,text,story\n3,Teaser.,Fourth.\n"))
    kbkit.add("kb", save("d.csv", "id,text\n4,Fifth.\n"))
    kbkit.add("kb", [{"id": "5", "text": "Sixth."}])
    assert list(texts("kb").items()) == list(
        zip("12345", ["Second.", "Third.", "Fourth.", "Fifth.", "Sixth."], strict=True)
    )


def test_a_graph_is_refused(save):
    kbkit.build("graph", save("edges.csv", "head,relation,tail\na,IsA,b\n"))
    with pytest.raises(kbkit.StoreError, match="is a graph"):
        sync("graph", "edges.csv")
    assert kbkit.info("graph").sources == ["edges.csv"]
