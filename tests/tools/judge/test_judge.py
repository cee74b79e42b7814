"""With the real default models."""

from pathlib import Path

import pytest

from quoth import Quoth, QuothError
from quoth.config import DEFAULT_JUDGE, DEFAULT_VERIFIER, load_settings
from quoth.models.t5 import T5

FILLER = " ".join(f"Invoice {n} for the garden furniture was paid by bank transfer." for n in range(300))


def ask(reader, question, document, **more):
    return reader.invoke({"question": question, "document": document, **more})


def review(qa, question, document):
    Path("one.yaml").write_text(f"questions:\n  - {{id: q, {question}}}\ndecision: q\n")
    return qa.review("one.yaml", document)


@pytest.mark.parametrize(
    ("document", "question", "expected"),
    [
        ("She was treated for lymphoma in 2019.", "Has the patient had cancer?", ["yes"]),
        ("She denies fever, falls, cancer and weakness.", "Has the patient had cancer?", ["no"]),
        ("She has back pain. Her mother had breast cancer.", "Has the patient had cancer?", []),
        ("Denies fever, chills, nausea, vomiting.", "Does the patient have nausea?", ["no"]),
        ("The permit was denied in May.", "Was the permit denied?", ["yes"]),
        ("Safety form\n☐ Pacemaker\n☒ Hearing aid", "Does the patient have a hearing aid?", ["yes"]),
        ("Pacemaker: ☐ Yes ☒ No", "Does the patient have a pacemaker?", ["no"]),
        ("He denies cough and drinks daily.", "Does he drink?", ["yes"]),
        ("He denies rash, itch, wheeze or swelling.", "Does he have a wheeze?", ["no"]),
        ("He has just come back from Spain.", "Does he have pain?", []),
        ("He takes insulin for diabetes.", "Does he have gout, asthma or diabetes?", ["yes"]),
    ],
)
def test_negation_relatives_plans_and_boxes(reader, document, question, expected):
    answer = ask(reader, question, document)
    assert (answer.values, answer.coverage, answer.prompt) == (expected, 1, "judge@v1")
    assert all(document[piece.start : piece.end] == piece.text for piece in answer.evidence)


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        ("She had physiotherapy from 3 January 2024 to 1 March 2024.", "yes"),
        ("She had physiotherapy from 3 January 2024 to 1 February 2024.", "no"),
        ("Her back has hurt for five months. She had physiotherapy for three weeks.", "no"),
        ("She began physiotherapy on 2024-01-03. It was hard. Physiotherapy ended on 2024-03-01.", "yes"),
    ],
)
def test_durations_are_calculated(reader, document, expected):
    assert ask(reader, "Has she had physiotherapy for at least six weeks?", document).values == [expected]


@pytest.mark.parametrize(
    ("document", "question", "expected"),
    [
        ("Creatinine 1.4, albumin 2.9, calcium 9.6.", "Is the albumin below 3.5?", ["yes"]),
        ("Creatinine 1.4, albumin 4.2, calcium 9.6.", "Is the albumin below 3.5?", ["no"]),
        ("Creatinine 1.4, calcium 9.6.", "Is the albumin below 3.5?", []),
        ("This 52-year-old woman has gout.", "Is the patient 21 or older?", ["yes"]),
        ("The fee is capped at $40,000.", "Is the fee cap at least $0.5 million?", ["no"]),
        ("The nodule measures 14 mm.", "Is the nodule larger than 1 cm?", ["yes"]),
        ("The cure period is not less than 20 days.", "Is the cure period at least 14 days?", ["yes"]),
        ("The trial lasted no more than 3 weeks.", "Did the trial last two months or more?", ["no"]),
        ("His glucose is 9 mmol/L.", "Is his glucose above 126 mg/dL?", []),
    ],
)
def test_figures_are_compared_in_code(reader, document, question, expected):
    assert ask(reader, question, document).values == expected


def test_figures_on_both_sides_of_a_threshold_go_to_review(reader):
    done = review(
        reader, 'text: "Is the rent above $1,000?"', "The rent is $900. The keys are blue. The rent is $1,200."
    )
    assert (done.needs_review, len(done.answers[0].evidence)) == ({"q": "passages disagree"}, 2)


def test_each_alternative_has_its_own_threshold(reader):
    question = "Does the patient have a pulse above 100 or a temperature above 38 °C?"
    assert ask(reader, question, "His pulse is 70. His temperature is 39.1 °C.").values == ["yes"]


def test_the_whole_statement_counts_beside_parts_with_thresholds(reader):
    question = 'text: "Is the patient obese?", parts: [{text: "The BMI is 30 or more."}], if_silent: no'
    assert [review(reader, question, note).decision for note in ("The patient is obese.", "BMI 34.")] == ["met", "met"]


def test_a_fact_beside_a_plan_still_decides(reader):
    question = 'text: "Does the patient have a defibrillator?", if_silent: no'
    assert review(reader, question, "Man with an implanted defibrillator referred for a knee scan.").decision == "met"


def test_an_unticked_box_is_never_a_yes(reader):
    assert ask(reader, "Does the patient have a pacemaker?", "Safety form\n☐ Pacemaker\n☒ Hearing aid").values != [
        "yes"
    ]


def test_the_example_record_meets_the_spine_checklist(reader, root):
    done = reader.review("spine-imaging", [root / "examples/back_pain.txt"])
    assert [answer.values[0] for answer in done.answers] == ["no", "no", "yes", "yes", "yes", "no"]
    assert (done.decision, done.audit.model) == ("met", f"{DEFAULT_VERIFIER} + {DEFAULT_JUDGE}")
    assert [" ".join(answer.evidence[0].text.split()) for answer in done.answers[1:]] == [
        "She has no contraindication to MRI.",
        *["She attended physical therapy from January 20 to March 12."] * 2,
        "She was examined again today.",
        "The pain is no better than in January.",
    ]
    assert "51 days" in done.answers[3].reasoning


def test_passages_that_disagree_are_both_shown_and_go_to_review(reader):
    document = "The patient has a pacemaker. Her knee is sore. The patient does not have a pacemaker."
    done = review(reader, 'text: "Does the patient have a pacemaker?"', document)
    assert (done.decision, done.needs_review) == ("needs_review", {"q": "passages disagree"})
    assert {piece.start for piece in done.answers[0].evidence[:2]} == {0, document.rindex("The")}


def test_a_clause_that_was_later_deleted_goes_to_review(reader):
    lease = "The tenant may keep one cat. The rent is due monthly.\n\nAmendment\nThe sentence on cats is deleted."
    answer = ask(reader, "May the tenant keep a cat?", lease)
    assert "conflict" in answer.flags or not answer.values
    assert "The sentence on cats is deleted." in [piece.text for piece in answer.evidence]


@pytest.mark.parametrize(
    ("document", "question"),
    [
        ("Eight weeks of therapy were prescribed.", "Has she had therapy for at least six weeks?"),
        ("She has back pain. She will start physiotherapy next week.", "Has she had physiotherapy?"),
        ("The patient came with her husband. He has cancer.", "Has the patient had cancer?"),
    ],
)
def test_what_is_only_planned_or_true_of_another_is_never_a_sure_yes(reader, document, question):
    answer = ask(reader, question, document)
    assert answer.values != ["yes"] or answer.flags == ["doubtful"]


def test_a_sentence_on_someone_else_is_no_sure_denial(reader):
    answer = ask(reader, "Does he take insulin?", "He has gout. His wife takes insulin.")
    assert answer.flags == ["doubtful"] or answer.reason == "unsure"
    assert answer.warnings == ["The evidence seems to be about someone else."]


@pytest.mark.parametrize(
    ("sentence", "question"),
    [
        ("His wife takes insulin.", "Does his wife take insulin?"),
        ("His wife reports that he snores.", "Does he snore?"),
    ],
)
def test_one_who_is_asked_about_or_who_reports_is_no_bystander(reader, sentence, question):
    answer = ask(reader, question, f"He has gout. {sentence}")
    assert (answer.values, answer.warnings) == (["yes"], [])


def test_a_sentence_that_shares_no_word_with_the_question_is_found_in_a_long_record(reader):
    needle = "She gets through twenty cigarettes a day."
    answer = ask(reader, "Is the woman a smoker?", f"{FILLER} {needle} {FILLER}")
    assert (answer.values, answer.evidence[0].text) == (["yes"], needle)
    assert answer.coverage < 0.1


def test_silence_decides_only_in_a_record_that_was_read_whole(reader):
    question = 'text: "Does the patient have a pacemaker?", if_silent: no'
    assert review(reader, question, "She has a sore knee.").decision == "not_met"
    partly = review(reader, question, FILLER)
    assert (partly.decision, partly.answers[0].flags) == ("needs_review", ["silence", "partly_read"])


def test_a_no_that_no_sentence_states_cannot_approve_a_record_that_was_partly_read(reader):
    done = reader.review("spine-imaging", f"She has lung cancer. An MRI of the knee was normal. {FILLER}")
    assert (done.answers[0].values, done.decision) == (["yes"], "needs_review")
    assert "mri_contraindicated" in done.needs_review


def test_thorough_reads_everything():
    done = review(Quoth(thorough=True), 'text: "Is there a pacemaker?", if_silent: no', FILLER[:6500])
    assert (done.decision, done.answers[0].coverage) == ("not_met", 1)


def test_only_the_look_back_period_counts():
    qa = Quoth(as_of="2025-06-30", min_confidence=0.6)
    question = 'text: "Has she had a fall?", look_back: 6 months, if_silent: no'
    note = "Visit date: {}\nShe had a fall on the stairs.\n\nVisit date: 2025-05-01\nShe has a cough."
    decisions = [review(qa, question, note.format(day)).decision for day in ("2025-03-01", "2024-03-01", "2025-08-01")]
    assert decisions == ["met", "not_met", "not_met"]
    assert review(qa, question, "She had a fall on the stairs.").answers[0].flags == ["undated"]


def test_silence_in_a_record_of_some_pages_is_absent_and_in_a_very_long_one_unsure(reader):
    some, many = (ask(reader, "Does the patient have a pacemaker?", text) for text in (FILLER[:9000], FILLER * 2))
    assert (some.reason, some.flags, many.reason) == ("absent", ["partly_read"], "unsure")
    assert some.coverage < 0.2


def test_a_verdict_below_the_least_confidence_is_flagged(reader):
    asked = "Does she have asthma?", "She has asthma."
    sure, doubted = ask(reader, *asked), ask(Quoth(min_confidence=1), *asked)
    assert (sure.flags, doubted.flags, doubted.confidence) == ([], ["doubtful"], sure.confidence)


def test_a_correction_that_names_the_evidence_goes_to_review(reader):
    note = "The swab was positive. Addendum: that swab was another patient's."
    answer = ask(reader, "Was the swab positive?", note)
    assert answer.values != ["yes"] or "conflict" in answer.flags


def test_another_t5_judges_alone_and_has_no_confidence():
    answer = ask(Quoth(judge="google/flan-t5-base"), "Does she have asthma?", "She has asthma.")
    assert (answer.values, answer.confidence) == (["yes"], None)


@pytest.mark.parametrize(
    ("earlier", "later", "question"),
    [
        ("Section 4. The tenant may keep a cat.", "Section 4 is deleted.", "May the tenant keep a cat?"),
        ("The deposit is $700.", "The deposit of $700 is replaced by $950.", "What is the deposit?"),
        ("He was put on digoxin.", "It made him sick, so it was stopped.", "Is he taking digoxin?"),
    ],
)
def test_what_takes_the_evidence_back_is_shown_whatever_it_calls_it(reader, earlier, later, question):
    answer = ask(reader, question, f"{earlier}\n{later}")
    assert later in [piece.text for piece in answer.evidence] or answer.values == ["$950"]
    assert "conflict" in answer.flags or answer.values in (["no"], ["$950"])


def test_a_choice_among_many_options(reader):
    months = "January February March April May June July August September October November December".split()
    answer = ask(reader, "When is the fair?", "Tickets cost £4. The fair is held every October.", choices=months)
    assert (answer.values, answer.evidence[0].text) == (["October"], "The fair is held every October.")


def test_a_judge_that_is_named_and_missing_is_an_error():
    Path("empty").mkdir()
    with pytest.raises(QuothError, match="judge: empty has no config"):
        ask(Quoth(judge="empty"), "Is it red?", "It is red.")


def test_the_torch_backend_gives_the_same_chances_as_int8():
    prompts = [f"She has a {pet}. Does she have a dog? yes or no" for pet in ("dog", "cat and no dog at all")]
    int8, fp32 = (
        T5(load_settings(judge="google/flan-t5-base", reader_backend=backend), "judge").choose(prompts, ["yes", "no"])
        for backend in ("ctranslate2", "torch")
    )
    assert [row[0] for row in int8] == pytest.approx([row[0] for row in fp32], abs=0.1)


def test_what_was_later_stopped_is_not_current(reader):
    notes = "2 June: digoxin started. 9 July: digoxin stopped after nausea. She feels well."
    answer = ask(reader, "Is the patient currently taking digoxin?", notes)
    assert answer.values != ["yes"]
    assert any("stopped" in piece.text for piece in answer.evidence)


def test_an_approval_that_was_later_withdrawn_goes_to_review(reader):
    answer = ask(reader, "Was the trip approved?", "The manager approved the trip. The manager withdrew the approval.")
    assert "conflict" in answer.flags or answer.values != ["yes"]
