import base64
import hashlib
import logging
import socket
import threading
from pathlib import Path

import pytest
from click.testing import CliRunner

from kbkit.cli.main import main
from kbkit.errors import InputError
from kbkit.files import http
from kbkit.files.downloads import download
from tests.retrieval.servers import Reply, Server

BODY = b'{"id": "a", "text": "Rain fell on the hills."}\n'
CHECKSUM = f"md5:{hashlib.md5(BODY).hexdigest()}"
CUT = Reply(200, BODY[:9], {"Content-Length": len(BODY)})


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("KBKIT_CACHE", str(tmp_path / "cache"))
    for name in ("no_proxy", "all_proxy", "http_proxy", "https_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    monkeypatch.setattr(http, "_FIRST_PAUSE_SECONDS", 0.01)
    with Server(lambda request: Reply(200, BODY)) as started:
        yield started


@pytest.mark.parametrize("checksum", [CHECKSUM, None])
def test_passing_failures_are_retried(server, checksum):
    server.script = [Reply(503), CUT, Reply(429)]
    assert download(f"{server.url}/a", checksum).read_bytes() == BODY


@pytest.mark.parametrize("checksum", [CHECKSUM, None])
def test_a_server_that_always_breaks_off_is_given_up(server, checksum):
    server.script = [CUT] * 9
    with pytest.raises(InputError, match=r"connection broke.*last of 4"):
        download(f"{server.url}/a", checksum)


@pytest.mark.parametrize("rest", [Reply(206, BODY[9:]), Reply(206, b"of another"), Reply(416)])
def test_a_later_run_resumes_or_starts_afresh(server, rest):
    server.script = [CUT, Reply(403)]
    with pytest.raises(InputError, match="403"):
        download(f"{server.url}/a", CHECKSUM)
    server.script = [rest]
    assert download(f"{server.url}/a", CHECKSUM).read_bytes() == BODY
    assert server.requests[2].headers["Range"] == "bytes=9-"


def test_a_redirect_is_followed_without_the_password(server):
    with Server(lambda request: Reply(200, BODY)) as other:
        server.script = [Reply(302, headers={"Location": f"{other.url}/b"})]
        assert download(server.url.replace("//", "//me:pw@") + "/a?v=2", None).read_bytes() == BODY
    assert (
        server.requests[0].headers["Authorization"]
        == f"Basic {base64.b64encode(b'me:pw').decode()}"
    )
    assert server.requests[0].parameters == {"v": "2"}
    assert other.requests[0].headers["Authorization"] is None


@pytest.mark.parametrize(
    ("password", "more", "first", "status"),
    [
        ("sesame77", "", [], 0),
        ("sesame77", "", [Reply(404)], 1),
        ("sesame77", f'checksum = "md5:{"0" * 32}"', [], 1),
        ("sesame77", 'files = "*.gz"', [], 1),
        ("sesame77", 'checksum_suffix = ".md5"', [], 1),
        ("sesame77/x", "", [], 1),
    ],
)
def test_a_recipes_password_is_neither_shown_nor_stored(
    server, tmp_path, caplog, password, more, first, status
):
    caplog.set_level(logging.DEBUG)
    url = server.url.replace("//", f"//me:{password}@")
    (recipe := Path("r.toml")).write_text(f'[[sources]]\nurl = "{url}/a.jsonl"\n{more}')
    server.script = list(first)
    built = CliRunner().invoke(main, ["build", "kb", "--recipe", "r.toml", "--workers", "1"])
    assert built.exit_code == status and "127.0.0.1" in built.output
    shown = [CliRunner().invoke(main, ["recipes", "r.toml", *j]).output for j in ([], ["--json"])]
    assert all("/a.jsonl" in each for each in shown)
    assert "sesame77" not in built.output + caplog.text + "".join(shown)
    recipe.unlink()
    assert not any(p.is_file() and b"sesame77" in p.read_bytes() for p in tmp_path.rglob("*"))


def test_a_socks_proxy_is_used(server, monkeypatch):
    def answer_as_proxy_and_server():
        with listener.accept()[0] as client:
            for reply in (b"\5\0", b"\5\0\0\1" + bytes(6), b"HTTP/1.0 200 OK\r\n\r\nproxied"):
                client.recv(4096)
                client.sendall(reply)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=answer_as_proxy_and_server, daemon=True).start()
        monkeypatch.setenv("all_proxy", f"socks5://127.0.0.1:{listener.getsockname()[1]}")
        assert download(f"{server.url}/a", None).read_bytes() == b"proxied"


def test_a_proxy_of_an_unknown_kind_is_explained(server, monkeypatch):
    monkeypatch.setenv("all_proxy", server.url.replace("http://", "socks4://me:sesame77@"))
    with pytest.raises(InputError, match="socks5://") as caught:
        download(f"{server.url}/a", None)
    assert "sesame77" not in str(caught.value)
