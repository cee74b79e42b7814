import random
from datetime import date, timedelta

import pytest

from quoth.config import Settings
from quoth.retrievers.selection import Selector
from quoth.tools.arithmetic.expressions import of_parts, of_sets
from quoth.tools.arithmetic.operands import Operands
from quoth.tools.arithmetic.plans import plans
from quoth.tools.arithmetic.terms import Term
from quoth.tools.questions import infer_type

WEIGHTS = """| Date | Weight (kg) | Pulse |
|---|---|---|
| 2024-09-02 | 81.5 | 70 |
| 2024-01-15 | 88 | 96 |
| 2024-05-20 | 90.5 | 64 |
"""
ORDER = (
    "The shop sold 340 chairs and 125 tables. It opened on 3 March 2021, and the workshop burned down on 18 March 2021."
)


def worked(question, text):
    """By the first plan, with each operand given in the text's order."""
    index, plan = Selector(Settings()).index([text]), plans(question)[0]
    record = Operands(index, range(len(index.units)))
    terms = [Term(one, {}) for one in (record.dates if plan.is_of_dates else record.figures)]
    if len(plan.parts) == 1:
        return max(of_sets(plan, terms, lambda term: 1, record), key=lambda one: len(one.terms)).outcome.value
    found = of_parts(plan, [[term] for term in terms], lambda term: 0, record)
    return next((one.outcome.value for one in found), None)


def test_each_result_equals_the_arithmetic():
    draw = random.Random(0)
    for _ in range(40):
        a, b = (cents / 100 for cents in draw.sample(range(1, 10**6), 2))
        text = f"Rent is ${a:,.2f}. Heating is ${b:,.2f}."
        assert worked("How much more is rent than heating?", text) == round(abs(a - b), 2)
        assert worked("What do the bills come to in total?", text) == round(a + b, 2)
        assert worked("Which is lower, rent or heating?", text) == ("rent" if a < b else "heating")
        start, days = date(1990, 1, 1) + timedelta(draw.randrange(9000)), draw.randrange(1, 3000)
        text = f"He came on {start:%d %B %Y}. He left on {start + timedelta(days)}."
        assert worked("How many days passed between arrival and departure?", text) == days
        assert worked("Which came later, arrival or departure?", text) == "departure"


@pytest.mark.parametrize(
    ("question", "text", "expected"),
    [
        ("How much heavier is the crate than the box?", "The crate is 2 kg. The box is 500 g.", 1.5),
        ("How much more is the fee than the tax?", "The fee is $20. The tax is €5.", None),
        ("How many years passed between A and B?", "A was on 2 March 2004. B was on 1 March 2024.", 19),
        ("How many months passed between A and B?", "A was on 1 June 2024. B was on 31 May 2025.", 12),
        ("How many days passed between A and B?", "A was in March 2024. B was on 9 May 2024.", None),
        ("Which came first, A or B?", "A was in 2024. B was on 9 May 2024.", None),
        ("What is the latest weight?", "It was 70 kg on 2024-05-01 and 72 kg on 2023-01-09.", 70),
        ("What is the latest weight?", "On 2023-01-09 it was 72 kg, and on 2024-05-01 70 kg.", 70),
        ("What is the second highest dose?", "Doses of 5 mg, 0.02 g and 10 mg.", 10),
    ],
)
def test_units_and_calendars_are_heeded(question, text, expected):
    assert worked(question, text) == expected


@pytest.mark.parametrize(
    ("question", "kind"),
    [
        ("Which came first, the scan or the biopsy?", "free"),
        ("Were more sold in May or in June?", "free"),
        ("Is there lower back or hip pain?", "verdict"),
        ("Has she tried two or more drugs?", "verdict"),
        ("Who was the first to sign or witness it?", "spans"),
    ],
)
def test_only_a_choice_between_two_is_an_order(question, kind):
    assert infer_type(question) == kind


@pytest.mark.parametrize(
    ("question", "text", "value", "operands"),
    [
        ("How many more chairs than tables were sold?", ORDER, "215", {"340", "125"}),
        ("How many chairs and tables were sold in total?", ORDER, "465", {"340", "125"}),
        (
            "How many days after the shop opened did the workshop burn down?",
            ORDER,
            "15",
            {"3 March 2021", "18 March 2021"},
        ),
        ("How many chairs were sold?", ORDER, "340", {"340"}),
        ("What was the highest weight?", WEIGHTS, "90.5", {"90.5"}),
        ("What is the most recent pulse?", WEIGHTS, "70", {"70"}),
    ],
)
def test_the_reader_finds_the_operands_and_they_are_the_evidence(reader, question, text, value, operands):
    answer = reader.invoke({"question": question, "document": text})
    assert (answer.values, {one.text for one in answer.evidence if one.origin == "quoted"}) == ([value], operands)


def test_a_missing_operand_gives_no_sure_number(reader):
    answer = reader.invoke({"question": "How many more chairs than lamps were sold?", "document": ORDER})
    assert not answer.values or "doubtful" in answer.flags


def test_a_typed_result_has_data_in_its_unit_and_spans_are_never_computed(reader):
    asked = {
        "question": "How much heavier is the crate than the box?",
        "document": "The crate is 2 kg. The box is 500 g.",
    }
    number, spans = reader.batch([asked | {"type": "number", "unit": "g"}, asked | {"type": "spans"}])
    assert number.data == [{"value": 1500, "unit": "g"}]
    assert all(value in asked["document"] for value in spans.values)


def test_the_command_shows_the_working(run, write):
    result = run("ask", "How many more chairs than tables were sold?", write("shop.txt", ORDER))
    assert "340 − 125 = 215" in result.out
