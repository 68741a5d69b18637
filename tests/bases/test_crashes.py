"""Every writing command, cut short. KBKIT_TEST_KILLS sets the number of kills."""

import errno
import json
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

import kbkit
from kbkit.bases import ingest
from kbkit.cli.main import main
from tests.corpora import VOCABULARY, article, results

SHARD_BYTES = 1 << 19
COMMANDS = {
    "build": "build new first.jsonl --workers 1",
    "rebuild": "build kb second.jsonl --force --shards 3 --workers 1",
    "add": "add kb second.jsonl --replace --workers 1",
    "parallel add": "add kb second.jsonl --workers 2",
    "sync": "sync kb first.jsonl second.jsonl notes --workers 1",
    "remove": "remove kb d1 d2 d700",
    "shard": "shard kb --shards 4 --workers 1",
    "compact": "compact kb --workers 1",
    "dedup": "dedup kb --dedup fuzzy --against other",
    "union": "union new kb other",
    "merge": "union new kb other --merge --workers 1",
    "graph": "build new edges.csv --shards 2",
}
# Says when the command proper begins, so that kills fall within it and not within start-up.
LAUNCHER = f"""
import signal, sys, kbkit, kbkit.bases.ingest, kbkit.cli.main
kbkit.add(kbkit.build("warm", [dict(text="a b c d e f " * n) for n in (9, 10)]), [dict(text="g")])
kbkit.bases.ingest.SHARD_BYTES = {SHARD_BYTES}
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts without it.
print(flush=True)
try:
    kbkit.cli.main.main(sys.argv[1:])
finally:
    print("ended", flush=True)
"""


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    folder = tmp_path_factory.mktemp("template")
    for name, numbers in (("first", range(1300)), ("second", range(1000, 2300))):
        records = (
            {"id": f"d{n}", "text": article(n % 650 + len(name)) + f" Copy {n % 3}."}
            for n in numbers
        )
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(each) + "\n" for each in records))
    edges = (f"{VOCABULARY[n % 200]},r{n % 7},{VOCABULARY[n % 199]}\n" for n in range(3000))
    (folder / "edges.csv").write_text("head,relation,tail\n" + "".join(edges))
    kbkit.remove(kbkit.build(folder / "kb", folder / "first.jsonl", shards=2), ["d5", "d1200"])
    (folder / "notes").mkdir()
    for name in "abc":
        (folder / "notes" / f"{name}.txt").write_text(article(name))
    kbkit.add(folder / "kb", folder / "notes")
    (folder / "notes" / "a.txt").unlink()
    (folder / "notes" / "b.txt").write_text("Changed.")
    kbkit.build(folder / "other", [{"id": "x", "text": article(9)}, {"id": "d7", "text": "Own."}])
    return folder


@pytest.fixture
def reset(template, tmp_path, monkeypatch):
    monkeypatch.setattr(ingest, "SHARD_BYTES", SHARD_BYTES)

    def fresh_copy():
        shutil.rmtree(tmp_path / "work", ignore_errors=True)
        monkeypatch.chdir(shutil.copytree(template, tmp_path / "work"))

    fresh_copy()
    return fresh_copy


def run(command):
    return CliRunner().invoke(main, command.split(), catch_exceptions=False)


def state(command):
    folder = Path(command.split()[1])
    if not (folder / "manifest.json").exists():
        return None
    kb = kbkit.open(folder)
    return kbkit.check(kb).ledger, kb.info().shards, list(kb), results(kb, VOCABULARY[:3])


def outcomes(command, reset):
    before = state(command)
    assert run(command).exit_code == 0
    after = state(command)
    reset()
    return before, after


def assert_recovers(command, before, after):
    found = state(command)
    assert found in (before, after)
    if found != after or not command.startswith(("remove", "build new", "union")):
        assert run(command).exit_code == 0
        folder = Path(command.split()[1])
        manifest = (folder / "manifest.json").read_text()
        files = [path.name for path in folder.rglob("*") if path.is_file()]
        assert {name for name in files if name not in manifest} <= {"manifest.json", ".kbkit.lock"}
    assert state(command) == after


def launch(command):
    shutil.rmtree("warm", ignore_errors=True)
    process = subprocess.Popen(
        [sys.executable, "-c", LAUNCHER, *command.split()],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    process.stdout.readline()
    return process


@pytest.mark.parametrize("name", COMMANDS)
def test_kill_9_at_a_random_moment(name, reset):
    command, rng = COMMANDS[name], random.Random(name)
    before, after = outcomes(command, reset)
    process = launch(command)
    start = time.monotonic()
    next(line for line in process.stdout if line == "ended\n")
    duration = time.monotonic() - start
    process.communicate()
    for _ in range(-(-int(os.environ.get("KBKIT_TEST_KILLS", "1")) // len(COMMANDS))):
        reset()
        process = launch(command)
        time.sleep(rng.random() * duration)
        process.kill()
        process.communicate(timeout=120)  # Returns only when no worker holds the pipes.
        assert_recovers(command, before, after)


def test_ctrl_c_leaves_no_worker_and_no_traceback(reset):
    command = COMMANDS["parallel add"]
    before, after = outcomes(command, reset)
    process = launch(command)
    while len(list(Path("kb/kbkit-pending").glob("*.spool"))) < 2 and process.poll() is None:
        time.sleep(0.005)
    time.sleep(0.05)
    os.killpg(process.pid, signal.SIGINT)
    assert process.communicate(timeout=120)[1].strip() == "Aborted!"
    assert_recovers(command, before, after)


@pytest.mark.parametrize("name", sorted(COMMANDS.keys() - {"parallel add"}))
def test_a_full_disk_at_each_write(name, reset, monkeypatch):
    command, fsync = COMMANDS[name], os.fsync
    before, after = outcomes(command, reset)
    for room in range(99):
        left = iter(range(room))

        def filling(descriptor, left=left):
            if next(left, None) is None:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            fsync(descriptor)

        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", filling)
            result = run(command)
        if result.exit_code == 0:
            break
        assert "No space left" in result.stderr
        assert_recovers(command, before, after)
        reset()
    assert room >= 3


@pytest.mark.parametrize("most", [100, 20_000, 60_000])
def test_a_write_that_the_system_cuts_short(reset, most):
    command = COMMANDS["shard"]
    before, after = outcomes(command, reset)
    cut = subprocess.run(
        [sys.executable, "-m", "kbkit", *command.split()],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most, most)),
        capture_output=True,
        text=True,
    )
    assert (cut.returncode, cut.stderr.count("\n")) == (1, 1)
    assert_recovers(command, before, after)


def test_a_rerun_redoes_only_what_is_unfinished_or_changed(reset, monkeypatch):
    lines = Path("first.jsonl").read_text() + Path("second.jsonl").read_text()
    Path("all.jsonl").write_text(lines + "{broken\n")
    assert run("build new all.jsonl --workers 1").exit_code == 1
    assert "has not finished" in run("info new").stderr

    written, write = [], ingest._write_shard
    monkeypatch.setattr(ingest, "_write_shard", lambda share: written.append(1) or write(share))
    Path("all.jsonl").write_text(lines.replace("Copy 0", "Edit 0", 1))
    assert run("build new all.jsonl --workers 1").exit_code == 0
    assert len(written) == 2 < kbkit.info("new").shards
    assert list(kbkit.open("new")) == list(kbkit.build("fresh", "all.jsonl", workers=1))
