import sys
import threading
from pathlib import Path

import pytest

from quoth import Quoth, QuothError

ASKED = {"question": "Which drugs?", "documents": ["She takes apixaban and metformin 500 mg."]}
PROVIDERS = ["openai:m", "anthropic:m", "ollama:m:7b"]


@pytest.mark.parametrize("llm", PROVIDERS)
def test_each_providers_real_client_answers_by_config(llm, serve):
    server = serve("1. apixaban")
    Path("quoth.toml").write_text(f'llm = "{llm}"\nbase_url = "{server.url}"\n')
    answer = Quoth(config="quoth.toml").invoke(ASKED)
    assert (answer.values, answer.usage.input_tokens, answer.usage.output_tokens) == (["apixaban"], 7, 3)
    assert server.requests[0]["model"] == llm.partition(":")[2]


def test_ollama_is_told_the_window(serve):
    server = serve("None")
    Quoth("ollama:m", base_url=server.url, context_window=3000).invoke(ASKED)
    assert server.requests[0]["options"]["num_ctx"] == 3000


def test_concurrency_is_reached_and_not_passed(serve):
    together, active, peaks = threading.Barrier(3), [], []

    def reply():
        active.append(1)
        peaks.append(len(active))
        together.wait(30)
        active.pop()
        return "None"

    answers = Quoth("openai:m", base_url=serve(reply).url, concurrency=3, retries=0).batch([ASKED] * 9)
    assert {answer.status for answer in answers} == {"not_found"}
    assert max(peaks) == 3


def test_each_call_waits_for_the_rate_limiter(scripted, monkeypatch):
    rates = []
    monkeypatch.setattr(
        "quoth.models.chat.InMemoryRateLimiter.acquire", lambda self: rates.append(self.requests_per_second)
    )
    Quoth(scripted("None"), requests_per_second=0.5).batch([ASKED] * 2)
    assert rates == [0.5, 0.5]


@pytest.mark.parametrize(
    ("llm", "message"),
    [
        ("openai:gpt-4o-mini", "set OPENAI_API_KEY"),
        ("anthropic:claude", "set ANTHROPIC_API_KEY"),
        ("gpt-4o-mini", "expected provider:model"),
        ("opnai:m", "did you mean 'openai'"),
        ("llama3.2:3b", "ollama:llama3.2:3b"),
        ("groq:m", "langchain-groq"),
    ],
)
def test_what_is_missing_is_named(llm, message):
    with pytest.raises(QuothError, match=message):
        Quoth(llm)


def test_a_missing_package_is_named_with_the_remedy(monkeypatch):
    monkeypatch.setitem(sys.modules, "langchain_ollama", None)
    with pytest.raises(QuothError, match="needs the extra `ollama`"):
        Quoth("ollama:m")


@pytest.mark.usefixtures("unchecked")
def test_the_cache_is_keyed_by_provider_address_model_parameters_and_prompt(serve, tmp_path, monkeypatch):
    server, other = serve("1. apixaban"), serve("1. apixaban")
    base = {"llm": "openai:m", "base_url": server.url, "cache_replies": True, "cache_dir": tmp_path / "cache"}

    def calls(asked=ASKED, **change):
        return Quoth(**base | change).invoke(asked).usage.calls

    assert (calls(), calls()) == (1, 0)
    for change in ({"llm": "ollama:m"}, {"llm": "openai:n"}, {"base_url": other.url}, {"temperature": 1}):
        assert calls(**change) == 1
    assert calls({**ASKED, "question": "Which pills?"}) == 1
    monkeypatch.setenv("OPENAI_API_KEY", "k")
    for address in (serve("None").url, serve("None").url):
        monkeypatch.setenv("OPENAI_BASE_URL", address)
        assert calls(base_url=None) == 1
    assert (tmp_path / "cache").stat().st_mode & 0o077 == 0


def test_replies_are_not_kept_by_default_nor_for_an_object_nor_when_unreadable(serve, scripted, tmp_path):
    cache = tmp_path / "cache"
    Quoth("openai:m", base_url=serve("None").url, cache_dir=cache).invoke(ASKED)
    Quoth(scripted("None"), cache_replies=True, cache_dir=cache).invoke(ASKED)
    Quoth("openai:m", base_url=serve("Hmm.").url, cache_replies=True, cache_dir=cache).invoke(ASKED)
    assert list(cache.rglob("*.json")) == []
