"""Snapshots, locks, refusals and damage."""

import json
import shutil

import pytest

import kbkit
from kbkit.store.writer import writing
from tests.corpora import VOCABULARY, articles, ids, results


@pytest.fixture
def path(tmp_path):
    kbkit.build(tmp_path / "kb", articles(30) + articles(2), shards=3)
    return tmp_path / "kb"


def test_an_open_base_keeps_its_state_until_refreshed(path):
    kb, twin = kbkit.open(path), kbkit.open(shutil.copytree(path, path.with_name("copy")))
    hits = kb.search(VOCABULARY[0])
    kbkit.compact(kbkit.remove(path, ids(twin)[:20]))
    kbkit.build(path, articles(1, start=99), force=True)
    assert [hit.text for hit in hits] == [hit.text for hit in twin.search(VOCABULARY[0])] != []
    assert results(kb, VOCABULARY[:5]) == results(twin, VOCABULARY[:5])
    assert list(kb) == list(twin)
    kb.refresh()
    assert ids(kb) == ["d99"]


def test_a_second_writer_is_refused_but_a_reader_is_not(path):
    with writing(path, "change"):
        with pytest.raises(kbkit.StoreError, match="another process is writing"):
            kbkit.remove(path, "d1")
        assert len(kbkit.open(path)) == 30


def test_build_replaces_only_a_base_and_only_with_force(path, tmp_path):
    with pytest.raises(kbkit.StoreError, match="--force"):
        kbkit.build(path, articles(1))
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "manifest.json").write_text("{}")
    for taken in (tmp_path / "mine", tmp_path / "mine" / "manifest.json"):
        with pytest.raises(kbkit.StoreError, match="will not be replaced"):
            kbkit.build(taken, articles(1), force=True)
    assert [file.read_text() for file in (tmp_path / "mine").iterdir()] == ["{}"]


def test_bad_input_leaves_a_base_as_it_was(path, tmp_path):
    before = {file: file.read_bytes() for file in path.rglob("*") if file.is_file()}
    (tmp_path / "bad.jsonl").write_text('{"text": "Fine."}\n{"text": \n')
    with pytest.raises(kbkit.InputError):
        kbkit.build(path, tmp_path / "bad.jsonl", force=True)
    with pytest.raises(kbkit.InputError):
        kbkit.add(path, tmp_path / "bad.jsonl")
    assert {file: file.read_bytes() for file in path.rglob("*") if file.is_file()} == before


def edit_manifest(path, change):
    manifest = json.loads((path / "manifest.json").read_text())
    change(manifest)
    (path / "manifest.json").write_text(json.dumps(manifest))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda m: m.update(format_version=3, shards="anything"), "Upgrade kbkit"),
        (lambda m: m.update(analyzer="english-9"), "english-9"),
        (lambda m: m["ledger"].update(name="../../outside"), "is damaged"),
        (lambda m: m["shards"][0].update(rows=999), "is damaged"),
    ],
)
def test_a_manifest_that_cannot_be_followed_is_refused(path, change, message):
    edit_manifest(path, change)
    with pytest.raises(kbkit.StoreError, match=message):
        kbkit.open(path)


def test_check_sees_counts_that_do_not_add_up(path):
    edit_manifest(path, lambda manifest: manifest["tally"].update(read=5))
    with pytest.raises(kbkit.DamagedError, match="does not account"):
        kbkit.check(path)


@pytest.mark.parametrize("harm", ["missing", "empty", "halved", "altered"])
def test_harm_to_any_file_is_named(path, harm):
    manifest = kbkit.open(path).snapshots[0][1].manifest
    assert {part.name.split("-")[0] for _, part in manifest.parts()} >= {"mask", "ledger"}
    for owner, part in manifest.parts():
        file = path / "shards" / part.name
        whole = file.read_bytes()
        file.unlink()
        if harm == "altered":
            file.write_bytes(whole[:-1] + bytes([whole[-1] ^ 1]))
        elif harm != "missing":
            file.write_bytes(whole[: len(whole) // 2 if harm == "halved" else 0])
        for act in [kbkit.check] if harm == "altered" else [kbkit.check, kbkit.open, kbkit.compact]:
            with pytest.raises(kbkit.DamagedError, match=f"{owner}.*{part.name}"):
                act(path)
        file.write_bytes(whole)
    assert kbkit.check(path).documents == 30
