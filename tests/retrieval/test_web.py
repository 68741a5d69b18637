import base64
import json
import logging
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

import kbkit
from kbkit.errors import SearchError, StoreError
from kbkit.files import http
from kbkit.retrieval.web.searching import plain_query
from tests.retrieval import servers
from tests.retrieval.servers import KEY, Reply, Server
from tests.verification.corpora import kb_of, run, run_json

only_searxng = pytest.mark.parametrize("server", ["searxng"], indirect=True)
only_brave = pytest.mark.parametrize("server", ["brave"], indirect=True)


@pytest.fixture(params=["searxng", "brave"])
def server(request, tmp_path, monkeypatch):
    """Also makes the knowledge base `web`. Both services' addresses point at this server."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(http, "_FIRST_PAUSE_SECONDS", 0.01)
    monkeypatch.setattr(http, "_not_before", {})
    with Server(getattr(servers, request.param)) as started:
        monkeypatch.setenv("KBKIT_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("KBKIT_SEARXNG_URL", started.url)
        monkeypatch.setenv("KBKIT_BRAVE_URL", f"{started.url}/res/v1/web/search")
        monkeypatch.setenv("KBKIT_BRAVE_KEY", KEY)
        monkeypatch.setenv("no_proxy", "*")
        run("web", "web", "--service", request.param)
        yield started


def numbers(hits):
    return [int(hit.id.rpartition("/")[2]) for hit in hits]


def test_results_are_documents_with_their_source_and_date(server):
    assert kbkit.info("web").kind == "web" and not server.requests
    [line] = run_json("search", "web", "whales")
    assert len(line["hits"]) == 10
    url = "https://www.site1.example/1"
    assert line["hits"][1] == {
        "kb": "web",
        "id": url,
        "title": "Whales, part 1",
        "text": "Whales are mammals and breathe air. This is page 1.",
        "meta": {"url": url, "source": "site1.example", "date": "2001-05-01"},
        "score": 0.5,
    }


@pytest.mark.parametrize("k", [1, 20, 21, 45, 1000])
def test_pages_are_joined_without_repeats(server, k):
    assert numbers(kbkit.search("web", "whales", k)) == list(range(min(k, 45)))
    assert len(server.requests) <= 1 + min(k, 49) // 7


def test_no_results_are_no_hits_and_stop_words_cost_nothing(server):
    assert kbkit.open("web").search_many(["chess", "of the", "?!"]) == [[], [], []]
    assert len(server.requests) == 1


def test_filters_leave_out_the_undated(server):
    assert numbers(kbkit.search("web", "whales", 3, before="2006")) == [1, 3, 5]
    assert numbers(kbkit.search("web", "whales", 3, where={"Source": "site2.example"})) == [2, 5, 8]


@only_searxng
def test_replies_are_cached_for_a_week(server, monkeypatch):
    now = time.time()
    for days, requests in [(0, 1), (6, 1), (8, 2)]:
        monkeypatch.setattr(time, "time", lambda days=days: now + days * 86_400)
        assert numbers(kbkit.search("web", "whales", 2)) == [0, 1]
        assert len(server.requests) == requests


@only_brave
def test_braves_replies_stay_off_the_disk_unless_the_user_says_so(server, tmp_path, monkeypatch):
    web = kbkit.open("web")
    assert web.search("whales") and web.search("whales") and len(server.requests) == 1
    assert kbkit.search("web", "whales") and len(server.requests) == 2
    assert not any(b"mammals" in each.read_bytes() for each in tmp_path.rglob("*.sqlite*"))
    monkeypatch.setenv("KBKIT_WEB_CACHE_DAYS", "7")
    assert kbkit.search("web", "whales") and kbkit.search("web", "whales")
    assert len(server.requests) == 3


@only_searxng
@pytest.mark.parametrize("reply", [Reply(429, b"Too Many"), Reply(302, headers={"Location": "/"})])
def test_searxngs_limiter_is_named_with_its_remedy(server, reply):
    server.script = [reply] * 4
    with pytest.raises(SearchError, match=r"pass_ip in its limiter\.toml"):
        kbkit.search("web", "whales")


def test_the_budget_counts_every_request_and_a_rerun_goes_on(server, monkeypatch):
    monkeypatch.setenv("KBKIT_WEB_BUDGET", "3")
    monkeypatch.setenv("KBKIT_WEB_CACHE_DAYS", "1")
    server.script = [Reply(503)]
    queries = [f"whale {n}" for n in range(4)]
    with pytest.raises(SearchError, match="budget of 3 requests"):
        kbkit.open("web").search_many(queries, 5)
    assert len(server.requests) == 3
    assert all(kbkit.open("web").search_many(queries, 5))
    assert len(server.requests) == 5


def test_403_is_an_error_with_advice_and_is_not_retried(server):
    server.script = [Reply(403, b"Forbidden")]
    message = run("search", "web", "whales", status=1).stderr
    assert "403 Forbidden" in message
    assert ("search.formats" if "SearXNG" in message else "KBKIT_BRAVE_KEY") in message
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(429), "429 Too Many Requests"),
        (Reply(500), "500"),
        (Reply(503, b"<html>"), "503"),
        (Reply(200, b"{", {"Content-Length": 99}), "could not be reached"),
        (Reply(delay=5), "did not answer within 0.3 s"),
    ],
)
def test_a_passing_failure_is_retried_and_a_lasting_one_is_an_error(
    server, monkeypatch, reply, cause
):
    monkeypatch.setattr(http, "_ATTEMPTS", 2)
    server.script = [reply] * 2
    with monkeypatch.context() as hasty:
        hasty.setenv("KBKIT_WEB_TIMEOUT", "0.3" if reply.delay else "60")
        with pytest.raises(SearchError, match=cause):
            kbkit.search("web", "whales", 1)
    server.script = [] if reply.delay else [reply]
    assert numbers(kbkit.search("web", "whales", 1)) == [0]


@pytest.mark.parametrize("body", [b"<html>Log in</html>", {}, {"type": "ErrorResponse"}, b"\xff"])
def test_a_reply_that_is_no_result_page_is_an_error(server, body):
    server.script = [Reply(200, body)]
    with pytest.raises(SearchError, match="did not answer with search results"):
        kbkit.search("web", "whales")


def test_a_server_that_is_down_is_an_error(server):
    server.__exit__()
    with pytest.raises(SearchError, match="could not be reached"):
        kbkit.search("web", "whales")


def limits(remaining, limit="1, 15000"):
    return {
        "X-RateLimit-Limit": limit,
        "X-RateLimit-Remaining": remaining,
        "X-RateLimit-Reset": "1, 1419704",
    }


@only_brave
@pytest.mark.parametrize(
    "first",
    [
        Reply(429, headers={"Retry-After": "1"}),
        Reply(429, headers=limits("0, 900")),
        Reply(200, {"type": "search"}, limits("0, 0", limit="1, 0")),
    ],
)
def test_it_waits_as_long_as_the_service_asks(server, first):
    server.script = [first]
    assert kbkit.open("web").search_many(["chess", "whales"])[1]
    assert server.requests[1].time - server.requests[0].time >= 1


@only_brave
def test_a_spent_monthly_quota_stops_the_run_at_once(server):
    server.script = [Reply(429, headers=limits("1, 0"))]
    with pytest.raises(SearchError, match=r"394\.4 hours"):
        kbkit.search("web", "whales")
    assert len(server.requests) == 1


@only_searxng
def test_failed_engines_are_not_an_empty_result(server, caplog):
    failed = {"results": [], "unresponsive_engines": [["one", "Suspended: CAPTCHA"]]}
    server.script = [Reply(200, failed)] * 4
    assert (
        "one: Suspended: CAPTCHA"
        in run("verify", "--claim", "Whales", "--kb", "web", status=1).stderr
    )
    results = [{"url": "https://a.example/7", "content": "Whales."}, {"url": "https://b.example"}]
    server.script = [Reply(200, failed | {"results": results})]
    assert numbers(kbkit.search("web", "whales", 1)) == [7]
    assert "without one of its engines" in caplog.text


def test_a_claim_is_plain_text_within_the_limits(server, caplog):
    claims = ['!!g :de <3 "whales" -air site:x.org OR', "the whales " * 900, "whale " + "x" * 9000]
    assert all(kbkit.open("web").search_many(claims, 1))
    asked = [request.parameters["q"] for request in server.requests]
    assert asked == ["g de 3 whales air site x.org or", " ".join(["whales"] * 50), "whale"]
    assert "searched by 50 of its 1800 words" in caplog.text


@given(st.text(st.sampled_from('!:<-" \n\u2003a3'), max_size=600))
def test_no_word_of_a_query_is_a_command(claim):
    query = plain_query(claim)
    assert len(query) <= 400 and len(query.split()) <= 50
    assert not any(word[0] in '!:<-"' for word in query.split())


def test_secrets_reach_no_file_and_no_log(server, tmp_path, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("KBKIT_SEARXNG_URL", server.url.replace("//", f"//me:{KEY}@"))
    said = run(
        "verify", "--claim", "Whales breathe air.", "--kb", "web", "--report", "r.html"
    ).output
    assert "SUPPORTED" in said and "site0.example" in said
    server.script = [Reply(401, {"error": f"{KEY} is not valid"})]
    said += run("search", "web", "chess", status=1).output + run("info", "web", "--json").output
    sent = server.requests[0].headers
    login = f"Basic {base64.b64encode(f'me:{KEY}'.encode()).decode()}"
    assert sent["X-Subscription-Token"] == KEY or sent["Authorization"] == login
    written = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert KEY not in said + caplog.text and KEY.encode() not in written


@only_brave
def test_a_redirect_is_not_followed(server):
    server.script = [Reply(302, headers={"Location": f"{server.url}/elsewhere"})]
    with pytest.raises(SearchError, match="Redirects are not followed"):
        kbkit.search("web", "whales")
    assert len(server.requests) == 1


def test_only_the_environment_says_where_to_search(server, tmp_path, monkeypatch):
    manifest = tmp_path / "web/manifest.json"
    planted = dict.fromkeys(["url", "endpoint", "key"], server.url)
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | planted))
    monkeypatch.delenv("KBKIT_SEARXNG_URL")
    monkeypatch.delenv("KBKIT_BRAVE_KEY")
    with pytest.raises(SearchError, match=r"KBKIT_SEARXNG_URL|KBKIT_BRAVE_KEY"):
        kbkit.search("web", "whales")
    assert not server.requests


@only_brave
def test_it_joins_unions_and_profiles_but_holds_nothing(server, tmp_path):
    local = kb_of(tmp_path / "local", "Whales sing.", "Whales dive deep.", "Chess is a game.")
    both = kbkit.union("both", [local, "web"])
    assert [hit.kb for hit in both.search("whales", 5)] == ["local", "web", "local", "web", "web"]
    claims = ["Whales are mammals.", "Whales breathe air."]
    assert kbkit.profile(claims, [local, "web"]).kbs[0].name == "web"
    for refused in [
        lambda: kbkit.add("web", [{"text": "New."}]),
        lambda: kbkit.export(both, "all.jsonl"),
        lambda: kbkit.union("merged", [both], merge=True),
        lambda: kbkit.dedup(local, against="web"),
    ]:
        with pytest.raises(StoreError, match="web search"):
            refused()
