"""Loopback servers that answer as the documentation of SearXNG, Brave and OpenAI says they do."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

KEY = "BSA-made-up-key"


class Reply(NamedTuple):
    status: int = 200
    body: object = b""
    headers: dict | None = None
    delay: float = 0


class Request(NamedTuple):
    path: str
    parameters: dict
    headers: dict
    time: float
    body: object


class Server(ThreadingHTTPServer):
    """Gives the replies in `script` first, and then those of `answer`."""

    def __init__(self, answer):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer, self.script, self.requests = answer, [], []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client that has timed out hangs up, which is no fault."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "null")
        request = Request(
            url.path, dict(parse_qsl(url.query)), self.headers, time.monotonic(), sent
        )
        self.server.requests.append(request)
        reply = self.server.script.pop(0) if self.server.script else self.server.answer(request)
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        time.sleep(reply.delay)
        self.send_response(reply.status)
        for name, value in {"Content-Length": len(body), **(reply.headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass


def _pages(query):
    """45 pages on whales, and none on anything else."""
    return [
        (
            f"https://www.site{n % 3}.example/{n}",
            f"Whales, part {n}",
            f"Whales are mammals and breathe air. This is page {n}.",
            f"{2000 + n}-05-01T10:00:00" if n % 2 else None,
        )
        for n in range(45 if "whale" in query.lower() else 0)
    ]


def searxng(request):
    asked = request.parameters
    if request.path != "/search":
        return Reply(404)
    if asked.get("format") != "json":
        return Reply(200, b"<html></html>")
    if any(word[0] in "!:<" for word in asked["q"].split()):
        return Reply(302, headers={"Location": "/a-command-was-run"})
    start = 7 * (int(asked.get("pageno", 1)) - 1)  # Pages of eight, which overlap by one.
    results = [
        {"url": url, "title": title, "content": text, "publishedDate": date, "engine": "one"}
        for url, title, text, date in _pages(asked["q"])[start : start + 8]
    ]
    empty = {name: [] for name in ("answers", "infoboxes", "suggestions", "unresponsive_engines")}
    return Reply(200, {"query": asked["q"], "results": results, **empty})


def brave(request):
    asked = request.parameters
    count, offset = int(asked.get("count", 20)), int(asked.get("offset", 0))
    is_valid = len(asked["q"]) <= 400 and len(asked["q"].split()) <= 50
    if request.headers["X-Subscription-Token"] != KEY or not is_valid or count > 20 or offset > 9:
        return Reply(422, {"type": "ErrorResponse", "error": {"status": 422}})
    marked = "mammals" if asked.get("text_decorations") == "false" else "<strong>mammals</strong>"
    pages = _pages(asked["q"])
    results = [
        {"url": url, "title": title, "description": text.replace("mammals", marked)}
        | ({"page_age": date} if date else {})
        for url, title, text, date in pages[count * offset :][:count]
    ]
    query = {"original": asked["q"], "more_results_available": count * (offset + 1) < len(pages)}
    web = {"web": {"type": "search", "results": results}} if results else {}
    return Reply(200, {"type": "search", "query": query, **web})


def chat(request):
    """Finds every claim supported, and quotes the passage's last line."""
    passage = json.loads(request.body["messages"][1]["content"])["passage"]
    content = json.dumps({"quotation": passage.splitlines()[-1], "label": "SUPPORTED"})
    choice = {"message": {"content": content}, "finish_reason": "stop"}
    return Reply(200, {"choices": [choice], "usage": {"total_tokens": 300}})
