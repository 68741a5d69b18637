"""The files that the manual's examples name, and local stand-ins for what is far away or large."""

import bz2
import gzip
import json
import shlex
import shutil
import subprocess
import sys
import zipfile
from contextlib import ExitStack
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

import openpyxl
from click.testing import CliRunner

import kbkit
from kbkit.cli.main import main
from kbkit.errors import KbkitError
from kbkit.files import downloads
from kbkit.models import DEFAULT_ENCODER
from kbkit.retrieval.lucene import java, prebuilt
from kbkit.store.manifest import is_base
from tests.execution import clusters
from tests.needs import need
from tests.retrieval.servers import Server, chat, searxng
from tests.verification.corpora import DEMO

_TIDE = "The tide turns twice a day."
_DUMP = (
    "<mediawiki><page><title>Tide</title><ns>0</ns><id>1</id>"
    f"<revision><text>{_TIDE}</text></revision></page></mediawiki>"
)
_PUBMED = (
    "<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>1</PMID><Article>"
    f"<ArticleTitle>Tides</ArticleTitle><Abstract><AbstractText>{_TIDE}</AbstractText></Abstract>"
    "</Article></MedlineCitation></PubmedArticle></PubmedArticleSet>"
)
_LABELLED = [
    "claims.jsonl", "fever.jsonl", "scifact.jsonl", "train.jsonl", "dev.jsonl", "creak/train.json",
    "creak/dev.json", "csqa2/CSQA2_train.json.gz", "csqa2/CSQA2_dev.json.gz",
]  # fmt: skip
_BASES = {
    "news": "articles.jsonl",
    "wiki": DEMO / "encyclopaedia.jsonl",
    "wikipedia": DEMO / "encyclopaedia.jsonl",
    "papers": DEMO / "abstracts.jsonl",
    "concepts": DEMO / "concepts.csv",
    "conceptnet": DEMO / "concepts.csv",
}


def _labelled_claims():
    for number, line in enumerate((DEMO / "abstracts.jsonl").read_text().splitlines()):
        gold = json.loads(line)["text"].split(". ")[0] + "."
        claim, label = (gold, "true") if number % 2 else (f"It is false that {gold}", "false")
        yield json.dumps({"claim": claim, "label": label, "evidence": [gold]}) + "\n"


def lay_out(folder):
    news = (DEMO / "news.jsonl").read_text() + '{"id": "story-1", "text": "A flood."}\n'
    claims = "claim,label\nWhales breathe air.,true\n"
    texts = {
        "articles.jsonl": news,
        "today.jsonl": '{"id": "story-2", "text": "A drought."}\n',
        "articles/tide.txt": _TIDE,
        "markdown/tide.md": "# Tide\n\nIt turns.\n",
        "abstracts/all.jsonl": (DEMO / "abstracts.jsonl").read_text(),
        "concepts.csv": (DEMO / "concepts.csv").read_text(),
        "claims.csv": claims,
        "new-claims.csv": claims,
        "enwiki-latest-pages-articles.xml.bz2": _DUMP,
        "pubmed/1.xml.gz": _PUBMED,
        "scopus.csv": f"Title,Abstract,Year,EID\nTides,{_TIDE},2020,2-s2.0-1\n",
        "posts.jsonl.gz": json.dumps({"message": _TIDE}),
        "posts.csv": f"id,message\n1,{_TIDE}\n",
        **dict.fromkeys(_LABELLED, "".join(_labelled_claims())),
    }
    for name, text in texts.items():
        (path := folder / name).parent.mkdir(exist_ok=True)
        pack = {".gz": gzip.compress, ".bz2": bz2.compress}.get(path.suffix, bytes)
        path.write_bytes(pack(text.encode()))
    sheets = {
        "claims.xlsx": [["Quote"], ["Whales breathe air."]],
        "tracker.xlsx": [
            ["Our fact checks"],
            ["No.", "Date said", "What they said", "Our rating"],
            [1, "2021-03-08", _TIDE, "true"],
        ],
    }
    for name, rows in sheets.items():
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(folder / name)
    for name, source in _BASES.items():
        kbkit.build(folder / name, folder / source)


def make_way(name):
    """An example may build what another page takes as given."""
    if is_base(Path(name)):
        shutil.rmtree(name)


class Shell(ExitStack):
    """Runs the lines that call kbkit. Each stand-in is set up when a line first needs it."""

    def __init__(self, monkeypatch):
        super().__init__()
        self.patch = monkeypatch

    def run(self, line):
        line, _, target = line.partition(" > ")
        piped = b""
        for stage in line.split(" | "):
            program, *words = shlex.split(stage, comments=True)
            if program == "kbkit":
                piped = self._kbkit(words, piped)
            else:
                piped = subprocess.check_output([program, *words], input=piped)
        if target:
            Path(shlex.split(target, comments=True)[0]).write_bytes(piped)

    def _kbkit(self, words, piped):
        line = " ".join(words)
        if words[0] == "build":
            make_way(words[1])
        if "--ray" in words:
            return self._on_ray(words)
        if "--recipe" in words:
            self._downloads()
        if words[0] == "web":
            self.patch.setenv("KBKIT_SEARXNG_URL", self.enter_context(Server(searxng)).url)
            self.patch.setenv("no_proxy", "*")
        if "--verifier llm" in line:
            self.patch.setenv("KBKIT_LLM_URL", self.enter_context(Server(chat)).url)
            self.patch.setenv("KBKIT_LLM_MODEL", "my-model")
            self.patch.setenv("no_proxy", "*")
        if "lucene" in line or "pyserini:" in line:
            index = self._lucene
            self.patch.setattr(prebuilt, "prebuilt_folder", lambda name, fetch: index)
        if line.startswith(("train decker", "ablate")):
            words += ["--encoder", DEFAULT_ENCODER, "--concept-model", DEFAULT_ENCODER]
            words += ["--width", "16", "--epochs", "1"]
        if words[0] == "ablate":
            words += ["--variant", "no-graph"]
        if words[0] == "evaluate" and "decker" in words:
            words += ["--sample", "2"]
        if "--preset paper" in line:
            kbkit.encode("wiki")
        result = CliRunner().invoke(main, words, input=piped, catch_exceptions=False)
        assert result.exit_code == 0, f"kbkit {line}\n{result.output}"
        return result.stdout_bytes

    def _downloads(self):
        """Whatever a recipe downloads is a page of FEVER's."""
        with zipfile.ZipFile(archive := Path("wiki-pages.zip").absolute(), "w") as pages:
            page = {"id": "Tide", "text": _TIDE, "lines": f"0\t{_TIDE}"}
            pages.writestr("wiki-001.jsonl", json.dumps(page))
        self.patch.setattr(downloads, "download", lambda url, checksum: archive)

    @cached_property
    def _lucene(self):
        need(find_spec("pyserini") and find_spec("jnius"), "Pyserini is not installed")
        try:
            java.java_home()
        except KbkitError as error:
            need(False, str(error))
        (index := Path("indexes/my-lucene-index").absolute()).parent.mkdir()
        kbkit.export("papers", index, format="lucene")
        return index

    @cached_property
    def _cluster(self):
        need(not (reason := clusters.obstacle()), reason)
        kbkit.encode("papers")  # The cluster has no network, so its models are fetched here.
        kbkit.profile("claims.csv", "papers")
        shutil.copytree("wiki", "shared/wiki")
        return self.enter_context(clusters.running_cluster(nodes=1))

    def _on_ray(self, words):
        words = [word.removeprefix("/") for word in words]
        if words[at := words.index("--ray") + 1] != "auto":
            words[at] = clusters.ADDRESS
        cache = {"KBKIT_CACHE": str(Path("cache").absolute())}
        driver = self._cluster.start(sys.executable, "-m", "kbkit", *words, environment=cache)
        printed, notes = driver.communicate(timeout=600)
        assert driver.returncode == 0, notes
        return printed.encode()
