"""Threads, open files and Windows' rules. KBKIT_TEST_CALLS sets how many calls are made."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pytest

import kbkit
from kbkit.store import database
from tests.corpora import VOCABULARY, article, articles, ids, stored_bytes


def test_sixteen_threads_read_beside_a_writer(tmp_path, save, monkeypatch):
    monkeypatch.setattr(database, "_COPIED_BYTES", 1 << 14)  # So that there are files of each kind.
    for n in range(20):
        save(f"notes/{n}.txt", f"Note {n} of edition 0. {article(n, 60)}")
    path, notes = tmp_path / "kb", tmp_path / "notes"
    shared, done = kbkit.build(path, notes, shards=2), threading.Event()

    def write():
        for edition in count(1):
            for n in (0, 1):
                save(f"notes/{n}.txt", f"Note {n} of edition {edition}. {article(n, 60)}")
            kbkit.sync(path, notes, workers=1)
            kbkit.compact(path, workers=1) if edition % 2 else kbkit.shard(path, 2, workers=1)
            if done.is_set():
                return

    def call(number):
        if number % 4 == 0:
            kb = kbkit.open(path)
            assert kb["0.txt"].text.split()[4] == kb["1.txt"].text.split()[4]  # One commit.
        elif number % 4 == 1:
            shared.refresh()
        elif number % 4 == 2:
            assert [hit.text[:4] for hit in shared.search(f"note {VOCABULARY[0]}", 3)] == [
                "Note"
            ] * 3
        else:
            assert shared[f"{number % 20}.txt"].text.startswith(f"Note {number % 20} ")

    calls = int(os.environ.get("KBKIT_TEST_CALLS", "1600"))
    with ThreadPoolExecutor(1) as writer, ThreadPoolExecutor(16) as readers:
        written = writer.submit(write)
        try:
            list(readers.map(call, range(calls)))
        finally:
            done.set()
    written.result()
    assert kbkit.check(path).documents == 20


@pytest.mark.parametrize(("copied", "expected"), [(1 << 17, "d7"), (0, "ulimit -n")])
def test_more_shards_than_open_files_work_if_small_and_else_name_the_limit(
    tmp_path, copied, expected
):
    kbkit.build(tmp_path / "kb", articles(70, 1), shards=70, workers=1)
    program = f"""
import resource, sys, kbkit, kbkit.store.database
kbkit.store.database._COPIED_BYTES = {copied}
resource.setrlimit(resource.RLIMIT_NOFILE, (48, 48))
try:
    print(kbkit.open(sys.argv[1])["d7"].id)
except kbkit.StoreError as error:
    print(error)
"""
    done = subprocess.run(
        [sys.executable, "-c", program, tmp_path / "kb"], capture_output=True, text=True
    )
    assert expected in done.stdout, done.stderr


@pytest.fixture
def windows_rules(monkeypatch):
    """A file that this process maps can be neither deleted, nor renamed, nor replaced."""
    if not (maps := Path("/proc/self/maps")).exists():
        pytest.skip("needs Linux's list of mapped files")

    def guarded(function):
        def call(*paths, **options):
            mapped = maps.read_text()
            if any(f"{os.sep}{Path(path).name}\n" in mapped for path in paths):
                raise PermissionError(13, "The file is in use", os.fspath(paths[-1]))
            return function(*paths, **options)

        return call

    monkeypatch.setattr(database, "_COPIED_BYTES", 0)
    for name in ("unlink", "replace", "rename"):
        monkeypatch.setattr(os, name, guarded(getattr(os, name)))


def test_no_change_needs_to_delete_or_replace_a_mapped_file(windows_rules, tmp_path, save):
    path, notes = tmp_path / "kb", save("notes/Qz8Xw4.txt", "Kv3Jp5Zq7").parent
    save("notes/kept.txt", "Kept on Windows.")
    reader = kbkit.build(path, notes)
    kbkit.build(path, notes, force=True)  # Writes the very files that the reader maps.
    kbkit.add(path, notes)
    kbkit.dedup(kbkit.shard(path, 1))
    (notes / "Qz8Xw4.txt").unlink()
    kbkit.sync(path, notes)
    assert ids(reader) == ["Qz8Xw4.txt", "kept.txt"]
    del reader
    assert ids(kbkit.compact(path)) == ["kept.txt"]
    assert b"Qz8Xw4" not in stored_bytes(path)
