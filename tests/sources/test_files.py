import bz2
import gzip
import io
import json
import lzma
import sqlite3
import sys
import tarfile
import zipfile
from collections import namedtuple
from contextlib import closing, contextmanager

import pytest
import zstandard

from kbkit.errors import InputError
from kbkit.progress import listening
from kbkit.records import Document
from kbkit.sources.pieces import Filtered, ReadOptions, Rejected
from kbkit.sources.reading import parse, read, split

DOCUMENTS = [Document(str(n), "", f"Tide {n} rose {n * n % 97} cm.") for n in range(300)]
LINES = "".join(json.dumps({"id": d.id, "text": d.text}) + "\n" for d in DOCUMENTS).encode()


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


PACKED = {
    "gz": gzip.compress(LINES),
    "bz2": bz2.compress(LINES),
    "xz": lzma.compress(LINES),
    "zst": zstandard.compress(LINES),
    "zip": zipped({"d/a.jsonl": LINES, "__MACOSX/d/._a.jsonl": b"\0\5\26\7"}),
    "tar": tarred({"./a.jsonl": LINES}),
    "tar.gz": gzip.compress(tarred({"a.jsonl.xz": lzma.compress(LINES)})),
    "zip.gz": gzip.compress(zipped({"a.jsonl": LINES})),
}


@pytest.mark.parametrize("suffix", PACKED)
def test_packing_is_recognised_from_the_content(records, suffix):
    assert records(f"a.{suffix}", PACKED[suffix]) == records("unnamed", PACKED[suffix]) == DOCUMENTS


@pytest.mark.parametrize("suffix", PACKED)
def test_standard_input_may_be_packed(monkeypatch, suffix):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(PACKED[suffix])))
    assert list(read("-")) == DOCUMENTS


@pytest.mark.parametrize("suffix", PACKED)
def test_a_truncated_archive_is_refused(records, suffix):
    with pytest.raises(InputError, match=rf"a\.{suffix}.* is cut short or damaged"):
        records(f"a.{suffix}", PACKED[suffix][: len(PACKED[suffix]) // 2])


def test_a_tar_cut_between_members_is_refused(records):
    with pytest.raises(InputError, match="cut short"):
        records("a.tar", tarred({"a.txt": b"One.", "b.txt": b"Two."})[:1024])


def test_archives_nested_without_end_are_refused(records):
    content = LINES
    for _ in range(10):
        content = zipped({"a": content})
    with pytest.raises(InputError, match="too many archives"):
        records("a.zip", content)


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_members_are_never_written_to_disk(save, tmp_path, monkeypatch, pack):
    path = save("in/side/a", pack({"../out.txt": b"Up.", f"{tmp_path}/absolute.txt": b"Root."}))
    monkeypatch.chdir(path.parent)
    assert {document.text for document in read(path)} == {"Up.", "Root."}
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == [path]


def test_a_folder_is_read_in_order_without_hidden_files_or_the_kb(save, tmp_path):
    for name in ("b.txt", "a/z.txt", ".git/config", "kb/manifest.json", "a.txt.md5", "~$b.xlsx"):
        save(name, "Words.")
    save("blank.txt", "")
    save("c.bin", bytes(range(32)) * 4)
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    pieces = split(tmp_path, ReadOptions(), exclude=tmp_path / "kb")
    assert [record for piece in pieces for record in parse(piece, ReadOptions())] == [
        Document("a/z.txt", "", "Words."),
        Document("b.txt", "", "Words."),
        Document("blank.txt", "", ""),
        Filtered("file of an unknown format"),
    ]


def test_globs_and_include_choose_files(save, tmp_path):
    for name in ("x/a.txt", "x/y/b.txt", "x/c.md", "odd[1].txt"):
        save(name, "Words.")
    assert [d.id for d in read(f"{tmp_path}/x/**/*.txt")] == ["a.txt", "y/b.txt"]
    assert [d.id for d in read(tmp_path, ReadOptions(include="*.md"))] == ["x/c.md"]
    assert [d.id for d in read(tmp_path / "odd[1].txt")] == ["odd[1].txt"]


def test_a_beir_archive_gives_only_its_corpus(records):
    members = {
        "s/corpus.jsonl": '{"_id": "4", "title": "T", "text": "Body.", "metadata": {"year": 1}}',
        "s/queries.jsonl": '{"_id": "1", "text": "A claim."}',
        "s/qrels/test.tsv": "query-id\tcorpus-id\tscore\n1\t4\t1\n",
    }
    assert records("s.zip", zipped(members)) == [Document("4", "T", "Body.", {"year": 1})]


def test_every_path_is_checked_before_anything_is_read(save, tmp_path):
    with pytest.raises(InputError, match="gone: no such file"):
        next(split([save("a.jsonl", LINES), tmp_path / "gone"], ReadOptions()))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.jsonl", "", "is empty"),
        ("a.txt", "\ufeff \r\n", "is empty"),
        ("a.csv", "id,text\n", "no records"),
        ("a.png", b"\x89PNG\r\n\x1a\n" + bytes(40), "not text"),
        ("a.pptx", zipped({"[Content_Types].xml": "<a/>"}), "office file.* Save it as"),
        ("a.xml", "<?xml version='1.0'?><shelf/>", "is XML, but not"),
        ("a.zip", "<html>Not found</html>", "holds text, not zip"),
    ],
)
def test_a_file_that_holds_no_documents_is_named(records, name, content, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        records(name, content)


def test_progress_counts_the_bytes_on_disk(save):
    steps = []

    @contextmanager
    def listener(label, total):
        steps.append(-total)
        yield steps.append

    with listening(listener):
        list(read([save("a.gz", PACKED["gz"]), save("b.jsonl", LINES)]))
    assert steps[0] == -len(PACKED["gz"]) - len(LINES)
    assert sum(steps) == 0


def test_what_a_browser_saves_beside_a_page_is_passed_over(save, tmp_path):
    for name in ("Story.html", "Story_files/ad.html", "case_files/a.html"):
        save(name, "<html><body><p>Words.</p></body></html>")
    save("Story_files/manifest.json", '{"name": "App"}')
    save("link.url", "[InternetShortcut]")
    assert [document.id for document in read(tmp_path)] == ["Story.html", "case_files/a.html"]


def test_a_folders_file_without_documents_can_be_set_aside(save, tmp_path):
    table, page = save("a.csv", "Name,Phone\nLee,1\n"), save("b.pdf", "<html>Not found</html>")
    save("c.txt", "Words.")
    first, second, third = read(tmp_path)
    assert (first.source, "'Name', 'Phone'" in first.cause) == (str(table), True)
    assert second == Rejected(str(page), 1, "it is damaged: it holds text, not pdf")
    assert third.text == "Words."


def test_a_text_given_as_a_path_says_how_to_give_a_text():
    with pytest.raises(InputError, match="A string is a path"):
        list(read(["The tide turns twice a day."]))


def test_rows_of_a_database_are_documents_and_bare_objects_are_not():
    with closing(sqlite3.connect(":memory:")) as database:
        database.row_factory = sqlite3.Row
        row = database.execute("select 1 as id, 'Rain.' as text").fetchone()
    *sound, bad = read([row, namedtuple("Row", "id text")(1, "Rain."), {"text": "", "x": object()}])
    assert sound == [Document("1", "", "Rain.")] * 2
    assert "type object" in bad.cause
