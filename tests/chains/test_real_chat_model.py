"""Every chat strategy, through the OpenAI client, against a real model too small to answer well."""

import os
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import pytest
from huggingface_hub import snapshot_download

from quoth import Quoth

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TEXT = "Warfarin was stopped in May. The patient now takes apixaban and metformin."
QUESTIONS = [
    {"question": "Which drugs does the patient take now?"},
    {"question": "Was warfarin stopped?"},
    {"question": "Which month was it?", "choices": ["May", "June"]},
    {"question": "How many drugs does the patient take?"},
]


@pytest.fixture(scope="module")
def server(free_port, tmp_path_factory):
    folder = snapshot_download(MODEL, allow_patterns=["*.json", "*.safetensors", "*.txt"])
    port, log = free_port(), tmp_path_factory.mktemp("serve") / "log"
    command = [Path(sys.executable).with_name("transformers"), "serve", folder, "--host", "127.0.0.1"]
    with log.open("w") as file:
        process = subprocess.Popen(
            [*command, "--port", str(port), "--device", "cpu", "--dtype", "float32"],
            stdout=file,
            stderr=file,
            env=os.environ | {"OMP_NUM_THREADS": "1"},
        )
    try:
        for _ in range(600):
            assert process.poll() is None, log.read_text()
            try:
                urllib.request.urlopen(f"http://127.0.0.1:{port}/health", timeout=5).close()
                break
            except OSError:
                time.sleep(0.3)
        yield {"llm": f"openai:{folder}", "base_url": f"http://127.0.0.1:{port}/v1"}
    finally:
        process.kill()
        process.wait()


@pytest.mark.parametrize(
    ("strategy", "other"), [("zero_shot", 2), ("few_shot", 1), ("feedback", 1), ("cot", 3), ("implicit_rag", 1)]
)
def test_no_strategy_crashes_or_yields_a_false_quote(strategy, other, server, root):
    examples = root / "examples/labelled.jsonl"
    qa = Quoth(
        **server, strategy=strategy, examples=examples, example_count=1, max_tokens=16, concurrency=1, timeout=180
    )
    answers = qa.batch([{**question, "documents": [TEXT]} for question in (QUESTIONS[0], QUESTIONS[other])])
    assert [answer.strategy for answer in answers] == [strategy] * 2
    for answer in answers:
        assert answer.usage.output_tokens > 0, answer.error
        assert answer.status != "failed" or "could not be read" in answer.error
        assert bool(answer.values) == (answer.status == "answered")
        assert all(TEXT[piece.start : piece.end] == piece.text for piece in answer.evidence)
    assert all(value in TEXT for value in answers[0].values)


def test_keyphrases_with_clues(server):
    examples = [{"type": "keyphrases", "document": "Bread needs yeast.", "answers": ["yeast", "baking"]}]
    qa = Quoth(**server, strategy="label_induced", examples=examples, max_tokens=16, timeout=180)
    answer = qa.invoke({"type": "keyphrases", "documents": [TEXT]})
    assert answer.usage.calls > 1, answer.error
    assert answer.status != "failed" or "could not be read" in answer.error
    assert all(TEXT[piece.start : piece.end] == piece.text for piece in answer.evidence)


@pytest.mark.parametrize("strategy", ["analogical", "all_questions", "vote"])
def test_a_review_never_decides_on_what_the_model_did_not_answer(strategy, server):
    Path("drugs.yaml").write_text(
        'questions: [{id: stopped, text: "Was warfarin stopped?"}, {id: new, text: "Is there a new drug?"}]\n'
        "decision: {all: [stopped, new]}"
    )
    members = {"verdict": {"zero_shot": 1, "cot": 1}}
    qa = Quoth(**server, strategy=strategy, vote_weights=members, max_tokens=16, concurrency=1, timeout=180)
    review = qa.review("drugs.yaml", TEXT)
    assert review.answers[0].usage.output_tokens > 0, review.answers[0].error
    assert all(TEXT[piece.start : piece.end] == piece.text for answer in review.answers for piece in answer.evidence)
    assert {answer.id for answer in review.answers if not answer.values} <= set(review.needs_review)
    assert review.decision != "met" or not review.needs_review
