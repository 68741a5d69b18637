import hashlib
import io
import json
import re
import shutil
import subprocess
import sys
import tarfile
import urllib.request
from importlib.util import find_spec
from pathlib import Path

import pytest

import kbkit
from kbkit.errors import DamagedError, InputError, KbkitError, StoreError
from kbkit.retrieval.lucene import java
from tests.corpora import ids
from tests.needs import need
from tests.retrieval.servers import Reply, Server
from tests.verification.corpora import DEMO, demo_kbs, flags, kb_of, run, run_json

# What `python -m pyserini.index.lucene` and `LuceneSearcher` call, without their heavy imports.
INDEX = """
import json, sys
from pyserini.pyclass import autoclass
for words in json.loads(sys.argv[1]):
    autoclass("io.anserini.index.IndexCollection").main(words)
"""
SEARCH = """
import sys
from pyserini.pyclass import autoclass
hits = autoclass("io.anserini.search.SimpleSearcher")(sys.argv[1]).search(sys.argv[2], 10)
print(*(hit.docid for hit in hits))
"""
ARTICLES = list(map(json.loads, (DEMO / "encyclopaedia.jsonl").read_text("utf-8").splitlines()))
INDEXES = {
    "raw": ("JsonCollection", "articles", "-storeRaw"),
    "unstemmed": ("JsonCollection", "articles", "-storeContents", "-stemmer", "none"),
    "slim": ("JsonCollection", "articles"),
    "beir": ("BeirMultifieldCollection", "beir", "-storeRaw", "-fields", "title"),
    "chinese": ("JsonCollection", "chinese", "-storeRaw", "-language", "zh"),
}


def pyserini(script, *words):
    command = [sys.executable, "-c", script, *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@pytest.fixture(scope="module")
def indexes(tmp_path_factory):
    """A folder of indexes that Pyserini built."""
    need(find_spec("pyserini") and find_spec("jnius"), "Pyserini is not installed")
    try:
        home = java.java_home()
    except KbkitError as error:
        need(False, str(error))
    folder = tmp_path_factory.mktemp("lucene")
    collections = {
        "articles": [
            {"id": each["id"], "contents": f'"{each["title"]}"\n{each["text"]}', "rank": n}
            for n, each in enumerate(ARTICLES)
        ],
        "beir": [
            {"_id": "1", "title": "Narwhal", "text": "It has a tusk.", "metadata": {"year": 2001}},
            {"_id": "2", "title": "Walrus", "text": "It has two.", "metadata": {}},
        ],
        "chinese": [{"id": "1", "contents": "鲸鱼呼吸空气"}, {"id": "2", "contents": "月球绕地球"}],
    }
    for name, records in collections.items():
        (folder / "in" / name).mkdir(parents=True)
        (folder / "in" / name / "all.jsonl").write_text("\n".join(map(json.dumps, records)))
    jobs = [
        [
            "-collection",
            kind,
            "-input",
            f"{folder}/in/{source}",
            "-index",
            f"{folder}/{name}",
            *more,
        ]
        for name, (kind, source, *more) in INDEXES.items()
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JAVA_HOME", str(home))
        pyserini(INDEX, json.dumps(jobs))
        yield folder


def test_an_index_reads_like_any_knowledge_base(indexes):
    kb = kbkit.open(indexes / "raw")
    assert (kb.kind, len(kb), kbkit.check(kb).documents) == ("lucene", 14, 14)
    assert {(d.id, d.title, d.text) for d in kb} == {
        (a["id"], a["title"], a["text"]) for a in ARTICLES
    }
    assert kb["demo/whale"].title == "Whale" and "whale" not in kb
    query = "the highest mountain above the sea"
    assert ids(kb.search(query)) == pyserini(SEARCH, kb.path, query).split()


def test_claims_are_plain_text_of_any_length(indexes):
    many = " ".join(f"w{n}" for n in range(1500))
    queries = ['whales? AND (title: "/ -air 🐋', f"{many} whales", "the of", "", "whales \ud83d"]
    found = kbkit.open(indexes / "raw").search_many(queries, 1)
    assert list(map(ids, found)) == [["demo/whale"], ["demo/whale"], [], [], ["demo/whale"]]


def test_filters_look_past_the_first_hits(indexes):
    kb = kbkit.open(indexes / "raw")
    *_, last = hits = kb.search("earth sea largest")
    assert len(hits) > 2
    assert ids(kb.search("earth sea largest", 1, where={"rank": last.meta["rank"]})) == [last.id]
    assert kb.search("earth", before="2020") == []


def test_other_fields_and_analyzers_are_recognised(indexes):
    [hit] = kbkit.search(indexes / "beir", "narwhal", before="2002")
    assert hit.document == kbkit.Document("1", "Narwhal", "It has a tusk.", {"year": 2001})
    assert ids(kbkit.search(indexes / "unstemmed", "blowholes")) == ["demo/whale"]
    assert ids(kbkit.search(indexes / "chinese", "呼吸空气")) == ["1"]


def test_an_index_is_profiled_and_checked_against(indexes, tmp_path):
    kbs = [indexes / "raw", *demo_kbs(tmp_path, ["encyclopaedia", "news"])]
    [profile] = run_json("profile", DEMO / "claims.csv", *flags(kbs))
    fits = {kb["name"]: kb["fit"] for kb in profile["kbs"]}
    assert sorted(profile["recommended"]) == ["encyclopaedia", "raw"]
    assert fits["raw"] == pytest.approx(fits["encyclopaedia"], abs=0.02)
    [verdict] = kbkit.verify(["Whales breathe underwater."], kbs[0])
    best = verdict.evidence[0]
    assert verdict.label == "REFUTED"
    assert kbkit.open(kbs[0])[best.id].text[best.start : best.end] == best.text


def test_a_union_fuses_by_rank(indexes, tmp_path):
    own = kb_of(tmp_path / "own", "The sea is salty.", "The sea is deep and wide.")
    both = kbkit.union(tmp_path / "both", [own, indexes / "raw"])
    hits = both.search("sea", 4)
    assert [(hit.kb, hit.score) for hit in hits] == [
        ("own", 1),
        ("raw", 1),
        ("own", 0.5),
        ("raw", 0.5),
    ]
    assert len(both) == len(list(both)) == 16 and "demo/whale" in both


def test_pyserini_searches_an_export_and_it_reads_back_whole(indexes, tmp_path):
    odd = {"id": "é 🐋", "text": '"Quoted"\nA narwhal\tdives.', "tags": ["a"], "n": {"b": 1}}
    kb = kbkit.build(tmp_path / "kb", [*ARTICLES, odd])
    run("export", kb.path, "--format", "lucene", "-o", tmp_path / "out")
    assert pyserini(SEARCH, tmp_path / "out", "blowholes").split() == ["demo/whale"]
    assert {d.id: d for d in kbkit.open(tmp_path / "out")} == {d.id: d for d in kb}
    assert (
        "will not be replaced"
        in run("export", kb.path, "--format=lucene", "-o", kb.path, status=1).stderr
    )


def test_a_failed_export_leaves_nothing(indexes, tmp_path):
    kb = kb_of(tmp_path / "kb", {"id": "x" * 40_000, "text": "Too long an id for Lucene."})
    with pytest.raises(StoreError, match="cannot write the Lucene index"):
        kbkit.export(kb, tmp_path / "out", format="lucene")
    assert [path.name for path in tmp_path.iterdir()] == ["kb"]


def test_what_cannot_be_done_is_explained(indexes):
    raw = indexes / "raw"
    assert "--storeRaw" in run("search", indexes / "slim", "whale", status=1).stderr
    assert "only reads" in run("remove", raw, "demo/whale", status=1).stderr
    assert "not be replaced" in run("build", raw, DEMO / "news.jsonl", "--force", status=1).stderr
    assert "only bm25" in run("search", raw, "whale", "--retriever", "dense", status=1).stderr


def test_damage_is_found(indexes, tmp_path):
    folder = shutil.copytree(indexes / "raw", tmp_path / "copy")
    postings = next(folder.glob("*.doc"))
    content = bytearray(postings.read_bytes())
    content[-20] ^= 1
    postings.write_bytes(content)
    with pytest.raises(DamagedError, match="checksum"):
        kbkit.check(folder)
    postings.unlink()
    with pytest.raises(StoreError, match="cannot read the Lucene index"):
        kbkit.open(folder)


def list_prebuilt(entry):
    """In Java's process, answer Pyserini's requests for its lists with `entry`, or an error."""

    def answer_lists():
        def urlopen(url, timeout):
            if entry is None:
                raise OSError("no network")
            # The module looks up a few impact indexes as it is imported.
            source = Path(find_spec("pyserini.prebuilt_index_info").origin).read_text("utf-8")
            names = re.findall(r'MSMARCO\["(.*?)"\]', source) if "impact" in url else ["disk45"]
            return io.StringIO(json.dumps([entry | {"name": name} for name in names]))

        urllib.request.urlopen = urlopen
        sys.modules.pop("pyserini.prebuilt_index_info", None)

    java.call("answer for the lists", answer_lists)


@pytest.mark.parametrize(("suffix", "mode"), [("tar", "w"), ("tar.gz", "w:gz")])
def test_a_prebuilt_index_is_downloaded_once_into_pyserinis_cache(
    indexes, tmp_path, monkeypatch, suffix, mode
):
    stem = "lucene-inverted.disk45.20260101.abc"  # Pyserini also calls it robust04.
    with tarfile.open(fileobj=(archive := io.BytesIO()), mode=mode) as members:
        members.add(indexes / "raw", stem)
    md5 = hashlib.md5(archive.getvalue()).hexdigest()
    folder, file = tmp_path / f"cache/indexes/{stem}.{md5}", f"{stem}.{suffix}"
    monkeypatch.setenv("PYSERINI_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "*")
    with Server(lambda request: Reply(200, archive.getvalue())) as server:
        urls = [f"{server.url}/{file}"]
        list_prebuilt({"description": "", "filename": file, "md5": md5, "size": 1, "urls": urls})
        server.script = [Reply(200, b"something else")]
        with pytest.raises(InputError, match="checksum"):
            kbkit.open("pyserini:robust04")
        with pytest.raises(StoreError, match="nearest names are robust0"):
            kbkit.open("pyserini:robust4")
        folder.mkdir()
        (folder / "half-unpacked").touch()
        [hit] = kbkit.search("pyserini:robust04", "blowholes")
    assert len(server.requests) == 2

    list_prebuilt(None)
    both = kbkit.union(tmp_path / "both", ["pyserini:robust04", indexes / "beir"])
    assert (hit.kb, both.info().members) == ("robust04", ["robust04", "beir"])
    assert len(kbkit.open("pyserini:disk45")) == 14
    shutil.rmtree(folder)
    with pytest.raises(StoreError, match="`kbkit info pyserini:robust04` downloads it"):
        both.refresh()
    with pytest.raises(StoreError, match=r"online list of indexes: no network"):
        kbkit.open("pyserini:robust04")


@pytest.mark.parametrize(
    ("release", "cause"),
    [
        (None, "there is none in JAVA_HOME or on the PATH"),
        ('JAVA_VERSION="1.8.0_402"', "is Java 8"),
        ('JAVA_VERSION="17.0.15"', "is Java 17"),
        ('JAVA_VERSION="21.0.1"\nMODULES="java.base"', "lacks the module jdk.incubator.vector"),
    ],
)
def test_a_missing_or_old_java_is_explained(tmp_path, monkeypatch, release, cause):
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    if release:
        (tmp_path / "bin").mkdir()
        (tmp_path / "bin/java").touch(0o755)
        (tmp_path / "release").write_text(release)
    with pytest.raises(KbkitError, match=f"{cause}.*openjdk=21.*JAVA_HOME"):
        java.java_home()


def test_without_pyserini_it_says_how_to_install_it(tmp_path, monkeypatch):
    (tmp_path / "segments_1").touch()
    monkeypatch.setattr(java, "_process", None)
    monkeypatch.setitem(sys.modules, "pyserini", None)
    assert "kbkit-claims[lucene]" in run("info", tmp_path, status=1).stderr


def test_a_trec_run_keeps_its_order_when_sorted_by_score(tmp_path):
    records = [{"id": id, "title": id[0], "text": "Whales sing."} for id in ("x", "y 2", "z")]
    (tmp_path / "claims.csv").write_text("id,claim\nq 1,whales\nq2,chess\n")
    words = "search", kb_of(tmp_path / "kb", *records), "--queries", tmp_path / "claims.csv"
    rows = [line.split() for line in run(*words, "--trec").stdout.splitlines()]
    assert [row[:4] for row in rows] == [
        ["q%201", "Q0", id, str(rank)] for rank, id in enumerate(["x", "y%202", "z"], 1)
    ]
    assert float(rows[0][4]) > float(rows[1][4]) > float(rows[2][4])
