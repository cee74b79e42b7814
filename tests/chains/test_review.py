"""Checklists with scripted replies, which test wiring only."""

import hashlib
import re
from pathlib import Path

import pytest
from langchain_core.documents import Document

from quoth import Quoth, QuothError, Review

TEXT = "She has a foot drop. She has no implants. She had eight weeks of therapy. It did not help."
WORDS = {
    "red_flags": "red flag:",
    "mri_contraindicated": "rule out an MRI",
    "treated": "for this complaint",
    "six_weeks": "six weeks or more",
    "reevaluated": "examined again",
    "improved": "get better",
}
FILLER = "\n".join(f"Invoice {n} for the garden furniture was paid by bank transfer." for n in range(1500))


def replying(default="Answer: yes", **replies):
    replies = {"red_flags": "Quote: She has a foot drop.\nAnswer: yes"} | replies

    def reply(messages):
        return next((replies[id] for id in replies if WORDS[id] in messages[1].text), default)

    return reply


def test_a_review_has_the_answers_in_order_a_decision_and_an_audit(scripted):
    Path("notes.txt").write_bytes(TEXT.encode() + b"\r\n")
    model = scripted(replying(mri_contraindicated="Quote: She has no implants.\nAnswer: no"))
    done = Quoth(model).review("spine-imaging", [Path("notes.txt"), "More."])
    assert [answer.id for answer in done.answers] == list(WORDS)
    assert (done.record, done.checklist, done.decision) == ("notes.txt, document 2", "spine-imaging", "met")
    assert [answer.strategy for answer in done.answers][2:5] == ["cot", "implicit_rag", "implicit_rag"]
    assert done.audit.files[0].sha256 == hashlib.sha256(Path("notes.txt").read_bytes()).hexdigest()
    assert Review.model_validate_json(done.model_dump_json()) == done


def test_a_question_whose_when_is_false_is_not_asked(scripted):
    model = scripted("Answer: no")
    done = Quoth(model).review("spine-imaging", "Her back aches.")
    assert [(a.values, a.strategy, a.usage.calls) for a in done.answers[4:]] == [(["not_applicable"], "rule", 0)] * 2
    assert (len(model.seen), done.decision) == (4, "not_met")


@pytest.mark.parametrize("reply", ["Answer: not stated", "Quote: Invented.\nAnswer: no", RuntimeError("down")])
def test_a_question_whose_when_is_unknown_is_asked(scripted, reply):
    done = Quoth(scripted(replying(treated=reply))).review("spine-imaging", TEXT)
    assert done.answers[-1].values == ["yes"]
    assert done.needs_review["treated"]


def test_a_decision_that_depends_on_a_failure_needs_review(scripted):
    done = Quoth(scripted(replying(mri_contraindicated=RuntimeError("down")))).review("spine-imaging", TEXT)
    assert (done.decision, done.needs_review["mri_contraindicated"]) == ("needs_review", "the model failed")


def test_a_model_that_finds_a_conflict_has_both_sides_shown(scripted):
    reply = "Quote: She has a foot drop.\nQuote: It did not help.\nAnswer: conflicting"
    done = Quoth(scripted(replying("Answer: no", red_flags=reply))).review("spine-imaging", TEXT)
    assert (done.decision, done.needs_review["red_flags"]) == ("needs_review", "passages disagree")
    assert [piece.text for piece in done.answers[0].evidence] == ["She has a foot drop.", "It did not help."]


@pytest.mark.parametrize(
    ("record", "reply", "decision"),
    [
        (TEXT, "Answer: no", "met"),
        (f"{FILLER}\n{TEXT}", "Answer: no", "needs_review"),
        (f"{FILLER}\n{TEXT}", "Quote: She has no implants.\nAnswer: no", "met"),
        (Document(TEXT, metadata={"unread": ["scan.pdf, page 2: no text."]}), "Answer: no", "needs_review"),
    ],
    ids=["whole", "retrieved", "denied", "unread"],
)
def test_a_no_from_silence_is_unknown_in_a_record_that_was_partly_read(scripted, record, reply, decision):
    assert Quoth(scripted(replying(mri_contraindicated=reply))).review("spine-imaging", record).decision == decision


def test_a_long_record_sends_each_question_its_own_passages_within_the_budget(scripted):
    needle = "A cardioverter was placed under her collarbone last spring."
    model = scripted("Answer: yes")
    record = f"Visit date: 2024-05-06\n{FILLER}\nShe walked in.\n{needle}\nIt itches.\n{FILLER}"
    done = Quoth(model, context_window=32_000, passage_tokens=500).review("spine-imaging", record)
    [prompt] = [prompt for prompt in model.prompts if WORDS["mri_contraindicated"] in prompt]
    assert f"She walked in.\n{needle}\nIt itches." in prompt
    assert "Visit date: 2024-05-06" in prompt
    shown = re.search(r"<document>\n(.*)\n</document>", prompt, re.DOTALL)[1].split("\n[...]\n")
    assert done.answers[1].coverage == pytest.approx(sum(map(len, shown)) / len(record))
    assert sum(map(len, shown)) < 2000


def test_the_record_comes_first_so_that_a_provider_can_cache_it(scripted):
    model = scripted("Answer: yes")
    Quoth(model).review("spine-imaging", TEXT)
    assert len({prompt.partition("</document>")[0] for prompt in model.prompts}) == 1
    assert all(prompt.endswith("?") and prompt.startswith("Your role: physician.") for prompt in model.prompts)


@pytest.mark.parametrize(("name", "version"), [("cot", "v1"), ("analogical", "v1"), ("zero_shot", "paper")])
def test_the_papers_order_can_be_pinned(scripted, name, version):
    model = scripted("Answer: yes")
    Quoth(model, strategy=name, prompt_versions={name: version}).review("spine-imaging", TEXT)
    assert all(p.index("Question:") < p.index("yes, no") < p.index(TEXT) for p in model.prompts)


@pytest.mark.parametrize("strategy", ["zero_shot", "all_questions"])
@pytest.mark.parametrize("definitions", [True, False])
def test_definitions_are_an_option(scripted, strategy, definitions):
    model = scripted("Answer: yes")
    Quoth(model, strategy=strategy, definitions=definitions).review("spine-imaging", TEXT)
    assert {"Care without surgery" in prompt for prompt in model.prompts} == {definitions}


def test_an_answer_from_outside_the_look_back_period_is_withheld(scripted):
    Path("falls.yaml").write_text('questions: [{id: fall, text: "Did she fall?", look_back: 1 year}]\ndecision: fall')
    model = scripted("Quote: She fell.\nAnswer: yes")
    qa = Quoth(model, as_of="2025-06-30")
    assert qa.review("falls.yaml", "Date: 2025-01-05\nShe fell.").decision == "met"
    old = qa.review("falls.yaml", "Date: 2020-01-05\nShe fell.")
    assert (old.decision, old.answers[0].reason, str(old.audit.as_of)) == ("needs_review", "unsure", "2025-06-30")
    unquoted = Quoth(scripted("Answer: yes"), as_of="2025-06-30").review("falls.yaml", "She fell in 2020.")
    assert (unquoted.decision, unquoted.answers[0].flags) == ("needs_review", ["unsupported"])
    assert "from 2024-06-30 to 2025-06-30" in model.prompts[0]


def test_a_checklists_strategy_yields_to_the_reader_when_there_is_no_chat_model(reader):
    Path("who.yaml").write_text('questions: [{id: who, text: "Who signed?", type: spans, strategy: cot}]')
    done = reader.review(Path("who.yaml"), "The lease was signed by Ann Lee.")
    assert (done.decision, done.answers[0].strategy, done.answers[0].values) == (None, "reader", ["Ann Lee"])


def test_no_model_is_called_if_any_question_cannot_be_asked(scripted):
    Path("bad.yaml").write_text('questions: [{id: a, text: "Is it?"}, {id: b, text: "Is it?", strategy: feedback}]')
    model = scripted("Answer: yes")
    with pytest.raises(QuothError, match="bad, question b: the strategy feedback needs labelled examples"):
        Quoth(model).review("bad.yaml", TEXT)
    assert model.seen == []
