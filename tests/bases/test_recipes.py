import gzip
import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from click.testing import CliRunner

import kbkit
from kbkit.bases.recipes import prepare
from kbkit.cli.main import main
from kbkit.errors import InputError, StoreError
from kbkit.files import http
from kbkit.files.downloads import download

CORPUS = gzip.compress(b'{"id": "a", "story": "Rain fell today. Hills got wet."}\n')
CHECKSUM = f"sha256:{hashlib.sha256(CORPUS).hexdigest()}"


class Files(BaseHTTPRequestHandler):
    def do_GET(self):
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        self.server.requests.append((self.path, start))
        if self.path not in self.server.files:
            self.send_error(404)
            return
        body = self.server.files[self.path][start:]
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: self.server.stop_after])

    def log_message(self, *args):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("KBKIT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(http, "_FIRST_PAUSE_SECONDS", 0.01)
    with HTTPServer(("127.0.0.1", 0), Files) as server:
        server.files, server.requests, server.stop_after = {"/a.jsonl.gz": CORPUS}, [], None
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_a_recipe_downloads_once_and_builds(server, save, tmp_path):
    recipe = save(
        "r.toml",
        f'chunk = 3\n[[sources]]\nurl = "{server.url}/a.jsonl.gz"\nchecksum = "{CHECKSUM}"\n'
        '[options]\ntext_field = "story"\n',
    )
    command = ["build", str(tmp_path / "kb"), "--recipe", str(recipe), "--workers", "1", "--json"]
    assert json.loads(CliRunner().invoke(main, command).stdout)["documents"] == 2
    assert len(kbkit.build(tmp_path / "again", recipe=recipe, chunk=100, workers=1)) == 1
    assert len(server.requests) == 1


def test_a_build_that_is_refused_downloads_nothing(server, save, tmp_path):
    kbkit.build(tmp_path / "kb", [{"text": "Rain."}], workers=1)
    recipe = save("r.toml", f'[[sources]]\nurl = "{server.url}/a.jsonl.gz"')
    with pytest.raises(StoreError):
        kbkit.build(tmp_path / "kb", recipe=recipe)
    assert server.requests == []


def test_a_wrong_checksum_keeps_nothing(server, tmp_path):
    with pytest.raises(InputError, match=f"has the checksum {CHECKSUM}"):
        download(f"{server.url}/a.jsonl.gz", "sha256:" + "0" * 64)
    assert not any(path.is_file() and path.stat().st_size for path in tmp_path.rglob("*"))


def test_a_broken_download_resumes(server):
    server.stop_after = 10
    assert download(f"{server.url}/a.jsonl.gz", CHECKSUM).read_bytes() == CORPUS
    assert [start for _, start in server.requests] == list(range(0, len(CORPUS), 10))


def test_a_damaged_or_unverifiable_copy_is_fetched_again(server):
    url = f"{server.url}/a.jsonl.gz"
    for checksum in (CHECKSUM, None):
        download(url, checksum).write_bytes(b"damaged")
        assert download(url, checksum).read_bytes() == CORPUS


def test_a_missing_file_is_named(server):
    with pytest.raises(InputError, match="/gone answered 404"):
        download(f"{server.url}/gone", None)


def test_listed_files_come_in_order_and_verified(server, save):
    server.files["/base/"] = (
        b'<a href="n2.gz"><a href="n1.gz"><a href="n1.gz.md5"><a href="../n0.gz">'
    )
    for name in (b"n1.gz", b"n2.gz"):
        server.files[f"/base/{name.decode()}"] = name
        digest = hashlib.md5(name).hexdigest().encode()
        server.files[f"/base/{name.decode()}.md5"] = b"MD5(%b)= %b\n" % (name, digest)
    recipe = save(
        "r.toml",
        f'[[sources]]\nurl = "{server.url}/base"\nfiles = "n*.gz"\nchecksum_suffix = ".md5"',
    )
    assert [path[-5:] for path in prepare(recipe).sources] == ["n1.gz", "n2.gz"]
    server.files["/base/n2.gz.md5"] = b"0" * 32
    with pytest.raises(InputError, match="checksum"):
        list(prepare(recipe).sources)


def test_the_news_template_builds_once_it_is_copied(save, tmp_path):
    with pytest.raises(InputError, match="is a template"):
        prepare("news")
    save("mine[1]/articles/a.txt", "Rain fell.")
    recipe = save("mine[1]/r.toml", CliRunner().invoke(main, ["recipes", "news"]).stdout)
    assert [d.text for d in kbkit.build(tmp_path / "kb", recipe=recipe, workers=1)] == [
        "Rain fell."
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("sources = [", "Invalid"),
        ("[[sources]]\nurl = 'file:///a'", "url"),
        ("[[sources]]\npath = 'a'\nchecksun = 'x'", "checksun"),
        ("[[sources]]\npath = 'a'\n[options]\nintros = true", "intros"),
        ("[[sources]]\npath = 'a'\n[options]\nformat = 'jsno'", "jsno"),
    ],
)
def test_a_faulty_recipe_is_explained(save, content, cause):
    with pytest.raises(InputError, match=rf"r\.toml is not a sound recipe: .*{cause}"):
        prepare(save("r.toml", content))


def test_bundled_recipes_are_listed_with_size_and_licence():
    listed = json.loads(CliRunner().invoke(main, ["recipes", "--json"]).stdout)
    assert {"news", "pubmed", "scifact", "wikipedia-dpr", "wikipedia-fever"} <= {
        r["name"] for r in listed
    }
    assert all(recipe["size"] and recipe["licence"] for recipe in listed)
    with pytest.raises(InputError, match=r"one of the recipes: .*scifact"):
        prepare("scifcat")
