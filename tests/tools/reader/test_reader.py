"""The real model with default settings. These show behaviour; benchmarks/ measures accuracy."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from quoth import Quoth
from quoth.models.t5 import T5

DEAL = (
    "Northwind bought the warehouse in Portland, Oregon for $1,250,000 on March 3, 2021. The deal was approved by "
    "Ann Lee, Omar Bell and Zoë Šimić. The buyer withdrew its first offer because the roof leaked. "
    "The warehouse has 14 loading bays. Pets are not allowed on the site."
)
BULLETS = "Packing list\n\nBring these items:\n- tent\n- stove\n- sleeping bag\n- compass\n\nWe leave at dawn."
TABLE = "| Plan | Price | Seats |\n|---|---|---|\n| Basic | $10 | 3 |\n| Team | $45 | 20 |\n| Firm | $200 | 90 |"
PHONE = "Ann Lee is the tenant. Bo Day's phone number is 555-0100."
FILLER = " ".join(f"On day {number} the crew mended nets and the weather stayed calm." for number in range(70))


def ask(qa, question, *texts, **more):
    answer = qa.invoke({"question": question, "documents": list(texts), **more})
    assert all(texts[piece.document][piece.start : piece.end] == piece.text for piece in answer.evidence)
    return answer


@pytest.mark.parametrize(
    ("question", "text", "values"),
    [
        ("Where is the warehouse?", DEAL, ["Portland, Oregon"]),
        ("What was the price of the warehouse?", DEAL, ["$1,250,000"]),
        ("When was the warehouse bought?", DEAL, ["March 3, 2021"]),
        ("Who approved the deal?", DEAL, ["Ann Lee", "Omar Bell", "Zoë Šimić"]),
        ("Which items should we bring?", BULLETS, ["tent", "stove", "sleeping bag", "compass"]),
        ("Which languages does it support?", "It supports C++, C# and .NET.", ["C++", "C#", ".NET"]),
        ("What is the price of the Team plan?", TABLE, ["$45"]),
        ("Did Northwind buy the warehouse?", DEAL, ["yes"]),
        ("Are pets allowed on the site?", DEAL, ["no"]),
        (
            "Why did the buyer withdraw its first offer?",
            DEAL,
            ["The buyer withdrew its first offer because the roof leaked."],
        ),
    ],
)
def test_answers(reader, question, text, values):
    answer = ask(reader, question, text)
    assert (answer.values, answer.strategy, answer.prompt, answer.coverage) == (
        values,
        "reader",
        "judge@v1" if answer.type == "verdict" else "reader@v1",
        1,
    )
    assert answer.evidence


@pytest.mark.parametrize(
    ("question", "text", "values"),
    [
        ("Who signed the lease?", "The lease was signed by Ann Lee. Bo Day watched.", ["Ann Lee"]),
        ("Who signed the lease?", "The lease was signed by Ann Lee. Bo Day signed it too.", ["Ann Lee", "Bo Day"]),
        ("When?", "On 3 May.", ["3 May"]),
        ("Where?", "In Oslo.", ["Oslo"]),
        ("Who supplies the gas?", "The gas is supplied by Calder Light and Power.", ["Calder Light and Power"]),
        ("What did the class read?", "The class read Sense and Sensibility.", ["Sense and Sensibility"]),
        ("Where was she born?", "She was born in Sao Tome and Principe.", ["Sao Tome and Principe"]),
        ("Who supplies the gas?", "The gas is supplied by Shell and Chevron.", ["Shell", "Chevron"]),
        ("Who are the parties?", "It is between Holt and Day Ltd and Acme Inc.", ["Holt and Day Ltd", "Acme Inc."]),
        ("What is Bo Day's phone number?", PHONE, ["555-0100"]),
        ("What is the tenant's phone number?", "Tenant: Ann Lee\nPhone: 555-0100\nRent: $900", ["555-0100"]),
        ("What is the phone number of 王伟?", "Call 李明 on 555-0100, or 王伟 on 555-0199.", ["555-0199"]),
    ],
)
def test_an_answer_is_whole_and_holds_nothing_else(reader, question, text, values):
    assert ask(reader, question, text).values == values


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("What is Ann Lee's phone number?", PHONE),
        ("What is the patient's phone number?", "Patient: Ann Lee\nDoctor: Bo Day\nDoctor's phone: 555-0100"),
        ("When was Ann Lee born?", "Ann Lee is a nurse. Her husband, Bo Day, was born in 1970."),
        ("What is the dose of heparin?", "Heparin was started. Aspirin 75 mg was continued."),
        ("Who?", "On 3 May."),
    ],
)
def test_the_answer_to_a_nearby_question_is_not_given(reader, question, text):
    assert ask(reader, question, text).status == "not_found"


@pytest.mark.parametrize("name", ["李明", "김민준", "Иван Петров"])
def test_a_name_that_the_model_cannot_spell_is_given_for_a_person_to_check(reader, name):
    answer = ask(
        reader, "Who signed the lease?", f"After long talks with the agent 王伟, the lease was signed by {name}."
    )
    assert answer.values == [name]
    assert "doubtful" in answer.flags


def test_two_answers_to_a_question_that_wants_one_are_left_to_a_person(reader):
    answer = ask(reader, "What is the monthly rent?", "The monthly rent is $900.", "The monthly rent is $950.")
    [other] = {"$900", "$950"} - set(answer.values)
    assert (answer.flags, answer.warnings) == (["doubtful"], [f"Another part of the text gives: {other}."])


def test_a_choice_is_one_of_those_given(reader):
    assert ask(reader, "What kind of building was bought?", DEAL, choices=["Hotel", "Warehouse"]).values == [
        "Warehouse"
    ]


@pytest.mark.parametrize("question", ["Who is the architect of the cathedral?", "Does the patient have asthma?"])
def test_what_the_text_does_not_say_is_absent(reader, question):
    answer = ask(reader, question, DEAL)
    assert (answer.status, answer.reason, answer.values) == ("not_found", "absent", [])


def test_a_stated_number_is_given_as_it_stands(reader):
    assert "14" in ask(reader, "How many loading bays are there?", DEAL).values[0]


def test_a_long_text_is_read_whole_in_windows(reader):
    answer = ask(reader, "Who approved the deal?", "Unrelated words.", f"{FILLER} {DEAL} {FILLER}")
    assert "Omar Bell" in answer.values
    assert (answer.coverage, answer.evidence[0].document) == (1, 1)
    assert answer.usage.calls > 4


def test_past_the_window_limit_the_best_are_read_and_silence_is_unsure():
    qa = Quoth(reader_max_windows=1)
    answer = ask(qa, "Who approved the deal?", f"{FILLER} {DEAL} {FILLER}")
    assert "Omar Bell" in answer.values
    assert answer.coverage < 0.5
    assert ask(qa, "Who is the architect of the cathedral?", FILLER).reason == "unsure"


def test_a_script_that_the_model_cannot_read_is_not_called_absent(reader):
    answer = ask(reader, "Who signed?", "合同由王伟于五月签署。")
    assert answer.reason == "unsure"
    assert "could not read" in answer.warnings[0]


def test_a_batch_of_mixed_types_equals_its_single_answers(reader):
    questions = ["Who approved the deal?", "Are pets allowed on the site?", "Which items should we bring?"]
    asked = [{"question": q, "documents": [text]} for q, text in zip(questions, [DEAL, DEAL, BULLETS], strict=True)]
    assert [answer.values for answer in reader.batch(asked)] == [reader.invoke(one).values for one in asked]


def test_a_failure_of_the_model_is_failed_and_not_absent(reader, monkeypatch):
    def crash(*arguments):
        raise RuntimeError("out of memory")

    monkeypatch.setattr(T5, "generate", crash)
    answer = ask(reader, "Who approved the deal?", DEAL)
    assert (answer.status, answer.reason) == ("failed", None)


PIECES = [
    "Ann Lee",
    "signed",
    " ",
    " ",
    ", ",
    " and ",
    "\n- ",
    " | ",
    "\n",
    "(",
    ")",
    '"',
    "$5",
    ".",
    "ﬁ",
    "</s>",
    "{x}",
    "é",
]


@settings(max_examples=12)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=20).map("".join).filter(str.strip))
def test_odd_text_never_crashes_it_or_yields_words_that_are_not_there(reader, text):
    answer = ask(reader, "Who signed?", text)
    assert answer.status != "failed"
    assert all(value and value in text for value in answer.values)


def test_how_gets_all_its_steps_and_why_only_its_sentence(reader):
    steps = "To reset the router:\n1. Unplug it.\n2. Wait ten seconds.\n3. Plug it in."
    assert (
        "Unplug it. 2. Wait ten seconds. 3. Plug it in." in ask(reader, "How do I reset the router?", steps).values[0]
    )
    notes = "1. Rent is due monthly.\n2. He was evicted because he did not pay.\n3. Pets are not allowed."
    [why] = ask(reader, "Why was he evicted?", notes).values
    assert "because he did not pay" in why
    assert "Pets" not in why


def test_a_name_is_whole_across_the_marks_of_quoted_mail(reader):
    mail = "> Thanks for the list of rooms, which looks right. I have asked Carlos\n> Mendes to book the coach."
    assert ask(reader, "Who will book the coach?", mail).values == ["Carlos\n> Mendes"]
