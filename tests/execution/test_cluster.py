import json
import sys

import numpy as np
import pytest

import kbkit
from kbkit.store.manifest import read_manifest
from tests.corpora import article, articles, results
from tests.execution.clusters import ADDRESS, obstacle, running_cluster
from tests.needs import need
from tests.verification.corpora import DEMO, demo_kbs, flags, run, run_json

# The command line, with sizes so small that a little corpus makes tasks of every kind.
SMALL_TASKS = """
from kbkit.bases import encoding, ingest
from kbkit.cli.main import main
from kbkit.duplicates import groups
ingest.SHARD_BYTES, groups._WORTH_TASKS, encoding.ROWS_A_TASK = 1, 1, 8
main()
"""
LOST = "A Ray worker was lost"


@pytest.fixture(scope="module")
def started():
    need(not (reason := obstacle()), reason)
    with running_cluster() as cluster:
        yield cluster


@pytest.fixture
def cluster(started, tmp_path):
    while len(started.nodes) < 2:
        started.add_node()
    started.environment["KBKIT_CACHE"] = str(tmp_path / "cache")
    return started


def launch(cluster, *words, **options):
    return cluster.start(sys.executable, "-c", SMALL_TASKS, *words, **options)


def finished(driver, status=0):
    out, notes = driver.communicate(timeout=600)
    assert driver.returncode == status, notes
    return out, notes


def test_a_build_equals_the_local_one_though_a_node_is_killed(cluster, tmp_path):
    near = {"id": "near", "text": article(1, 12) + " It is not."}
    files = [articles(10, 12, start=8 * number) for number in range(5)] + [[near]]
    (sources := tmp_path / "sources").mkdir()
    for number, records in enumerate(files):
        (sources / f"{number}.jsonl").write_text(
            "".join(json.dumps(each) + "\n" for each in records)
        )
    driver = launch(cluster, "build", tmp_path / "ray", sources, "--dense", "--ray", ADDRESS)
    cluster.kill_a_working_node(driver)
    assert LOST in finished(driver)[1]

    spread, local = kbkit.open(tmp_path / "ray"), kbkit.build(tmp_path / "kb", sources, dense=True)
    info = kbkit.check(spread)
    assert (info.shards, info.duplicates, info.ledger) == (6, 8, local.info().ledger)
    assert list(spread) == list(local)
    assert [each.id for each in kbkit.ledger(spread)] == [each.id for each in kbkit.ledger(local)]
    queries = [article(seed, 1) for seed in range(20)]
    assert results(spread, queries) == results(local, queries)
    ours, theirs = (
        np.concatenate([shard.vectors.vectors() for shard in kb.snapshots[0][1].corpus.shards])
        for kb in (spread, local)
    )
    assert np.allclose(ours, theirs, atol=0.02)
    assert {part.name for _, part in read_manifest(spread.path).parts()} == {
        path.name for path in (spread.path / "shards").iterdir()
    }


def test_a_profile_equals_the_local_one_though_a_node_is_killed(cluster, tmp_path):
    words = "profile", DEMO / "claims.csv", *flags(demo_kbs(tmp_path))
    driver = launch(cluster, *words, "--json", "--ray", ADDRESS)
    cluster.kill_a_working_node(driver)
    out, notes = finished(driver)
    assert LOST in notes
    spread, [local] = json.loads(out), run_json(*words)
    assert spread["recommended"] == local["recommended"] == ["encyclopaedia"]
    for ours, theirs in zip(spread["kbs"], local["kbs"], strict=True):
        assert (ours["name"], ours["coverage"]) == (theirs["name"], theirs["coverage"])
        assert ours["fit"] == pytest.approx(theirs["fit"], abs=0.005)


def test_verdicts_equal_the_local_ones_and_the_driver_loads_no_model(started, tmp_path):
    claims = ["Whales breathe underwater.", "Mount Everest is in the Himalayas."]
    [kb] = demo_kbs(tmp_path, ["encyclopaedia"])
    script = f"""
import sys, kbkit
verdicts = kbkit.verify({claims}, {str(kb)!r}, options=kbkit.CheckOptions(ray="auto"))
print(*(verdict.label for verdict in verdicts), "torch" in sys.modules)
"""
    driver = started.start(sys.executable, "-c", script, environment={"KBKIT_CACHE": str(tmp_path)})
    labels = [verdict.label for verdict in kbkit.verify(claims, kb)]
    assert finished(driver)[0].split() == [*labels, "False"] == ["REFUTED", "SUPPORTED", "False"]


def test_workers_last_take_a_gpu_and_pass_errors_on(started, tmp_path):
    started.add_node("--num-gpus=1")
    (tmp_path / "bad.jsonl").write_text('{"text": "Fine."}\n{"text": \n')
    script = f"""
import os, pytest, kbkit
from kbkit.execution import cluster as module
forgotten = module.model_workers({ADDRESS!r}, "cpu")
while len(set(forgotten.run(os.readlink, ["/proc/self"] * 9))) < {len(started.nodes)}:
    pass
cluster = module.Cluster({ADDRESS!r}, workers=1)
models = cluster.for_models()
assert list(models.run(os.getenv, ["CUDA_VISIBLE_DEVICES"])) == ["0"]
assert len({{pid for _ in range(2) for pid in models.run(os.readlink, ["/proc/self"] * 3)}}) == 1
with pytest.raises(kbkit.ClusterError, match="cannot see /absent.*shared file system"):
    list(cluster.run(os.stat, ["/absent"]))
with pytest.raises(kbkit.InputError, match="bad.jsonl.*2"):
    kbkit.build("kb", "bad.jsonl", ray={ADDRESS!r})
assert not os.path.exists("kb")
module._ATTEMPTS = 2
with pytest.raises(kbkit.ClusterError, match="keep being lost"):
    list(cluster.run(os._exit, [1]))
"""
    assert finished(started.start(sys.executable, "-c", script, cwd=tmp_path))[0] == ""


def test_a_wrong_token_or_a_dead_address_is_explained(started, tmp_path):
    words = "build", tmp_path / "kb", DEMO / "news.jsonl", "--ray"
    stranger = launch(started, *words, ADDRESS, environment={"RAY_AUTH_TOKEN": "0" * 64})
    assert "cannot join the Ray cluster" in (notes := finished(stranger, 1)[1])
    assert "Traceback" not in notes
    assert "no Ray cluster answers" in finished(launch(started, *words, "127.0.0.2:9"), 1)[1]
    assert "HOST:PORT or auto" in finished(launch(started, *words, "local"), 2)[1]
    assert not (tmp_path / "kb").exists()


def test_without_ray_it_says_how_to_install_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    result = run("build", tmp_path / "kb", DEMO / "news.jsonl", "--ray", "auto", status=1)
    assert "pip install 'kbkit-claims[ray]'" in result.stderr
