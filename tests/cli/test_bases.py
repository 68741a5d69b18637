import json
import subprocess
import sys

import networkx as nx
import pytest
from click.testing import CliRunner

from kbkit.cli.main import main


def run(*words, status=0, **options):
    result = CliRunner().invoke(main, words, catch_exceptions=False, **options)
    assert result.exit_code == status, result.output
    return result


def lines(*words, **options):
    return [json.loads(line) for line in run(*words, "--json", **options).stdout.splitlines()]


@pytest.fixture(autouse=True)
def news(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "news.csv").write_text(
        "id,title,text,source,date\n"
        "a,Floods,The river rose.,Wire,2020-01-05\n"
        "b,Floods,The river rose.,Blog,2020-01-06\n"
        "c,\x1b[31mRed,The river fell.,Blog,2021-03-01\n"
    )
    [info] = lines("build", "news", "news.csv")
    assert [info[key] for key in ("kind", "documents", "shards", "duplicates")] == ["text", 2, 1, 1]


def test_search_prints_a_line_a_query(tmp_path):
    (tmp_path / "claims.csv").write_text(
        "claim,said\nThe river rose,2020-06-01\nRiver,2019-01-01\n"
    )
    first, second = lines("search", "news", "--queries", "claims.csv", "--before", "said")
    [hit] = first["hits"]
    assert list(hit) == ["kb", "id", "title", "text", "meta", "score"]
    assert (first["query"], hit["kb"], hit["id"]) == ("The river rose", "news", "a")
    assert second == {"query": "River", "hits": []}
    [found] = lines("search", "news", "river", "--where", "Source=blog")
    assert [hit["id"] for hit in found["hits"]] == ["b", "c"]


def test_text_cannot_steer_the_terminal():
    assert r"\x1b[31mRed" in run("search", "news", "fell", color=True).stdout


def test_the_commands_that_change_a_base_print_its_info():
    assert lines("add", "news", "-", input='{"id": "d", "text": "Snow."}')[0]["documents"] == 3
    assert lines("shard", "news", "--shards", "4")[0]["shards"] == 4
    assert "b is hidden as a duplicate of a" in run("ledger", "news").stdout
    assert lines("remove", "news", "a")[0]["duplicates"] == 0
    assert lines("remove", "news", "a", "--missing-ok") == lines("info", "news")
    assert lines("compact", "news") == lines("check", "news") == lines("info", "news")
    assert lines("union", "all", "news", "--merge")[0]["documents"] == 3
    assert lines("dedup", "news", "--against", "all", "--dry-run")[0]["documents"] == 0
    assert [line["id"] for line in lines("export", "news")] == ["b", "c", "d"]


def test_subgraph_prints_paths_and_writes_graphml(tmp_path):
    (tmp_path / "edges.tsv").write_text(
        "head\trelation\ttail\nWhale\tIsA\t<mammal>\nIce Cream\tIsA\tfood\nair\tIsA\t<mammal>\n"
    )
    [info] = lines("build", "graph", "edges.tsv")
    assert (info["kind"], info["concepts"], info["edges"]) == ("graph", 5, 3)
    printed = run("subgraph", "graph", "Whales need air", "-o", "out.graphml").stdout
    assert "whale -IsA-> <mammal> <-IsA- air" in printed
    assert sorted(nx.read_graphml("out.graphml").edges()) == [
        ("air", "<mammal>"),
        ("whale", "<mammal>"),
    ]
    assert lines("subgraph", "graph", "ice cream")[0]["linked"] == ["ice_cream"]
    assert lines("subgraph", "graph", "nothing")[0]["edges"] == []


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("info nowhere", 1, "no such folder"),
        ("search . river", 1, "has no manifest.json"),
        ("check news.csv", 1, "it is a file"),
        ("build news news.csv", 1, "--force"),
        ("build other missing.csv", 1, "missing.csv"),
        ("build other news.csv --dense ./no-model", 1, "not a model folder"),
        ("export news -o missing/out.jsonl", 1, "no folder missing"),
        ("search news river --retriever dense", 1, "kbkit encode"),
        ("build other news", 1, "kbkit union --merge"),
        ("demo news.csv", 1, "is a file"),
        ("serch news river", 2, "Did you mean 'search'?"),
        ("search news the river", 2, 'Example: kbkit search news "sea level rise"'),
        ("build news.csv", 2, "Example: kbkit build news articles.jsonl"),
        ("build other --dense news.csv", 2, "sources before --dense"),
        ("export news -o out.csv", 2, ".jsonl or .parquet"),
        ("search news", 2, "QUERY or --queries"),
        ("search news river --where source", 2, "FIELD=VALUE"),
        ("search news river --before 01/02/2024", 2, "2024-01-02 or 2024-02-01"),
        ("union all news --shards 2", 2, "--merge"),
    ],
)
def test_a_mistake_gets_one_message(words, status, message, tmp_path):
    result = run(*words.split(), status=status)
    assert message in result.stderr
    assert (result.stdout, sorted(path.name for path in tmp_path.iterdir())) == (
        "",
        ["news", "news.csv"],
    )


@pytest.mark.parametrize(
    ("words", "unwanted"),
    [
        ("--help", {"torch", "numba", "numpy"}),
        ("info news", {"torch", "numba"}),
        ("build other news.csv", {"torch", "faiss"}),
        ("search news river", {"torch", "faiss"}),
    ],
)
def test_heavy_libraries_stay_unloaded(words, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "kbkit", *words.split()]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "click" in loaded
    assert not loaded & unwanted
