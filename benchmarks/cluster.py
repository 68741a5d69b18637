"""A build and a profile on a Ray cluster, against the same on this machine's own pool.

    python -m benchmarks.cluster DATA PASSAGES.jsonl [--claims N]

The cluster is a head and two one-CPU nodes, in a network namespace with only loopback. Each job
runs on it twice, the second time with a node killed in the middle of a task.
"""

import argparse
import json
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

import kbkit
from benchmarks.measure import print_table
from kbkit.store.manifest import read_manifest
from tests.execution.clusters import ADDRESS, running_cluster

WAYS = {"local": [], "Ray": ["--ray", ADDRESS], "Ray, a node killed": ["--ray", ADDRESS]}


def timed(cluster, way, cache, words, is_midway):
    """The command's JSON, its seconds, and its driver's peak megabytes."""
    while len(cluster.nodes) < 2:
        cluster.add_node()
    threads = "2" if way == "local" else "1"
    start, peak, to_kill = time.perf_counter(), 0, "killed" in way
    driver = cluster.start(
        sys.executable, "-m", "kbkit", *words, "--json", *WAYS[way],
        environment={"KBKIT_CACHE": str(cache), "OMP_NUM_THREADS": threads},
    )  # fmt: skip
    while driver.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, driver.memory_info().rss)
        if to_kill and is_midway():
            cluster.kill_a_working_node(driver)
            to_kill = False
        time.sleep(0.05)
    seconds, (out, notes) = time.perf_counter() - start, driver.communicate()
    if driver.returncode or ("killed" in way and "was lost" not in notes):
        raise SystemExit(notes or "no task was lost")
    return json.loads(out), seconds, peak / 1e6


def builds(cluster, passages, work):
    for number, way in enumerate(WAYS):
        kb = work / f"kb{number}"

        def is_midway(kb=kb):
            return len(list(kb.glob("shards/documents-*"))) > 1

        _, *cost = timed(cluster, way, work / "cache", ["build", kb, passages], is_midway)
        # Files are named for their checksums, so equal manifests mean equal bytes.
        yield way, *cost, str(read_manifest(kb) == read_manifest(work / "kb0"))


def profiles(cluster, claims, work):
    for number, way in enumerate(WAYS):
        words = ["profile", claims, "--kb", work / f"kb{number}", "--exhaustive"]
        cache = work / f"cache{number}"

        def is_midway(scores=cache / "outputs.sqlite"):
            return scores.exists() and scores.stat().st_size > 50_000

        profile, *cost = timed(cluster, way, cache, words, is_midway)
        yield way, *cost, f"{profile['kbs'][0]['fit']:.5f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("passages", type=Path)
    parser.add_argument("--claims", type=int, default=200)
    options = parser.parse_args()
    claims = kbkit.read_claims(options.data / "claims/fever/dev.jsonl").claims[: options.claims]
    with tempfile.TemporaryDirectory() as name, running_cluster() as cluster:
        (listed := Path(name, "claims.txt")).write_text("\n".join(c.text for c in claims), "utf-8")
        costs, work = ["Seconds", "Driver's MB"], Path(name)
        print_table(["Build", *costs, "Same files"], builds(cluster, options.passages, work))
        print_table(["Profile", *costs, "Fit"], profiles(cluster, listed, work))


if __name__ == "__main__":
    main()
