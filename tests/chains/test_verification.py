"""What becomes of a chat model's answer, and the cascade. Replies are scripted; the embedded models are real."""

import json

import pytest

from quoth import Quoth
from quoth.wording import doubt

NOTE = "Visit date: 2024-06-11\nDOB: 2004-03-02\nCRP: 2.5 mg/dL\nUrgent: [ ] Yes [x] No"
LEASE = "The lease was signed by Ann Lee. Bo Day watched."


def ask(scripted, reply, question, document, **settings):
    return Quoth(scripted(reply), **settings).invoke({"question": question, "document": document})


@pytest.mark.parametrize(
    ("question", "reply", "expected"),
    [
        ("Is the patient under 18 years of age?", "Quote: DOB: 2004-03-02\nAnswer: yes", "no"),
        ("Is the CRP above 20 mg/L?", "Quote: CRP: 2.5 mg/dL\nAnswer: no", "yes"),
        ("Is the CRP above 20 mg/L?", "Answer: not stated", "yes"),
        ("Is it urgent?", "Quote: Urgent: [ ] Yes [x] No\nAnswer: yes", "no"),
    ],
)
def test_code_decides_figures_dates_and_ticks(scripted, question, reply, expected):
    answer = ask(scripted, reply, question, NOTE)
    assert (answer.values, bool(answer.evidence)) == ([expected], True)


def test_a_comparison_that_code_cannot_make_is_unsure(scripted):
    answer = ask(scripted, "Quote: Her CRP is high.\nAnswer: yes", "Is the CRP above 20 mg/L?", "Her CRP is high.")
    assert (answer.values, answer.reason) == ([], "unsure")


def test_a_sum_is_worked_out_in_code(scripted):
    paid = "Ann paid $10 in May and $25 in June."
    answer = ask(scripted, f"Quote: {paid}\nAnswer: $45", "How much was paid in total?", paid)
    assert (answer.reasoning, "The model answered $45" in answer.warnings[-1]) == ("10 + 25 = 35", True)


@pytest.mark.parametrize(("name", "is_marked"), [("Ann Lee", False), ("Bo Day", True)])
def test_a_value_that_is_in_the_text_but_is_no_answer_is_marked(scripted, name, is_marked):
    answer = ask(scripted, f"1. {name}", "Who signed the lease?", LEASE)
    assert (answer.values, bool(doubt(answer, 0.6))) == ([name], is_marked)


@pytest.mark.parametrize(
    ("question", "reply"),
    [("Who paid?", "None"), ("Was the lease signed?", "Quote: The lease was signed by Ann Lee.\nAnswer: yes")],
)
def test_silence_and_verdicts_have_a_confidence_too(scripted, question, reply):
    assert 0 < ask(scripted, reply, question, LEASE).confidence < 1


def test_the_cascade_needs_no_learned_folder_and_reports_what_went_on(run, write, serve):
    server, asked = serve("None"), ["What is the DOB?", "Is the CRP above 20 mg/L?", "What was measured?"]
    write("rows.jsonl", "\n".join(json.dumps({"question": one, "document": NOTE}) for one in asked))
    result = run("ask", "--batch", "rows.jsonl", "--cascade", "--llm", "openai:m", "--base-url", server.url)
    assert [json.loads(line)["strategy"] for line in result.out.splitlines()] == ["reader", "reader", "zero_shot"]
    assert (len(server.requests), "1 of 3 questions (33%) went on" in result.err) == (1, True)


FORM = "Request form\nPatient name: Ann Lee\nMember ID: 4471\nFax: ______\nStart date: MM/DD/YYYY\nDrug: Apixaban"


@pytest.mark.parametrize(
    ("question", "reply", "values", "is_marked"),
    [
        ("What is the member ID?", "None", ["4471"], False),
        ("What is the member ID?", "1. 9999", ["4471"], False),
        ("What is the member ID?", "1. Member ID: 4471", ["4471"], False),
        ("What is the member ID?", "1. Apixaban", ["4471"], True),
        ("What is the fax number?", "1. 4471", [], True),
        ("When does it begin?", "1. MM/DD/YYYY", [], True),
    ],
)
def test_a_forms_own_field_overrules_the_model(scripted, question, reply, values, is_marked):
    answer = ask(scripted, reply, question, FORM)
    assert (answer.values, bool(doubt(answer, 0.6))) == (values, is_marked)


def test_with_the_check_off_no_embedded_model_is_needed(scripted):
    answer = ask(scripted, "1. Ann Lee\n2. Cy Fox", "Who signed?", LEASE, check_answers=False, reader="none")
    assert (answer.values, answer.confidence) == (["Ann Lee"], None)


def test_code_does_not_overrule_the_model_unmarked_with_another_figure(scripted):
    note = "Visit date: 2024-06-11\nCRP: 25 mg/L\nIt fell to 4 after the first dose."
    answer = ask(scripted, "Quote: It fell to 4 after the first dose.\nAnswer: no", "Is the CRP above 20 mg/L?", note)
    assert "doubtful" in answer.flags


def test_an_answer_that_takes_itself_back_is_marked(scripted):
    reply = "Quote: Gabapentin was stopped.\nAnswer: It was stopped. The reason is not explicitly stated."
    assert "doubtful" in ask(scripted, reply, "Why was gabapentin stopped?", "Gabapentin was stopped.").flags


def test_a_figure_that_cannot_be_compared_is_not_absent(scripted):
    note = "Weight was 104 kg in January and is 96 kg today."
    assert ask(scripted, "Answer: not stated", "Is his current weight above 100 kg?", note).reason != "absent"
