import gzip
import os
import shutil

import pytest

import kbkit
from kbkit.errors import KbkitError
from kbkit.files.outputs import check_folder, check_output, writing

REPORT = "claim,verdict,evidence_source\nIt rains.,SUPPORTED,[1]\n"


def write(path, content=REPORT, kind="report", inputs=()):
    check_output(path, kind, inputs)
    with writing(path, kind) as draft:
        draft.write_text(content)


@pytest.fixture
def report(tmp_path):
    write(path := tmp_path / "checked.csv")
    return path


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    return kbkit.build(tmp_path_factory.mktemp("out") / "kb", [{"text": "It rains."}], workers=1)


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_a_rerun_replaces_its_own_output_and_keeps_its_mode(report):
    report.chmod(0o640)
    write(report, "Second.")
    write(report, "Third.")
    assert contents(report.parent) == {"checked.csv": "Third."}
    assert report.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("by_renaming", [False, True])
def test_an_edited_report_is_refused(report, by_renaming):
    if by_renaming:
        report.unlink()
    report.write_text(REPORT.replace("SUPPORTED", "REFUTED"))
    with pytest.raises(KbkitError, match="changed since"):
        check_output(report, "report")


def test_an_edit_during_the_run_loses_neither_file(report):
    with writing(report, "report") as draft:
        draft.write_text("Result.")
        report.write_text("Edit.")
    assert contents(report.parent) == {"checked.csv": "Edit.", "checked-new.csv": "Result."}


def test_a_report_from_elsewhere_is_kept_under_another_name(save):
    save("checked-earlier.csv", "Taken.")
    write(path := save("checked.csv", REPORT), "Result.")
    assert contents(path.parent) == {
        "checked.csv": "Result.",
        "checked-earlier.csv": "Taken.",
        "checked-earlier2.csv": REPORT,
    }


def test_a_lost_cache_does_not_stop_a_rerun(report, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("KBKIT_CACHE", str(tmp_path_factory.mktemp("empty")))
    write(report, "Second.")
    assert report.read_text() == "Second."


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_an_input_is_refused_by_any_name(report, link):
    link(report, other := report.with_name("claims.csv"))
    with pytest.raises(KbkitError, match="overwrite an input"):
        check_output(report, "report", [other])


def test_only_an_empty_file_of_the_users_is_replaced(save):
    write(save("empty.csv", ""))
    with pytest.raises(KbkitError, match="not an earlier report"):
        check_output(save("mine.csv", "claim\nIt rains.\n"), "report")


@pytest.mark.parametrize("name", ["a.jsonl", "a.jsonl.gz", "a.parquet"])
def test_an_export_replaces_only_an_export(kb, tmp_path, name):
    for _ in range(2):
        kbkit.export(kb, path := tmp_path / name)
    with pytest.raises(KbkitError, match="not an earlier ledger"):
        check_output(path, "ledger")
    kbkit.export(kb, shutil.copyfile(path, tmp_path / f"copy-{name}"))


def test_an_export_that_became_a_source_is_kept(kb, tmp_path):
    kbkit.export(kb, path := tmp_path / "a.jsonl")
    built = kbkit.build(tmp_path / "built", path, workers=1)
    with pytest.raises(KbkitError, match="overwrite an input"):
        kbkit.export(built, path)
    kbkit.export(kb, path)


def test_an_export_does_not_replace_a_corpus(kb, save):
    content = gzip.compress(b'{"id": "1", "title": "", "text": "Mine."}\n')
    with pytest.raises(KbkitError, match="not an earlier export"):
        kbkit.export(kb, path := save("a.jsonl.gz", content))
    assert path.read_bytes() == content


@pytest.mark.parametrize("name", ["manifest.json", "shards/a.md", "kbkit-pending/a/b.md"])
def test_nothing_is_written_among_a_kbs_files(kb, tmp_path, name):
    (link := tmp_path / "link").symlink_to(kb.path)
    with pytest.raises(KbkitError, match="part of the knowledge base"):
        check_output(link / name, "report")
    with pytest.raises(KbkitError):
        check_folder(link / name)


@pytest.mark.parametrize("name", ["x" * 300 + ".md", "checked.csv/a.md", "."])
def test_what_cannot_be_written_is_refused_at_once(report, name):
    with pytest.raises(KbkitError, match="cannot write"):
        check_output(report.parent / name, "report")
