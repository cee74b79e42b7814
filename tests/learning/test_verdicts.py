"""The whole path for verdicts, on flan-t5-small and the real sentence encoder."""

import json
import shutil
from pathlib import Path

import pytest

from quoth import ConfigError, Quoth
from quoth.learning import labels, learn
from quoth.learning.routing import learn_routes
from quoth.models.t5 import T5
from quoth.tools.judge.judge import Judge

CHECKLIST = "questions: [{id: pets, text: 'Is clause P in order?'}]\ndecision: pets"


def asked(rows):
    return [{"question": row["question"], "documents": [row["document"]]} for row in rows]


@pytest.fixture(scope="module")
def history(leases, tmp_path_factory):
    """The folder, moved from where it was written, and the report. One label is wrong."""
    rows, out = leases(24), tmp_path_factory.mktemp("first") / "tuned"
    rows[0]["answers"] = ["no"]
    rows[1::2] = [row | {"question": "Who pays for <b>heating</b>?"} for row in rows[1::2]]
    report = learn(rows, out)
    return Path(shutil.move(out, tmp_path_factory.mktemp("second"))), report


@pytest.fixture(scope="module")
def folder(history):
    return history[0]


@pytest.fixture(scope="module")
def qa(folder):
    return Quoth(learned=folder)


@pytest.fixture
def fresh(leases):
    """Yes, no and not stated, on leases that were not labelled."""
    return leases(3, 30)[::2]


def test_it_gives_verdicts_and_evidence_on_new_documents(qa, fresh):
    answers = qa.batch(asked(fresh))
    assert [(one.values, one.reason) for one in answers] == [(["yes"], None), (["no"], None), ([], "absent")]
    assert [[one.evidence[0].text] for one in answers[:2]] == [row["evidence"] for row in fresh[:2]]
    assert {one.prompt for one in answers} == {"verdicts+learned"}


def test_a_known_choice_needs_no_options_and_no_exact_spelling(qa, leases):
    rows = [row | {"question": "who pays for <b>HEATING</b>"} for row in leases(4, 32)[1::2]]
    assert [answer.values for answer in qa.batch(asked(rows))] == [row["answers"] for row in rows]


def test_the_report(history):
    folder, report = history
    result, page = report.verdicts["recurring"], (folder / "report.html").read_text()
    assert result.accuracy.value > max(0.9, result.commonest, result.change.before.value)
    assert (result.confusion["not_stated"]["not_stated"], len(result.by_question)) == (8, 2)
    assert report.mistakes[0].place == "example 1"
    for part in ("Confusion", "By question", '"Calibration"', '"Precision by the share accepted"', "&lt;b&gt;heating"):
        assert part in page
    assert {file.suffix for file in folder.rglob("*.*")} <= {".json", ".html", ".safetensors", ""}


def test_without_quotes_the_evidence_is_still_found(leases):
    rows = [row | {"evidence": [], "question": "Are pets barred?"} for row in leases(33)[::2]]
    learn(rows[:30], "tuned")
    answers = Quoth(learned="tuned").batch(asked(rows[30:]))
    assert [one.values for one in answers] == [["yes"], ["no"], []]
    assert ("No animal" in answers[0].evidence[0].text, "a cat" in answers[1].evidence[0].text) == (True, True)


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({"question": "Is the rent paid monthly?"}, "no such question"),
        ({"document": "Whisk two eggs with sugar. Bake until golden."}, "unlike the labelled"),
    ],
)
def test_what_was_never_seen_goes_to_the_unlearned_judge(qa, fresh, change, why):
    [question] = asked([fresh[0] | change])
    answer, plain = qa.invoke(question), Quoth().invoke(question)
    assert (answer.values, answer.prompt, why in answer.warnings[-1]) == (plain.values, plain.prompt, True)


def test_below_the_threshold_an_answer_is_unsure_and_keeps_its_evidence(folder, fresh, write, caplog):
    checklist, record = write("lease.yaml", CHECKLIST), [fresh[0]["document"]]
    assert Quoth(learned=folder, precision=0.7).review(checklist, record).decision == "met"
    review = Quoth(learned=folder, precision=0.99).review(checklist, record)
    [answer] = review.answers
    assert (review.decision, answer.status, answer.reason) == ("needs_review", "not_found", "unsure")
    assert (answer.evidence[0].text, "do not support a precision" in caplog.text) == (fresh[0]["evidence"][0], True)


def test_a_resumed_command_asks_the_judge_nothing_twice_and_says_what_share_is_accepted(
    run, jsonl, leases, interrupted, monkeypatch
):
    file, asked_again = jsonl(leases(21)[::2]), []
    with interrupted("Comparing models"), pytest.raises(KeyboardInterrupt):
        learn(file, "tuned")
    shutil.copytree("tuned", "strict")
    monkeypatch.setattr(Judge, "unlearned", lambda *given: asked_again.append(given))
    monkeypatch.setattr(T5, "logits", lambda *given: asked_again.append(given))
    for out, precision, words in (("tuned", 0.7, "100% of those held out"), ("strict", 0.95, "too few labels")):
        result = run("learn", file, "--out", out, "--precision", precision)
        assert (result.status, words in result.out, asked_again) == (0, True, [])
        assert json.loads(Path(out, "learned.json").read_text())["verdicts"]["precision"] == precision


def test_a_precision_needs_a_learned_model():
    with pytest.raises(ConfigError, match="set learned"):
        Quoth(precision=0.9)


def test_the_cascade_sends_only_the_rest_and_counts_the_calls_saved(folder, fresh, run, jsonl, serve, write):
    server, rows = serve("Quote: The rent is\nAnswer: yes"), asked([*fresh, fresh[0] | {"question": "Is rent due?"}])
    write("quoth.toml", "cascade_confidence = 0.6")
    flags = ["--learned", folder, "--cascade", "--llm", "openai:m", "--base-url", server.url]
    result = run("ask", "--batch", jsonl(rows), *flags)
    answers = [json.loads(line) for line in result.out.splitlines()]
    assert [(one["strategy"], one["usage"]["saved_calls"]) for one in answers] == [*[("reader", 1)] * 3, ("cot", 0)]
    assert (len(server.requests), "calls of the chat model saved: 3" in result.err) == (1, True)


def test_the_cascade_passes_on_what_the_precision_does_not_accept(folder, fresh, scripted):
    qa = Quoth(scripted("Quote: The rent is\nAnswer: no"), learned=folder, cascade=True, precision=0.99)
    answer = qa.invoke(asked(fresh)[0])
    assert (answer.values, "the embedded models are not sure" in answer.route_reason) == (["no"], True)


def test_the_ranker_picks_the_passages_for_a_chat_model(folder, fresh, leases, scripted):
    topics = "rent keys heating parking repairs notice gardens stairs windows roofs drains fences".split()
    others = [
        f"{row['document']} Clause P on {one} is in order." for row, one in zip(leases(36)[4::6], topics, strict=True)
    ]
    document = " ".join([*others[:6], fresh[0]["document"], *others[6:]])
    for settings, is_sent in (({}, False), ({"learned": folder}, True)):
        model = scripted("Answer: not stated")
        Quoth(model, context_window=900, max_tokens=50, **settings).invoke(
            asked([fresh[0] | {"document": document}])[0]
        )
        assert (fresh[0]["evidence"][0] in model.prompts[0]) == is_sent


def test_routes_and_the_cascade_with_a_real_chat_model(folder, fresh, leases, chat_model):
    settings = {**chat_model, "max_tokens": 4, "timeout": 180}
    _, routing = learn_routes(Quoth(**settings), labels.check(leases(1)).examples, {}, 4, 1e6)
    assert routing.calls == 4
    qa = Quoth(learned=folder, cascade=True, cascade_confidence=0.6, **settings)
    sure, rest = qa.batch(asked([fresh[0], fresh[0] | {"question": "Is rent due?"}]))
    assert (sure.values, sure.usage.saved_calls, rest.usage.output_tokens > 0) == (["yes"], 1, True)


def test_a_damaged_folder_is_named(folder):
    [file] = Path(shutil.copytree(folder, "tuned")).rglob("recurring.safetensors")
    file.write_bytes(bytes(file.stat().st_size))
    with pytest.raises(ConfigError, match="damaged"):
        Quoth(learned="tuned")


def test_a_denial_that_the_labels_lack_is_not_answered_with_confidence():
    def claim(number, receipt):
        return f"Claim {number} is for a trip. {receipt} The fare was {'paid' if number % 2 else 'not paid'}."

    rows = [
        {"question": question, "document": claim(n, "A receipt is attached."), "answers": [label], "evidence": [quote]}
        for n in range(10)
        for question, label, quote in (
            ("Is a receipt attached?", "yes", "A receipt is attached."),
            ("Is clause F in order?", "yes" if n % 2 else "no", "The fare was"),
        )
    ]
    judge = {"judge": "google/flan-t5-base"}
    [warning] = learn(rows, "tuned", **judge).warnings
    assert "all 10 labels of this question are yes" in warning
    usual, denied = Quoth(learned="tuned", **judge).batch(
        [
            {"question": rows[0]["question"], "document": claim(11, receipt)}
            for receipt in ("A receipt is attached.", "No receipt is attached.")
        ]
    )
    assert (usual.values, usual.confidence > 0.8) == (["yes"], True)
    assert denied.values != ["yes"] or ("doubtful" in denied.flags and "Check this" in denied.warnings[-1])
