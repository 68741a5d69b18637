"""The command as a shell runs it: in pipes, on a terminal, without write access or a network."""

import json
import os
import pty
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

import kbkit
from tests import generated
from tests.needs import need

CLAIM = "Whales breathe air."
SHELLS = {
    "bash": (["--norc", "-i"], ""),
    "zsh": (["--no-rcs", "-i"], "autoload compinit; compinit -u -D\n"),
    "fish": (["--no-config", "-i"], ""),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shell")
    lines = [
        {"id": f"{n}{copy}", "text": f"{CLAIM} Line {n}."} for n in range(3000) for copy in "ab"
    ]
    kbkit.build(folder / "whales", lines)
    (folder / "claims.txt").write_text(f"{CLAIM}\n" * 400)
    return folder


@pytest.fixture(autouse=True)
def installed(folder, monkeypatch):
    monkeypatch.chdir(folder)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("TERM", "xterm")
    for name in ("NO_COLOR", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)


def shell(line, *before):
    return subprocess.run([*before, "sh", "-c", line], capture_output=True, text=True)


def unprivileged(*flags):
    """A prefix under which even root obeys permissions."""
    prefix = ["unshare", "--user", *flags]
    need(shutil.which("unshare") and not shell("true", *prefix).returncode, "no user namespaces")
    return prefix


def on_a_terminal(command, typed=""):
    """All that a command writes to a terminal."""
    ours, theirs = pty.openpty()
    process = subprocess.Popen(
        ["timeout", "--foreground", "-s", "KILL", "120", *command],
        preexec_fn=lambda: os.login_tty(theirs),
    )
    os.close(theirs)
    os.write(ours, typed.encode())
    written = b""
    with suppress(OSError), os.fdopen(ours, "rb", buffering=0) as terminal:
        while block := terminal.read(4096):
            written += block
    assert process.wait() == 0, written
    return written.decode()


@pytest.mark.parametrize(
    "words",
    [
        "export whales",
        "ledger whales",
        "search whales --queries claims.txt",
        "search whales --queries claims.txt --json",
        "verify claims.txt --kb whales",
    ],
)
def test_a_closed_pipe_is_no_error(words):
    piped = shell(f"kbkit {words} | head -1")
    assert (len(piped.stdout.splitlines()), piped.stderr) == (1, "")


@pytest.mark.parametrize("words", ["search whales", "verify --kb whales --claim"])
def test_letters_that_the_locale_lacks_are_spelled_out(words):
    shown = shell(f"PYTHONIOENCODING=latin-1 kbkit {words} '{CLAIM} 鯨'")
    assert (shown.stderr, "\\u9be8" in shown.stdout) == ("", True)


def test_a_page_is_read_quietly_without_optional_packages(tmp_path):
    (tmp_path / "socks.py").write_text("raise ImportError")
    (tmp_path / "page.html").write_text(f"<p>{CLAIM}</p>")
    built = shell(f"cd {tmp_path} && PYTHONPATH=. kbkit build pages page.html")
    assert (built.returncode, built.stderr) == (0, "")


def test_a_read_only_base_can_be_read_and_refuses_changes(tmp_path, monkeypatch):
    shutil.copytree("whales", tmp_path / "whales")
    monkeypatch.chdir(tmp_path)
    shell("chmod -R a-w whales")
    reading = "kbkit check whales && kbkit search whales 'line 7' && kbkit union all whales"
    read = shell(reading, *unprivileged())
    assert (read.returncode, "Line 7." in read.stdout) == (0, True), read.stderr
    refused = shell("kbkit remove whales 7a", *unprivileged())
    assert (refused.returncode, "Permission denied" in refused.stderr) == (1, True)
    assert refused.stderr.startswith("Error: cannot change whales")


def test_no_network_is_needed_after_the_first_run(tmp_path):
    [first] = kbkit.verify([CLAIM], "whales")
    line = f"KBKIT_CACHE={tmp_path} kbkit verify --claim '{CLAIM}' --kb whales --json"
    cut_off = shell(line, *unprivileged("--net"))
    assert (cut_off.stderr, json.loads(cut_off.stdout)["label"]) == ("", first.label)


def test_no_color_turns_colour_off(monkeypatch):
    command, green = ["kbkit", "verify", "--claim", CLAIM, "--kb", "whales"], "32m"
    assert green in on_a_terminal(command)
    monkeypatch.setenv("NO_COLOR", "1")
    assert not re.search(r"\x1b\[(\d+;)*(3\d|9\d)[;m]", plain := on_a_terminal(command))
    assert "SUPPORTED" in plain


@pytest.mark.parametrize("name", SHELLS)
def test_the_documented_line_completes_commands_paths_and_options(name, tmp_path, monkeypatch):
    need(shutil.which(name), f"{name} is not installed")
    monkeypatch.setenv("HOME", str(tmp_path))
    [line] = re.findall(rf"`([^`]*{name}_source[^`]*)`", generated.COMMANDS_OPENING)
    flags, first = SHELLS[name]
    typed = f"{first}{line.replace(chr(92), '')}\nkbkit inf\twha\t --js\t\nexit\n"
    assert '"documents":3000' in on_a_terminal([name, *flags], typed)
