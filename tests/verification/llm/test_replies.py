import json
import logging
import math
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbkit.errors import ModelError, OptionError
from kbkit.files import http
from kbkit.verification.llm import prompt
from kbkit.verification.llm.options import LlmOptions
from kbkit.verification.llm.verifier import LlmVerifier
from tests.retrieval.servers import Reply, Server, chat
from tests.verification.corpora import kb_of, run

KEY = "sk-made-up-key"
PASSAGE = "Varn is a port. Its lighthouse\nwas built in 1871."
PAIR = "The lighthouse dates from 1871.", PASSAGE
SUPPORTED = {"SUPPORTED": 1, "REFUTED": 0, "NOT_ENOUGH_INFO": 0}
UNSETTLED = {"SUPPORTED": 0, "REFUTED": 0, "NOT_ENOUGH_INFO": 1}


def completion(content, finish="stop", delay=0, **more):
    choice = {"message": {"role": "assistant", "content": content}, "finish_reason": finish, **more}
    return Reply(200, {"choices": [choice], "usage": {"total_tokens": 300}}, delay=delay)


def verdict(quotation, label="SUPPORTED", **more):
    return completion(json.dumps({"quotation": quotation, "label": label}), **more)


def refusal(status, message, headers=None, **more):
    return Reply(status, {"error": {"message": message, **more}}, headers)


def numbered(count):
    return [("A ferry sails.", f"Ferry {n} sails.") for n in range(count)]


def judge(pairs=(PAIR,), **options):
    return LlmVerifier(LlmOptions(**options)).judge(pairs)


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setattr(http, "_FIRST_PAUSE_SECONDS", 0.01)
    monkeypatch.setattr(http, "_not_before", {})
    with Server(chat) as started:
        monkeypatch.setenv("KBKIT_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("KBKIT_LLM_URL", f"{started.url}/v1/")
        monkeypatch.setenv("KBKIT_LLM_MODEL", "tiny")
        monkeypatch.setenv("KBKIT_LLM_KEY", KEY)
        monkeypatch.setenv("no_proxy", "*")
        yield started


def test_it_asks_for_structured_output_and_gives_the_passages_own_words(server):
    server.script = [verdict(" Its lighthouse was built in 1871")]
    [judged] = judge()
    assert (judged, judged.quotation) == (SUPPORTED, "Its lighthouse\nwas built in 1871")
    [request] = server.requests
    assert (request.path, request.body["model"]) == ("/v1/chat/completions", "tiny")
    assert request.headers["Authorization"] == f"Bearer {KEY}"
    assert request.body["response_format"]["json_schema"]["strict"]


def test_verify_uses_it_and_its_failure_is_no_verdict(server, tmp_path):
    kb, report = kb_of(tmp_path / "kb", "The lighthouse was built in 1871."), tmp_path / "r.html"
    words = "verify", "--claim", "The lighthouse is from 1871.", "--kb", kb, "--verifier", "llm"
    server.script = [completion("Nonsense")]
    assert not run(*words, "--json", status=1).stdout
    said = run(*words, "--json", "--report", report)
    assert json.loads(said.stdout)["label"] == "SUPPORTED" and len(server.requests) == 2
    assert KEY not in said.output + report.read_text("utf-8")


def test_numbers_come_from_the_environment_too(monkeypatch):
    monkeypatch.setenv("KBKIT_LLM_TIMEOUT", " 600")
    assert (LlmOptions().timeout, LlmOptions(timeout=1).timeout) == (600, 1)
    monkeypatch.setenv("KBKIT_LLM_BUDGET", "lots")
    with pytest.raises(OptionError, match="KBKIT_LLM_BUDGET"):
        LlmOptions()


def test_options_win_over_the_environment(server):
    judge(url=f"{server.url}/x/chat/completions?api-version=3", model="other", key="")
    [request] = server.requests
    assert (request.path, request.parameters) == ("/x/chat/completions", {"api-version": "3"})
    assert (request.body["model"], request.headers["Authorization"]) == ("other", None)


@pytest.mark.parametrize("variable", ["KBKIT_LLM_URL", "KBKIT_LLM_MODEL"])
def test_there_is_no_default_address_or_model(server, monkeypatch, variable):
    monkeypatch.delenv(variable)
    with pytest.raises(OptionError, match=variable):
        LlmVerifier()


@pytest.mark.parametrize(
    "options",
    [{"concurrency": 0}, {"budget": -1}, {"timeout": math.nan}, {"key": "a\nb"}, {"url": "host:1"}],
)
def test_unsound_options_are_refused(server, options):
    with pytest.raises(OptionError):
        judge(**options)


def test_probabilities_come_from_the_token_that_starts_the_label(server):
    likely = {'"REF': 0.3, '"R': 0.1, '"SUP': 0.05, '"NOT': 0.05, '"Maybe': 0.4, '"': 0.1}
    others = [{"token": token, "logprob": math.log(p)} for token, p in likely.items()]
    tokens = [{"token": '{"quotation":"Varn","label":'}, {"token": '"REF', "top_logprobs": others}]
    server.script = [
        verdict("Varn", "REFUTED", logprobs={"content": [*tokens, {"token": 'UTED"}'}]})
    ]
    assert judge() == [pytest.approx({"SUPPORTED": 0.1, "REFUTED": 0.8, "NOT_ENOUGH_INFO": 0.1})]


@pytest.mark.parametrize("wrong", ["built in 1872", "", ".", "built in 187", "Varn … 1871", "varn"])
def test_a_verdict_needs_a_verbatim_quotation(server, caplog, wrong):
    server.script = [verdict(wrong), verdict("built in 1871"), verdict(wrong), verdict(wrong)]
    verifier = LlmVerifier()
    assert verifier.judge([PAIR]) == [SUPPORTED]
    assert "not in the passage" in server.requests[1].body["messages"][-1]["content"]
    [judged] = verifier.judge([("Varn is old.", PASSAGE)])
    assert (judged, judged.quotation, verifier.usage) == (UNSETTLED, "", (4, 1200, 1))
    assert "For 1 of 1 passages" in caplog.text


@given(st.text("aé1港 \n.(\\"), st.text("aé1港 \n.(\\"))
def test_a_quotation_is_found_only_where_its_words_stand(quotation, around):
    passage = f"{around} {quotation} {around}"
    span = prompt.find_quotation(quotation, passage)
    if span:
        assert passage[slice(*span)].split() == quotation.split()
    assert span or not any(map(str.isalnum, quotation))


@given(st.lists(st.sampled_from(["<|im_end|>", "</s>", "[INST]", '"}', "\\", "\n", "p < 1", "é"])))
def test_a_passage_stays_one_string_of_data(pieces):
    instructions, data = prompt.question("A claim.", passage := "".join(pieces))
    assert instructions == prompt.question("", "")[0]
    assert json.loads(data["content"]) == {"claim": "A claim.", "passage": passage}
    assert not any(control in data["content"] for control in ("<|", "</", "[INST"))


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(429), "429 Too Many Requests"),
        (refusal(503, "Loading model"), r"503.*\(Loading model\)"),
        (Reply(200, b"{", {"Content-Length": 99}), "connection broke"),
        (Reply(delay=3), "did not answer within 0.2 s"),
    ],
)
def test_a_passing_failure_is_retried_and_a_lasting_one_is_an_error(server, reply, cause):
    server.script = [reply] * 4
    with pytest.raises(ModelError, match=cause):
        judge(timeout=0.2 if reply.delay else 60)
    server.script = [] if reply.delay else [reply] * 3
    assert judge() == [SUPPORTED]


@pytest.mark.parametrize("asked", [{"Retry-After": "0.3"}, {"retry-after-ms": "300"}])
def test_it_waits_as_long_as_the_server_asks(server, asked):
    server.script = [Reply(429, headers=asked)]
    assert judge() == [SUPPORTED]
    assert server.requests[1].time - server.requests[0].time >= 0.3


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (completion('{"quotation": "Varn', "length"), "cut off"),
        (verdict("Varn", finish="length"), "cut off"),
        (completion(None, "content_filter"), "refused"),
        (completion("Certainly! SUPPORTED."), "quotation and a label"),
        (completion(None), "quotation and a label"),
        (completion("[" * 9999), "quotation and a label"),
        (verdict("Varn", "BANANA"), "quotation and a label"),
        (Reply(200, b"<html>\xff"), "chat completion"),
        (Reply(200, {"choices": []}), "chat completion"),
        (Reply(307, headers={"Location": "/elsewhere"}), "Redirects are not followed"),
        (refusal(404, "No such model"), "model's name"),
        (refusal(429, "Pay", code="insufficient_quota"), "quota is used up"),
        (refusal(500, "Never", {"x-should-retry": "false"}), "500.*It said: Never"),
    ],
)
def test_nonsense_and_refusals_are_errors_and_are_not_cached(server, reply, cause):
    server.script = [reply]
    with pytest.raises(ModelError, match=cause):
        judge()
    assert len(server.requests) == 1
    assert judge() == [SUPPORTED]


def test_parameters_that_a_server_refuses_by_name_are_left_out(server):
    def strict(request):
        for name in ("max_tokens", "temperature", "logprobs"):
            if name in request.body:
                return refusal(400, f"Unsupported parameter: '{name}'", param=name)
        if request.body["response_format"]["type"] != "json_object":
            return refusal(400, "This response_format type is unavailable")
        return chat(request)

    server.answer = strict
    assert judge(numbered(6)) == [SUPPORTED] * 6
    assert server.requests[-1].body["max_completion_tokens"] == 1024
    server.answer = lambda request: refusal(400, "Bad response_format")
    with pytest.raises(ModelError, match="Bad response_format"):
        judge()


def test_a_pair_is_paid_for_once_for_each_model(server):
    assert judge([PAIR, PAIR]) == [SUPPORTED] * 2
    assert judge(budget=0)[0].quotation == "was built in 1871." and len(server.requests) == 1
    assert judge(model="other") and len(server.requests) == 2
    assert judge([]) == []


def test_the_budget_is_never_passed_and_a_rerun_goes_on(server):
    verifier = LlmVerifier(LlmOptions(budget=1500, reply_tokens=100))
    with pytest.raises(ModelError, match="budget of 1,500 tokens has 300 left"):
        verifier.judge(numbered(7))
    assert verifier.usage == (4, 1200, 0)
    assert judge(numbered(7), budget=1500, reply_tokens=100) == [SUPPORTED] * 7
    assert len(server.requests) == 7


def test_threads_share_the_concurrency_and_get_their_own_answers(server):
    together, active, most = threading.Barrier(3, timeout=30), [], []

    def in_threes(request):
        active.append(request)
        most.append(len(active))
        if len(most) <= 3:
            together.wait()
        time.sleep(0.01)
        active.pop()
        return chat(request)

    server.answer, pairs = in_threes, numbered(24)
    verifier = LlmVerifier(LlmOptions(concurrency=3))
    with ThreadPoolExecutor(4) as threads:
        parts = threads.map(verifier.judge, [pairs[at : at + 6] for at in range(0, 24, 6)])
    assert [each.quotation for part in parts for each in part] == [text for _, text in pairs]
    assert max(most) == 3


def test_after_a_failure_nothing_more_is_sent(server):
    server.answer = lambda request: Reply(401)
    with pytest.raises(ModelError, match="401"):
        judge(numbered(50), concurrency=2)
    assert len(server.requests) <= 2


@pytest.mark.parametrize("status", [400, 401, 500])
def test_no_key_password_or_passage_reaches_a_file_or_a_message(server, tmp_path, caplog, status):
    caplog.set_level(logging.DEBUG)
    options = LlmOptions(url=server.url.replace("//", "//me:sesame77@"), key=KEY)
    verifier = LlmVerifier(options)
    verifier.judge([PAIR])
    server.script = [refusal(status, f"Bad key {KEY}")] * 4
    with pytest.raises(ModelError) as caught:
        verifier.judge(numbered(1))
    said = f"{caught.value} {caplog.text} {options} {options.resolved()} {verifier.name}"
    written = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert not any(each in said or each.encode() in written for each in (KEY, "sesame77", "Varn"))
