import operator
import random
from datetime import date, timedelta

import pytest

from quoth.checklists.files import parse_checklist
from quoth.checklists.rules import open_parts
from quoth.documents import Span
from quoth.errors import InputError
from quoth.tools.quantities.figures import figures
from quoth.tools.quantities.thresholds import Threshold
from quoth.tools.quantities.values import Conventions, value_at

QUESTIONS = """questions:
  - {id: crp, text: 'CRP?', type: number, unit: mg/L}
  - {id: born, text: 'Born?', type: date}
  - {id: term, text: 'Term?', type: duration}
  - {id: drugs, text: 'Drugs?', type: spans}
  - {id: name, text: 'Name?', type: text}
"""
TESTS = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}
WORDS = {
    "gt": ["above {}", "more than {}", "over {}", "> {}"],
    "gte": ["at least {}", "not less than {}", "{} or higher", "≥ {}"],
    "lt": ["below {}", "under {}", "less than {}"],
    "lte": ["at most {}", "no more than {}", "{} or lower"],
}


def rule(text):
    return parse_checklist(f"{QUESTIONS}decision: {text}", "file", "name").decision


def data(kind, words, unit=None, record=""):
    found = value_at(kind, words, Span(0, len(words)), Conventions.of([words, record]), unit)
    return found and found.data


def test_a_rule_and_a_plain_question_equal_the_arithmetic_at_the_boundary_too():
    draw = random.Random(0)
    for _ in range(300):
        name, limit = draw.choice([*TESTS]), draw.randrange(2, 5000)
        value, (unit, size) = (
            limit + draw.choice([-1, 0, 0, 1, 300]),
            draw.choice([("mg/L", 1), ("mg/dL", 10), ("g/L", 1000)]),
        )
        words, expected = f"{value / size:g} {unit}", TESTS[name](value, limit)
        assert rule(f"{{crp: {{{name}: {limit}}}}}").holds({"crp": data("number", words, "mg/L")}) is expected
        [threshold] = Threshold.of(f"The CRP is {draw.choice(WORDS[name]).format(f'{limit} mg/L')}.")
        assert threshold.is_met(next(figures(words))) is expected
        day = date(2000, 1, 1) + timedelta(limit)
        born = {"born": data("date", f"{day + timedelta(value - limit):%d %B %Y}")}
        assert rule(f"{{born: {{{name}: {day}}}}}").holds(born) is expected


@pytest.mark.parametrize(
    ("text", "known", "expected"),
    [
        ("{crp: {lt: 5}}", {"crp": data("number", "<5 mg/L")}, True),
        ("{crp: {gt: 2}}", {"crp": data("number", "<5 mg/L")}, None),
        ("{crp: {gte: 1, lte: 2 mg/dL}}", {"crp": data("number", "20 mg/L")}, True),
        ("{crp: {gt: 1}}", {}, None),
        ("{term: {gte: 6 weeks}}", {"term": data("duration", "forty-two days")}, True),
        ("{term: {gt: 2 years}}", {"term": data("duration", "24 months")}, False),
        ("{term: {gte: 1 month}}", {"term": data("duration", "30 days")}, None),
        ("{drugs: {count: {gte: 2}}}", {"drugs": ["iron", "zinc"]}, True),
        ("{drugs: {count: {gte: 1}}}", {"drugs": ["None"]}, False),
        ("{drugs: {count: 1}}", {"drugs": ["iron", "zinc"]}, False),
    ],
)
def test_what_cannot_be_worked_out_is_unknown(text, known, expected):
    assert rule(text).holds(known) is expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{crp: {gt: 5 kg}}", "crp: kg cannot be compared with mg/L"),
        ("{crp: {gt: high}}", "crp is compared with a number"),
        ("{crp: {above: 5}}", "unknown comparison"),
        ("{born: {lt: 03/04/2024}}", "born is compared with a date"),
        ("{term: {gt: 6}}", "term is compared with a number of days"),
        ("{name: {gt: 5}}", "name cannot be compared"),
        ("{crp: {count: 2}}", "crp has one value"),
    ],
)
def test_a_comparison_that_could_never_be_made_names_its_field(text, message):
    with pytest.raises(InputError, match=message):
        rule(text)


@pytest.mark.parametrize(
    ("kind", "words", "record", "expected"),
    [
        ("number", "$1,250.50", "", {"value": 1250.5, "unit": "USD"}),
        ("number", "1.250,50 €", "", {"value": 1250.5, "unit": "EUR"}),
        ("number", "1.250 kg", "It rose by 2,5 and 3,75.", {"value": 1250, "unit": "kg"}),
        ("number", "two hundred and five", "", {"value": 205, "unit": None}),
        ("number", "150 µg/g", "", {"value": 150, "unit": "µg/g"}),
        ("number", "88 beats per minute", "", {"value": 88, "unit": "beats per minute"}),
        ("number", "£500²", "", {"value": 500, "unit": "GBP"}),
        ("number", "5 to 10%", "", {"value": 5, "unit": "%", "min": 5, "max": 10}),
        ("duration", "three (3) years", "", {"value": 3, "unit": "years"}),
        ("duration", "1 year and 6 months", "", {"value": 18, "unit": "months"}),
        ("duration", "one year and six months", "", {"value": 18, "unit": "months"}),
        ("number", "1.12E+01", "", {"value": 11.2, "unit": None}),
        ("number", "２．５ mg", "", {"value": 2.5, "unit": "mg"}),
        ("number", "#DIV/0!", "", None),
        ("number", "3 kg 200 g", "", {"value": 3200, "unit": "g"}),
        ("number", "1 m 75 cm", "", {"value": 175, "unit": "cm"}),
        ("number", "5 ft 10 in", "", {"value": 70, "unit": "in"}),
        ("number", "100.4 F", "", {"value": 100.4, "unit": "°F"}),
        ("number", "1.234,50 EUR", "Balance: $75.00", {"value": 1234.5, "unit": "EUR"}),
        ("number", "7 lb 8 oz", "", {"value": 120, "unit": "oz"}),
        ("number", "1 1/2 %", "", {"value": 1.5, "unit": "%"}),
        ("number", "3/4 mg", "", {"value": 0.75, "unit": "mg"}),
        ("number", "CA$1,296.00", "", {"value": 1296, "unit": "CAD"}),
        ("number", "<0.01", "", {"value": 0.01, "unit": None, "min": None, "max": 0.01, "is_open": True}),
        ("duration", "5 mg", "", None),
        ("date", "the 20th day of May, 2014", "", "2014-05-20"),
        ("date", "03/04/2024", "Seen 25/03/2024.", "2024-04-03"),
        ("date", "May 2014", "", None),
    ],
)
def test_a_value_is_read_as_people_write_it(kind, words, record, expected):
    assert data(kind, words, record=record) == expected


@pytest.mark.parametrize(
    ("words", "bound", "expected"),
    [
        *((words, "above 1200 EUR", True) for words in ("1.234,50 EUR", "€2.500,00", "1 234,50 EUR", "€ 1 250")),
        *((words, "above 1200", True) for words in ("1.234.567", "CHF 1'234.50", "₹1,23,456", "1\u202f234")),
        ("2 500 mg tablets", "above 1200", False),
        ("5 lb 12 oz", "below 2500 g", False),
        ("7 lb 8 oz", "above 7 lb", True),
        ("5 ft 10 in", "above 170 cm", True),
        ("1 year and 6 months", "longer than 12 months", True),
        ("17 months", "at least 1 year and 6 months", False),
        ("18 months", "at least 1 year and 6 months", True),
        ("2 hours 30 minutes", "more than 2 hours", True),
        ("2 weeks, 3 days a week", "more than 2 weeks", False),
        ("1½ years", "more than 17 months", True),
    ],
)
def test_a_threshold_is_tested_on_the_whole_figure(words, bound, expected):
    [threshold] = Threshold.of(f"It is {bound}.")
    assert threshold.is_met(next(figures(words))) is expected


@pytest.mark.parametrize(
    ("words", "has_comma", "is_doubted"),
    [("ten business days", None, True), ("€2.500", None, True), ("€2.500", True, False), ("$75.00 CR", None, True)],
)
def test_a_figure_that_may_mean_something_else_is_doubted(words, has_comma, is_doubted):
    assert bool(next(figures(words, has_comma)).doubt) is is_doubted


def test_a_comparison_that_leaves_the_decision_open_is_named():
    either = rule("{any: [{crp: {gt: 2}}, {term: {gt: 2 years}}]}")
    assert [one.id for one in open_parts(either, {"crp": data("number", "<5 mg/L")})] == ["crp", "term"]
    assert not [*open_parts(either, {"crp": data("number", "<5 mg/L"), "term": data("duration", "3 years")})]
