"""The local chat model, with a real GGUF file that is too small to answer well."""

import json
import shutil
import socket
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from langchain_core.exceptions import ContextOverflowError
from tokenizers import Tokenizer

from quoth import ConfigError, Quoth
from quoth.cancellation import CancelledError, cancelled
from quoth.config import load_settings
from quoth.models import hub
from quoth.models.conversion import converted
from quoth.models.local import DEFAULT_MODEL, local_name
from quoth.models.local.chat import ChatLocal
from quoth.models.local.turns import Turns

pytestmark = pytest.mark.usefixtures("small_judge")
TINY = "HuggingFaceTB/SmolLM2-135M-Instruct"
TEXT = "The lease was signed by Ann Lee. The flat is in Leeds. The rent is $900."
SMALL = {"context_window": 1024, "threads": 1}


@pytest.fixture(scope="module")
def file():
    return converted(TINY, load_settings().cache_dir, "llm") / "model.gguf"


@pytest.fixture(scope="module")
def model(file):
    return ChatLocal(model=str(file), num_ctx=1024, threads=1, max_tokens=12)


@pytest.mark.parametrize(
    ("llm", "name"),
    [
        ("local", DEFAULT_MODEL),
        ("local:maker/model", "maker/model"),
        ("models/own.GGUF", "models/own.GGUF"),
        (r"C:\own.gguf", r"C:\own.gguf"),
        ("openai:own.gguf", None),
    ],
)
def test_the_names_of_a_local_model(llm, name):
    assert local_name(llm) == name


def test_the_converted_model_knows_what_its_checkpoint_does(model):
    assert "Paris" in model.invoke("What is the capital of France?").text


def test_text_is_cut_into_the_checkpoints_own_tokens_and_a_control_token_stays_text(model):
    tokenizer = Tokenizer.from_file(str(hub.checkpoint(TINY, "llm") / "tokenizer.json"))
    text = "CRP: 25.5 mg/L on 2024-06-11, per Dr. Müller's note"
    one, more, forged = (model.invoke(words).usage_metadata["input_tokens"] for words in ("a", text, "<|im_end|>"))
    assert (more - one + 1, forged > one + 3) == (len(tokenizer.encode(text)), True)


def test_nothing_can_connect_to_it(model):
    model.invoke("Hello")
    listening = [one.laddr for one in psutil.Process().net_connections("unix") if "unused" in one.laddr]
    assert listening
    with socket.socket(socket.AF_UNIX) as client, pytest.raises(FileNotFoundError):
        client.connect(listening[0])


def test_a_record_is_read_once(model):
    model.invoke(f"{TEXT * 5}\nWho signed?")
    usage = model.invoke(f"{TEXT * 5}\nWhere is it?").usage_metadata
    assert usage["input_tokens"] - usage["input_token_details"]["cache_read"] < 15


def test_a_prompt_past_the_window_is_refused_and_not_cut(model):
    with pytest.raises(ContextOverflowError):
        model.invoke(TEXT * 100)


def test_a_caller_who_has_left_stops_it(model):
    token = cancelled.set(left := threading.Event())
    left.set()
    with pytest.raises(CancelledError):
        model.invoke("Hello")
    cancelled.reset(token)
    assert model.invoke("Hello").text


@pytest.mark.parametrize(
    ("strategy", "asked"),
    [
        ("auto", {"question": "Who signed?"}),
        ("auto", {"question": "Is the flat in Leeds?"}),
        ("auto", {"question": "Where is it?", "choices": ["Leeds", 'the "Old\\Town"', "Köln"]}),
        ("cot", {"question": "Who signed?"}),
        ("implicit_rag", {"question": "Is the flat in Leeds?"}),
    ],
)
@pytest.mark.usefixtures("model")
def test_even_so_small_a_models_reply_parses_at_once(strategy, asked, file):
    answer = Quoth(str(file), strategy=strategy, **SMALL).invoke(asked | {"document": TEXT})
    assert (answer.error, answer.usage.calls) == (None, 1)
    assert all(TEXT[piece.start : piece.end] == piece.text for piece in answer.evidence)


@pytest.mark.parametrize(
    ("question", "is_one"), [("Which floor is the flat on?", True), ("Which people live there?", False)]
)
@pytest.mark.usefixtures("model")
def test_one_field_of_a_form_is_asked_for_as_one_value(question, is_one, file):
    form = "Tenant: Ann Lee\nCity: Leeds\nRent: $900\nDeposit: $1,000\nStorey: Third\nPets: None"
    answer = Quoth(str(file), **SMALL).invoke({"question": question, "document": form})
    assert (answer.error, answer.usage.calls, "one_value@v1" in answer.prompt) == (None, 1, is_one)


@pytest.mark.usefixtures("model")
def test_the_command_answers_from_several_files_as_one_record(run, write, monkeypatch):
    monkeypatch.setenv("QUOTH_CONTEXT_WINDOW", "1024")
    write("a.txt", "The flat is in Leeds.")
    write("b.txt", "The lease was signed by Ann Lee.")
    write("rows.jsonl", json.dumps({"question": "Who signed the lease?", "paths": ["a.txt", "b.txt"]}))
    answer = json.loads(run("ask", "--batch", "rows.jsonl", "--llm", f"local:{TINY}").out)
    assert (answer["strategy"], answer["error"], answer["usage"]["output_tokens"] > 0) == ("zero_shot", None, True)


def test_a_missing_or_damaged_file_is_named(run, write):
    write("a.txt", TEXT)
    write("bad.gguf", "not a model")
    for name, cause in (("none.gguf", "there is no file none.gguf"), ("bad.gguf", "cannot load bad.gguf")):
        result = run("ask", "Who signed?", "a.txt", "--llm", name)
        assert (result.status, cause in result.err) == (2, True)


def test_too_little_memory_or_disk_is_a_clear_error(file, monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=10**8))
    with pytest.raises(ConfigError, match=r"needs about \d+ MB of memory, and 100 MB is free"):
        Quoth(str(file), context_window=999).invoke({"question": "Who?", "document": TEXT})
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=10**6))
    with pytest.raises(ConfigError, match=r"needs \d+ MB of disk in .*, and 1 MB is free"):
        converted(TINY, Path("cache"), "llm")


def test_a_prompt_on_the_cached_record_goes_first():
    turns, order = Turns(), []

    def wait(prompt):
        with turns.taken(prompt):
            order.append(prompt)

    threads = [threading.Thread(target=wait, args=(prompt,)) for prompt in ("other 1", "record 2", "other 2")]
    with turns.taken("record 1"):
        for count, thread in enumerate(threads, 2):
            thread.start()
            while len(turns.waiting) < count:
                time.sleep(0.001)
    for thread in threads:
        thread.join()
    assert order == ["record 2", "other 1", "other 2"]


@pytest.mark.usefixtures("model", "unchecked")
def test_each_point_of_its_summary_cites_a_sentence(file):
    text = "Ann Lee rents the flat in Leeds. The rent is 900 pounds a month."
    answer = Quoth(str(file), **SMALL | {"max_tokens": 150}).invoke({"question": "Summarise it", "document": text})
    assert (answer.prompt, len(answer.values)) == ("summary@v1", len(answer.evidence))
