"""Each program runs in a process of its own, since the hub reads its settings on import."""

import json
import os
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from hashlib import sha1
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from kbkit.evidence.options import DEFAULT_NLI, DEFAULT_SCORER
from kbkit.models import DEFAULT_ENCODER
from kbkit.models.checkpoint import locate
from kbkit.models.hub import REVISIONS, is_model
from kbkit.verification.decker.options import DeckerOptions

COMMIT = "c" * 40
FILES = {
    "config.json": b'{"hidden_size": 4}',
    "model.safetensors": b"weights",
    "tokenizer.json": b"{}",
    "modules.json": b'[{"type": "models.Normalize", "path": "2_Normalize"}]',
}
NO_WAITS = "import time; time.sleep = lambda seconds: exit('it waited to retry')\n"
ENCODER = """from kbkit.models.checkpoint import locate
from kbkit.models.encoder import Encoder
print(Encoder(locate("someone/model")).pooling.normalised)"""
EVERYTHING = """import os, sys

def watch(event, details):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        print(event, details, file=sys.stderr, flush=True)
        os._exit(1)

sys.addaudithook(watch)
import kbkit

assert kbkit.demo(".").decker_verdict.explanation
claims = [{"claim": "Argentina won the 2022 World Cup.", "label": "true"}]
options = kbkit.CheckOptions(retriever="dense")
print(kbkit.evaluate([claims], kbkit.encode("news"), options=options).cells[0].accuracy)"""


def python(program, folder, prefix=(), **variables):
    environment = os.environ | {"KBKIT_CACHE": str(folder / "cache")} | variables
    command = [*prefix, sys.executable, "-c", program]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def own_hub(folder, port):
    return {"HF_ENDPOINT": f"http://127.0.0.1:{port}", "HF_HOME": str(folder / "hf")}


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.seen.append(f"{self.path} {self.headers['User-Agent']}")
        files, name = self.server.files, self.path.rpartition("/")[2]
        listing = [{"type": "file", "path": f, "size": len(files[f]), "oid": f} for f in files]
        about = {
            "id": "someone/model",
            "sha": COMMIT,
            "siblings": [{"rfilename": f} for f in files],
        }
        body = files.get(name) or json.dumps(listing if "/tree/" in self.path else about).encode()
        self.send_response(200)
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", sha1(body).hexdigest())
        self.send_header("Content-Length", len(body))
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.seen, server.files = [], dict(FILES)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_a_model_is_fetched_once_and_with_no_telemetry(hub, tmp_path):
    del hub.files["modules.json"]
    assert python(ENCODER, tmp_path, **own_hub(tmp_path, hub.server_port)).stdout == "False\n"
    assert all("someone/model" in request and "torch" not in request for request in hub.seen)
    hub.seen.clear()
    assert python(ENCODER, tmp_path, **own_hub(tmp_path, hub.server_port)).stdout == "False\n"
    assert hub.seen == []


def test_an_encoder_that_another_program_fetched_in_part_gets_its_pooling(hub, tmp_path):
    in_part = "import huggingface_hub as hub\n"
    in_part += "hub.snapshot_download('someone/model', ignore_patterns='modules.json')\n"
    result = python(in_part + ENCODER, tmp_path, **own_hub(tmp_path, hub.server_port))
    assert result.stdout == "True\n", result.stderr


def test_a_model_that_another_program_fetched_works_in_offline_mode(hub, tmp_path):
    del hub.files["modules.json"]
    settings = own_hub(tmp_path, hub.server_port)
    python(
        "import huggingface_hub as h; h.snapshot_download('someone/model')", tmp_path, **settings
    )
    hub.seen.clear()
    result = python(ENCODER, tmp_path, **settings, HF_HUB_OFFLINE="1")
    assert (result.stdout, hub.seen) == ("False\n", []), result.stderr


def test_a_default_model_is_fetched_and_found_at_its_pinned_commit(hub, tmp_path):
    defaults = {DEFAULT_SCORER, DEFAULT_NLI, DEFAULT_ENCODER, DeckerOptions().encoder}
    assert defaults <= REVISIONS.keys()
    pinned = f"from kbkit.models import hub; hub.REVISIONS['someone/model'] = '{COMMIT}'\n"
    pinned += "print(hub.snapshot('someone/model').name)"
    settings = own_hub(tmp_path, hub.server_port)
    assert python(pinned, tmp_path, **settings).stdout == f"{COMMIT}\n"
    assert all(COMMIT in request for request in hub.seen)
    cached = tmp_path / "hf/hub/models--someone--model"
    shutil.copytree(cached / "snapshots" / COMMIT, cached / "snapshots" / ("d" * 40))
    (cached / "refs").mkdir(exist_ok=True)
    (cached / "refs/main").write_text("d" * 40)
    assert python(pinned, tmp_path, **settings, HF_HUB_OFFLINE="1").stdout == f"{COMMIT}\n"


def test_some_of_the_shards_are_no_model(save, tmp_path):
    for name in ("config.json", "tokenizer.json", "model-00002-of-00002.safetensors"):
        save(name, "{}")
    assert not is_model(tmp_path)
    save("model-00001-of-00002.safetensors", "{}")
    assert is_model(tmp_path)


def test_an_unreachable_hub_gets_a_remedy_without_retries(tmp_path):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        settings = own_hub(tmp_path, unanswered.getsockname()[1])
        error = python(NO_WAITS + ENCODER, tmp_path, **settings).stderr.splitlines()[-1]
    assert "someone/model is not on this machine" in error
    assert f"once with a connection, copy the model into {tmp_path / 'hf'}" in error


def test_with_the_models_downloaded_nothing_reaches_for_the_network(tmp_path):
    for name in (DEFAULT_SCORER, DEFAULT_NLI, DEFAULT_ENCODER, DeckerOptions().encoder):
        locate(name)
    # The hook sees Python's attempts. An empty namespace also stops those of compiled code.
    isolate, prefix = ["unshare", "--map-root-user", "--net"], []
    with suppress(OSError, subprocess.CalledProcessError):
        subprocess.run([*isolate, "true"], check=True, capture_output=True)
        prefix = isolate
    result = python(EVERYTHING, tmp_path, prefix)
    assert result.stdout == "1.0\n", result.stderr
