"""The real clients against a server on loopback that replies as the providers do."""

import json
import re

import pytest
from langchain_openai import ChatOpenAI
from langchain_openai.data._profiles import _PROFILES

from quoth import Quoth
from quoth.models import hub

ASKED = {"question": "Which drugs?", "documents": ["She takes apixaban."]}
NOTES = "".join(f"Visit {number} was calm and the weather was fine. " for number in range(300))
LONG = ASKED | {"documents": [f"{NOTES}Her drugs are apixaban and metformin. {NOTES}"]}
KEYS = {"openai:m": "OPENAI_API_KEY", "anthropic:m": "ANTHROPIC_API_KEY", "ollama:m": "OLLAMA_API_KEY"}


def completion(text, reason="stop", **usage):
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": reason}
    return {"id": "1", "choices": [choice], "usage": {"prompt_tokens": 7, "completion_tokens": 3} | usage}


def words_in(request):
    return sum(len(message["content"].split()) for message in request["messages"])


@pytest.fixture
def answering(serve):
    """A server whose reply is a function of the request."""

    def start(reply):
        server = serve(lambda: reply(server.requests[-1]))
        return server

    return start


@pytest.mark.parametrize("llm", KEYS)
def test_a_providers_key_goes_to_no_other_server(llm, serve, monkeypatch):
    monkeypatch.setenv(KEYS[llm], "the-providers-key")
    server = serve("1. apixaban")
    Quoth(llm, base_url=server.url).invoke(ASKED)
    Quoth(llm, base_url=server.url, api_key="its-own-key").invoke(ASKED)
    assert ("the-providers-key" in "".join(server.headers), "its-own-key" in server.headers[1]) == (False, True)


def test_nor_to_a_server_of_embeddings(serve, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "the-providers-key")
    server = serve("vectors")
    Quoth(index="idx", embeddings="openai:m", embeddings_url=server.url).index.add("Text.")
    assert "the-providers-key" not in server.headers[0]


def test_it_goes_to_the_address_that_was_set_beside_it(serve, monkeypatch):
    server = serve("1. apixaban")
    monkeypatch.setenv("OPENAI_API_KEY", "the-providers-key")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    Quoth("openai:m").invoke(ASKED)
    assert "the-providers-key" in server.headers[0]


@pytest.mark.parametrize("llm", ["openai:m", "anthropic:m"])
def test_a_model_that_refuses_the_temperature_is_asked_without_it_from_then_on(llm, answering, serve):
    message = "Unsupported value: 'temperature' does not support 0 with this model."
    refusal = serve.Raw(400, {"error": {"message": message, "param": "temperature"}})
    server = answering(lambda request: refusal if "temperature" in request else "1. apixaban")
    qa = Quoth(llm, base_url=server.url)
    assert ([qa.invoke(ASKED).values for _ in range(2)], len(server.requests)) == ([["apixaban"]] * 2, 3)
    assert "Leave the temperature unset" in Quoth(llm, base_url=server.url, temperature=0.5).invoke(ASKED).error


def test_a_reasoning_model_gets_the_room_that_it_needs_unless_the_cap_was_chosen(answering, serve):
    def reply(request):
        cap = request["max_completion_tokens"]
        spent = {"completion_tokens": cap, "completion_tokens_details": {"reasoning_tokens": cap}}
        return "1. apixaban" if cap > 3000 else serve.Raw(200, completion("", "length", **spent))

    server = answering(reply)
    qa = Quoth("openai:m", base_url=server.url)
    assert [(a.values, a.usage.calls) for a in map(qa.invoke, [ASKED] * 2)] == [(["apixaban"], 2), (["apixaban"], 1)]
    assert "raise max_tokens" in Quoth("openai:m", base_url=server.url, max_tokens=1024).invoke(ASKED).error


@pytest.mark.parametrize(
    "llm",
    ["openai:gpt-4o-mini-2024-07-18", "openai:ft:gpt-4o-mini-2024-07-18:acme::1", "anthropic:claude-sonnet-5-20260101"],
)
def test_a_dated_name_has_its_models_window(llm, serve):
    assert Quoth(llm, base_url=serve("1. apixaban").url).invoke(LONG).coverage == 1


def test_the_manual_names_no_deprecated_model(root):
    text = "".join(
        page.read_text() for page in (root / "README.md", *root.glob("docs/*.md"), *root.glob("examples/*.py"))
    )
    assert {_PROFILES[name].get("status") for name in re.findall(r"openai:(gpt-[\w.-]*\w)", text)} == {None}


def test_a_gateways_timeout_says_nothing_about_size(serve):
    server = serve(serve.Raw(504, {"error": {"message": "The request took too long."}}, {"Retry-After": 0.01}), "None")
    qa = Quoth("openai:m", base_url=server.url, retries=0, context_window=16_000)
    failed, later = qa.invoke(LONG), qa.invoke(LONG)
    assert (failed.status, later.coverage, later.reason) == ("failed", 1, "absent")
    assert failed.retryable


def test_a_request_that_is_too_large_for_the_rate_is_made_smaller_and_not_repeated(answering, serve):
    def reply(request):
        message = f"Request too large for m on tokens per min (TPM): Limit 1000, Requested {words_in(request)}."
        refusal = serve.Raw(429, {"error": {"message": message, "code": "rate_limit_exceeded"}})
        return refusal if words_in(request) > 1000 else "1. apixaban"

    server = answering(reply)
    answer = Quoth("openai:m", base_url=server.url).invoke(LONG)
    assert (answer.values, len(server.requests)) == (["apixaban"], 2)


@pytest.mark.parametrize(("llm", "window"), [("openai:m", 2048), ("openai:m", 4096), ("ollama:m", 1500)])
def test_a_prompt_that_the_server_cut_is_sent_again_shorter(llm, window, answering, serve):
    def reply(request):
        sent = words_in(request) * 13 // 10
        text, read = ("None", window) if sent > window else ("1. apixaban", sent)
        native = {
            "message": {"role": "assistant", "content": text},
            "done": True,
            "prompt_eval_count": read,
            "eval_count": 1,
        }
        return serve.Raw(200, native if llm.startswith("ollama") else completion(text, prompt_tokens=read))

    answer = Quoth(llm, base_url=answering(reply).url).invoke(LONG)
    assert (answer.values, answer.flags) == (["apixaban"], ["partly_read"])


@pytest.mark.parametrize(("reason", "status"), [(None, "failed"), ("stop", "answered")])
def test_a_stream_is_whole_only_if_it_says_why_it_ended(reason, status, serve):
    chunk = {
        "id": "1",
        "choices": [{"index": 0, "delta": {"role": "assistant", "content": "1. apixaban"}, "finish_reason": reason}],
    }
    server = serve(serve.Raw(200, f"data: {json.dumps(chunk)}\n\n".encode(), {"Content-Type": "text/event-stream"}))
    model = ChatOpenAI(model="m", base_url=server.url, api_key="none", streaming=True)
    assert Quoth(model).invoke(ASKED).status == status


def test_a_model_may_be_bound_retried_or_have_fallbacks(scripted, serve):
    server = serve("1. apixaban")
    bound = ChatOpenAI(model="m", base_url=server.url, api_key="none").bind(seed=7)
    for model in (bound, bound.with_retry(), scripted(OSError("down")).with_fallbacks([bound])):
        assert Quoth(model).invoke(ASKED).values == ["apixaban"]
    assert [request["seed"] for request in server.requests] == [7] * 3


@pytest.mark.parametrize(("name", "revision"), [("google/flan-t5-base", "7bcac572"), ("own/model@v2", "v2")])
def test_a_model_is_fetched_at_its_pinned_revision(name, revision, monkeypatch):
    def download(repository, *names, revision=None, **options):
        raise OSError(f"{repository} at {revision}")

    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *names, **options: None)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    with pytest.raises(Exception, match=f"{name.partition('@')[0]} at {revision}"):
        hub.checkpoint(name)
