"""Each provider's real client against a server on loopback that fails."""

import threading
import time
from email.utils import formatdate
from itertools import cycle
from types import SimpleNamespace

import pytest

from quoth import Quoth
from quoth.models import chat

ASKED = {"question": "Which drugs?", "documents": ["She takes apixaban and metformin 500 mg."]}
PROVIDERS = ["openai:m", "anthropic:m", "ollama:m:7b"]


@pytest.fixture
def waits(monkeypatch):
    """Quoth's own pauses are noted, and not sat out."""
    noted = []
    monkeypatch.setattr(chat, "time", SimpleNamespace(monotonic=time.monotonic, sleep=noted.append))
    return noted


@pytest.mark.parametrize("llm", PROVIDERS)
def test_a_cut_off_reply_loses_its_last_line_and_says_so(llm, serve):
    answer = Quoth(llm, base_url=serve(("1. apixaban\n2. metformin", False)).url).invoke(ASKED)
    assert answer.values == ["apixaban"]
    assert "cut off" in answer.warnings[0]


@pytest.mark.parametrize("llm", PROVIDERS)
def test_retries_are_as_many_as_set(llm, serve):
    assert Quoth(llm, base_url=serve(503, "1. apixaban").url, retries=1).invoke(ASKED).values == ["apixaban"]
    server = serve(503, "1. apixaban")
    answer = Quoth(llm, base_url=server.url, retries=0).invoke(ASKED)
    assert (answer.status, len(server.requests)) == ("failed", 1)
    assert server.url in answer.error


@pytest.mark.parametrize("llm", PROVIDERS)
def test_a_provider_that_never_replies_times_out(llm, serve):
    release = threading.Event()
    server = serve(lambda: release.wait(60) and "1. apixaban")
    answer = Quoth(llm, base_url=server.url, timeout=0.2, retries=0).invoke(ASKED)
    release.set()
    assert answer.status == "failed"
    assert "timeout" in answer.error.lower()


@pytest.mark.parametrize("llm", PROVIDERS)
@pytest.mark.parametrize("fault", [429, ConnectionError])
def test_a_rate_limit_or_a_dropped_connection_is_tried_again(llm, fault, serve):
    assert Quoth(llm, base_url=serve(lambda: fault, "1. apixaban").url).invoke(ASKED).values == ["apixaban"]


@pytest.mark.parametrize("llm", PROVIDERS)
def test_a_wrong_key_stops_a_batchs_calls_and_keeps_what_is_done(llm, serve):
    server = serve("1. apixaban", 401)
    answers = list(Quoth(llm, base_url=server.url, concurrency=1).answer_each([ASKED] * 30))
    assert sorted(answer.status for answer in answers) == ["answered", *["failed"] * 29]
    assert (len(server.requests), "Check the key" in answers[-1].error) == (2, True)


@pytest.mark.usefixtures("unchecked")
def test_a_provider_that_fails_every_fourth_call_loses_no_answer(serve):
    server = serve(cycle(["1. apixaban"] * 3 + [429]).__next__)
    answers = Quoth("openai:m", base_url=server.url, concurrency=16).batch([ASKED] * 300)
    assert [answer.error for answer in answers if answer.status != "answered"] == []


@pytest.mark.parametrize("fault", [500, ConnectionError])
def test_a_call_outlasts_its_clients_retries_while_the_provider_answers_others(fault, serve, waits):
    qa = Quoth("openai:m", base_url=serve("1. apixaban", *[lambda: fault] * 2, "1. apixaban").url, retries=1)
    assert [qa.invoke(ASKED).values for _ in range(2)] == [["apixaban"]] * 2


@pytest.mark.parametrize("spelt", [str, lambda seconds: formatdate(time.time() + seconds, usegmt=True)])
def test_ollama_waits_as_long_as_retry_after_says(spelt, serve, waits):
    server = serve(lambda: serve.Raw(429, {"error": "busy"}, {"Retry-After": spelt(50)}), "1. apixaban")
    assert Quoth("ollama:m", base_url=server.url).invoke(ASKED).values == ["apixaban"]
    assert waits == [pytest.approx(50, abs=10)]


@pytest.mark.parametrize("llm", PROVIDERS)
def test_a_wait_of_an_hour_is_reported_and_not_sat_out(llm, serve, waits):
    server = serve(serve.Raw(429, {"error": "busy"}, {"Retry-After": 3600}))
    answer = Quoth(llm, base_url=server.url, retries=int(llm.startswith("ollama"))).invoke(ASKED)
    assert (answer.status, "a wait of 3,600 seconds" in answer.error, waits) == ("failed", True, [])


@pytest.mark.parametrize("llm", PROVIDERS)
def test_a_response_that_breaks_off_is_tried_again(llm, serve, waits):
    server = serve(serve.Raw(200, {}, {"Content-Length": 500}), "1. apixaban")
    assert Quoth(llm, base_url=server.url).invoke(ASKED).values == ["apixaban"]


def test_a_stream_that_stops_early_is_no_whole_reply(serve):
    server = serve(serve.Raw(200, {"message": {"role": "assistant", "content": "1. apixaban"}, "done": False}))
    assert "closed before the reply's end" in Quoth("ollama:m", base_url=server.url, retries=0).invoke(ASKED).error


@pytest.mark.parametrize(
    ("llm", "content"),
    [
        ("openai:m", {"choices": [{"message": {"role": "assistant", "refusal": "No."}, "finish_reason": "stop"}]}),
        ("openai:m", {"choices": [{"message": {"role": "assistant"}, "finish_reason": "content_filter"}]}),
        ("anthropic:m", {"content": [], "stop_reason": "refusal", "usage": {"input_tokens": 1, "output_tokens": 0}}),
        ("ollama:m", {"message": {"role": "assistant", "content": "I’m sorry, I can’t help."}, "done": True}),
    ],
)
def test_a_refusal_is_named(llm, content, serve):
    answer = Quoth(llm, base_url=serve(serve.Raw(200, content)).url).invoke(ASKED)
    assert (answer.status, "a refusal" in answer.error) == ("failed", True)


@pytest.mark.parametrize(
    ("status", "message", "calls"), [(403, "Invalid API key", 1), (429, "insufficient_quota", 1), (403, "Flagged", 3)]
)
def test_only_a_fault_of_the_key_stops_the_other_calls(status, message, calls, serve):
    server = serve(serve.Raw(status, {"error": {"message": message}}))
    answers = Quoth("openai:m", base_url=server.url, concurrency=1, retries=0).batch([ASKED] * 3)
    assert ([message in answer.error for answer in answers], len(server.requests)) == ([True] * 3, calls)


@pytest.mark.parametrize("llm", PROVIDERS)
def test_a_prompt_that_is_too_long_is_shortened_or_named(llm, serve):
    refusal = serve.Raw(400, {"error": {"message": "prompt is too long: 9 tokens > 8 maximum"}})
    asked = ASKED | {"documents": ["The ward is calm. " * 300 + "Her drugs are apixaban and metformin."]}
    answer = Quoth(llm, base_url=serve(refusal, "1. apixaban").url).invoke(asked)
    assert (answer.values, answer.coverage < 1) == (["apixaban"], True)
    assert "Set context_window" in Quoth(llm, base_url=serve(refusal).url).invoke(asked).error
