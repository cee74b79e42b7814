"""Every chat strategy, through the OpenAI client, against a real model too small to answer well."""

import json
from pathlib import Path

import pytest

from quoth import Quoth

TEXT = "Warfarin was stopped in May. The patient now takes apixaban and metformin."
QUESTIONS = [
    {"question": "Which drugs does the patient take now?"},
    {"question": "Was warfarin stopped?"},
    {"question": "Which month was it?", "choices": ["May", "June"]},
    {"question": "How many drugs does the patient take?"},
]


@pytest.mark.parametrize(
    ("strategy", "other"), [("zero_shot", 2), ("few_shot", 1), ("feedback", 1), ("cot", 3), ("implicit_rag", 1)]
)
def test_no_strategy_crashes_or_yields_a_false_quote(strategy, other, chat_model, root):
    examples = root / "examples/labelled.jsonl"
    qa = Quoth(
        **chat_model, strategy=strategy, examples=examples, example_count=1, max_tokens=16, concurrency=1, timeout=180
    )
    answers = qa.batch([{**question, "documents": [TEXT]} for question in (QUESTIONS[0], QUESTIONS[other])])
    assert [answer.strategy for answer in answers] == [strategy] * 2
    for answer in answers:
        assert answer.usage.output_tokens > 0, answer.error
        assert answer.status != "failed" or "could not be read" in answer.error
        assert bool(answer.values) == (answer.status == "answered")
        assert all(TEXT[piece.start : piece.end] == piece.text for piece in answer.evidence)
    assert all(value in TEXT for value in answers[0].values)


def test_a_real_reply_is_parsed_and_placed(chat_model):
    """So small a model keeps to the form only if it is shown examples as earlier turns."""
    shown = {"Who paid?": "Bo Day", "Where is the shop?": "York", "What is the fee?": "$20"}
    document = "The bill was paid by Bo Day. The shop is in York. The fee is $20."
    examples = [{"question": asked, "document": document, "answers": [fact]} for asked, fact in shown.items()]
    as_turns = {"strategy": "few_shot", "prompt_versions": {"few_shot": "conversation"}}
    qa = Quoth(**chat_model, **as_turns, examples=examples, max_tokens=24, concurrency=1, timeout=180)
    facts = {"Who signed?": "Ann Lee", "Where is the flat?": "Leeds", "What is the rent?": "$900"}
    text = "The lease was signed by Ann Lee. The flat is in Leeds. The rent is $900."
    answers = qa.batch([{"question": question, "document": text} for question in facts])
    right = [fact in answer.values for fact, answer in zip(facts.values(), answers, strict=True)]
    assert any(right), [answer.error or answer.values for answer in answers]


def test_keyphrases_with_clues(chat_model):
    examples = [{"type": "keyphrases", "document": "Bread needs yeast.", "answers": ["yeast", "baking"]}]
    qa = Quoth(**chat_model, strategy="label_induced", examples=examples, max_tokens=16, timeout=180)
    answer = qa.invoke({"type": "keyphrases", "documents": [TEXT]})
    assert answer.usage.calls > 1, answer.error
    assert answer.status != "failed" or "could not be read" in answer.error
    assert all(TEXT[piece.start : piece.end] == piece.text for piece in answer.evidence)


@pytest.mark.parametrize("strategy", ["analogical", "all_questions", "vote"])
def test_a_review_never_decides_on_what_the_model_did_not_answer(strategy, chat_model):
    Path("drugs.yaml").write_text(
        'questions: [{id: stopped, text: "Was warfarin stopped?"}, {id: new, text: "Is there a new drug?"}]\n'
        "decision: {all: [stopped, new]}"
    )
    members = {"verdict": {"zero_shot": 1, "cot": 1}}
    qa = Quoth(**chat_model, strategy=strategy, vote_weights=members, max_tokens=16, concurrency=1, timeout=180)
    review = qa.review("drugs.yaml", TEXT)
    assert review.answers[0].usage.output_tokens > 0, review.answers[0].error
    assert all(TEXT[piece.start : piece.end] == piece.text for answer in review.answers for piece in answer.evidence)
    assert {answer.id for answer in review.answers if not answer.values} <= set(review.needs_review)
    assert review.decision != "met" or not review.needs_review


def test_an_experiment_fills_each_cell(chat_model, run, write, monkeypatch):
    monkeypatch.setenv("QUOTH_MAX_TOKENS", "16")
    rows = [{"question": QUESTIONS[0]["question"], "context": TEXT, "answers": ["apixaban", "metformin"]}]
    write("asked.json", json.dumps(rows))
    write("shown.json", json.dumps([{"question": "Who met?", "context": "Ann met Bo.", "answers": ["Ann", "Bo"]}]))
    flags = ["--llm", chat_model["llm"], "--base-url", chat_model["base_url"], "--json"]
    table = json.loads(run("experiment", "feedback-k", "asked.json", "--train", "shown.json", *flags).out)
    assert all(cells[0]["measured"] for cells in table["rows"].values())
    answers = [json.loads(file.read_bytes()) for file in Path("runs").rglob("answers.jsonl")]
    assert [answer["strategy"] for answer in answers] == ["feedback"] * 4
    assert any(answer["usage"]["output_tokens"] for answer in answers)


def test_a_follow_up_is_resolved_whatever_a_weak_model_makes_of_it(chat_model):
    chat = Quoth(**chat_model, max_tokens=20, timeout=180, strategy="reader").as_chat(documents="Children pay 5 euros.")
    reply = chat.invoke([("user", "What is the fare for adults?"), ("assistant", "12 euros"), "and for children?"])
    question = reply.response_metadata["answer"]["question"].lower()
    assert ("fare" in question, "children" in question, reply.response_metadata["answer"]["usage"]["calls"]) == (
        1,
        1,
        2,
    )
