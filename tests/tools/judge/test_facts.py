"""Periods, counts and series of readings, with the real default models."""

from datetime import date

import pytest

from quoth import Quoth
from quoth.tools.judge.recency import Recency

READINGS = """Visit date: 2024-09-30

| Date | CRP (mg/L) |
|---|---|
| 2024-09-02 | 8 |
| 2024-01-15 | 31 |
| 2024-05-20 | 14 |
"""


def ask(qa, question, document):
    return qa.invoke({"question": question, "document": document})


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Is the latest CRP above 10 mg/L?", "no"),
        ("Has the CRP ever been above 3 mg/dL?", "yes"),
        ("Was the lowest CRP below 5 mg/L?", "no"),
    ],
)
def test_the_reading_that_is_asked_for_is_compared(reader, question, expected):
    answer = ask(reader, question, READINGS)
    assert (answer.values, "conflict" in answer.flags) == ([expected], False)


def test_readings_on_both_sides_are_a_conflict_unless_one_is_asked_for(reader):
    answer = ask(reader, "Is the CRP above 10 mg/L?", READINGS)
    assert (answer.values, "conflict" in answer.flags) == (["no"], True)


@pytest.mark.parametrize(("done", "expected"), [("2023-06-11", "yes"), ("2023-06-10", "no")])
def test_a_period_is_counted_back_from_the_records_date_to_the_day(reader, done, expected):
    note = f"Visit date: 2024-06-11\nShe had an eye exam on {done}."
    answer = ask(reader, "Has she had an eye exam within the last 12 months?", note)
    assert (answer.values, "2023-06-11 to 2024-06-11" in answer.reasoning) == ([expected], True)


def test_a_period_is_never_counted_from_today(reader):
    asked = "Has she had an eye exam within the last 12 months?", f"She had an eye exam on {date.today()}."
    answer = ask(reader, *asked)
    assert (answer.reason, "as_of" in answer.warnings[-1]) == ("unsure", True)
    assert ask(Quoth(as_of=date.today()), *asked).values == ["yes"]


@pytest.mark.parametrize(
    ("words", "first", "last"),
    [
        ("before 2 May 2024", date.min, date(2024, 5, 1)),
        ("on or before 2 May 2024", date.min, date(2024, 5, 2)),
        ("after May 2024", date(2024, 6, 1), date.max),
        ("since 2024-05-02", date(2024, 5, 2), date.max),
    ],
)
def test_a_day_in_the_question_is_a_threshold(words, first, last):
    found = Recency.of(f"It was signed {words}.")
    assert (found.topic, found.days) == ("It was signed.", (first, last))


@pytest.mark.parametrize(("least", "expected"), [("two", "yes"), ("five", "no")])
def test_items_are_counted_in_code(reader, least, expected):
    answer = ask(reader, f"Has she tried {least} or more drugs?", "She has tried naproxen, ibuprofen and celecoxib.")
    assert (answer.values, "3 counted" in answer.reasoning) == ([expected], True)


def test_a_forms_instructions_are_no_statement_about_the_case(reader):
    form = "If the request is urgent, call 555-0100.\nName: Ann Lee\nDrug: naproxen\nDose: 250 mg"
    assert ask(reader, "Is the request urgent?", form).values == []
    assert ask(reader, "Should one call if the request is urgent?", form).values == ["yes"]


def test_on_a_form_with_a_guardian_the_child_is_the_patient(reader):
    form = "Date: 2024-06-11\n\nGUARDIAN\nName: Bo Lee\nDOB: 1980-01-20\n\nCHILD\nName: Ann Lee\nDOB: 2015-03-20"
    assert ask(reader, "Is the patient under 18 years of age?", form).reasoning.startswith("born 2015-03-20; 9 years")
    assert ask(reader, "What is the patient's date of birth?", form).values == ["2015-03-20"]


@pytest.mark.parametrize(("bound", "expected"), [("150 or higher", "no"), ("150 or lower", "yes")])
def test_the_or_of_a_threshold_offers_no_alternative(reader, bound, expected):
    answer = ask(reader, f"Is the sodium {bound}?", "Sodium was 139, and the platelet count was 310.")
    assert (answer.values, answer.warnings) == ([expected], [])


@pytest.mark.parametrize(("question", "is_marked"), [("What is the dose?", True), ("What is the first dose?", False)])
def test_one_step_of_a_schedule_is_marked_unless_it_is_asked_for(reader, question, is_marked):
    note = "The dose is 20 mg for a week, then 10 mg."
    answer = reader.invoke({"question": question, "document": note, "type": "number"})
    assert (answer.data[0]["value"], bool(answer.flags)) == (20, is_marked)


@pytest.mark.parametrize(
    "listed",
    [
        "Drugs tried:\n[x] Naproxen\n[ ] Ibuprofen\n[ ] Celecoxib\n[ ] Meloxicam",
        "Drugs tried: [x] Naproxen [ ] Ibuprofen [ ] Celecoxib",
        "Drugs tried\nNaproxen: Yes\nIbuprofen: No\nCelecoxib: No",
    ],
)
def test_what_is_not_ticked_is_not_counted(reader, listed):
    assert ask(reader, "Has she tried two or more drugs?", listed).values != ["yes"]


def test_one_reading_does_not_vouch_for_all(reader):
    note = "She weighed 71 kg today. In March she was 83 kg, and in May 76 kg."
    answer = ask(reader, "Were all her weights under 80 kg?", note)
    assert answer.values == ["no"] or answer.flags


LABS = "Phone: 555-0142\nRoom: 12\nPulse: 88\nSodium: 140 mmol/L\nFerritin: 0.3 mg/L\nWeight: 81 kg"


def test_a_labelled_figure_spares_the_others_and_micrograms_are_converted(reader):
    answer = ask(reader, "Is the ferritin above 200 µg/L?", LABS)
    assert (answer.values, answer.evidence[0].text) == (["yes"], "Ferritin: 0.3 mg/L")
    assert answer.usage.calls <= 4


def test_a_figure_that_could_overturn_the_labelled_one_is_still_weighed(reader):
    answer = ask(reader, "Is the hemoglobin above 10 g/dL?", f"Hemoglobin: 12 g/dL\n{LABS}\nHgb: 8 g/dL")
    assert "doubtful" in answer.flags
    assert "also gives 8 g/dL" in " ".join(answer.warnings)
