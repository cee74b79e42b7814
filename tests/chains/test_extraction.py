"""Typed answers and extraction, with the real embedded models."""

import asyncio
import csv
import json
from datetime import date, timedelta
from pathlib import Path

import pytest
from pydantic import BaseModel, Field

from quoth import InputError, Quoth
from quoth.documents.windows import entire
from quoth.tools.reader import Query
from quoth.tools.reader.labels import from_label

FORM = """Visit date: 2024-06-11
Patient name: Ann Lee
DOB: 2004-03-02
Phone: 555-0100
Physician Name: Dr Bo Day
Phone: 555-0199

Test | Result | Unit | Reference range
CRP | 2.5 | mg/dL | <0.5
Sodium | 131 | mmol/L | 135-145
"""
SCHEMA = """questions:
  - {id: born, text: "What is the patient's date of birth?", type: date}
  - {id: crp, text: "What is the CRP?", type: number, unit: mg/L}
  - {id: salt, text: "What is the sodium?", type: number, unit: mg/L}
decision: {all: [{crp: {gt: 20}}, {born: {lt: 2010-01-01}}]}
"""


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("Who is the prescriber?", "Dr Bo Day"),
        ("What is the patient's name?", "Ann Lee"),
        ("What is the patient's phone number?", "555-0100"),
        ("What is the prescriber's telephone number?", "555-0199"),
        ("What is the sodium?", "131"),
    ],
)
def test_a_field_is_found_by_its_meaning_and_its_owner(reader, question, value):
    answer = reader.invoke({"question": question, "document": FORM, "type": "text"})
    assert (answer.type, answer.data, answer.flags) == ("text", [value], [])


@pytest.mark.parametrize(
    ("question", "text", "kind", "flag"),
    [
        ("What is the phone number?", FORM, "text", "conflict"),
        ("What is the due date?", "Due date: 30 days from 15 Jan 2024", "date", "doubtful"),
        ("What is the rent?", "Rent: $400 per week", "number", "doubtful"),
        ("What is the balance?", "Balance: 45.00 CR", "number", "doubtful"),
        ("What is the height?", "Height: 5'6\"", "number", "doubtful"),
        ("What is the start date?", "Start date: 03/04/2024", "date", "doubtful"),
    ],
)
def test_a_value_that_could_be_either_needs_a_person(reader, question, text, kind, flag):
    assert reader.invoke({"question": question, "document": text, "type": kind}).flags == [flag]


def test_the_patients_birth_is_not_the_subscribers(reader):
    text = "Date: 2024-06-14\nName: Ann Lee    DOB: 1958-07-04\nSubscriber: Bo Lee\nDate of birth: 1955-11-23"
    born, old = reader.batch(
        [
            {"question": one, "document": text}
            for one in ("What is the patient's date of birth?", "Is the patient over 67 years of age?")
        ]
    )
    assert (born.values, old.values, old.warnings) == (["1958-07-04"], ["no"], [])


def test_a_column_is_listed_without_its_header(reader):
    text = "Item | Qty | Unit price | Amount\nWidget | 3 | $10.00 | $30.00\nGasket | 2 | $15.00 | $30.00"
    assert reader.invoke({"question": "Which items were bought?", "document": text}).values == ["Widget", "Gasket"]


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("What is the patient's phone number?", "Patient: Ann Lee\nEmergency contact: Bo Day\nPhone: 555-0100"),
        ("Who is the doctor?", "Clinic: Riverside"),
    ],
)
def test_a_field_of_someone_else_is_not_looked_up(question, text):
    assert from_label(Query(question, [text]), entire([text])) is None


def test_an_age_is_counted_to_the_as_of_day_or_the_records_own_and_never_to_today(reader):
    asked = {"question": "Is the patient under 18 years of age?", "document": FORM}
    assert (reader.invoke(asked).values, reader.invoke(asked | {"document": "DOB: 2004-03-02"}).reason) == (
        ["no"],
        "unsure",
    )
    for day, verdict in (("2022-03-01", "yes"), ("2022-03-02", "no")):
        assert Quoth(as_of=day).invoke(asked | {"document": "DOB: 2004-03-02"}).values == [verdict]


def test_a_chat_models_words_are_read_in_code_too(scripted):
    qa = Quoth(llm=scripted('Answer: ["six weeks"]'), strategy="zero_shot")
    answer = qa.invoke({"question": "How long?", "document": "It took six weeks.", "type": "duration"})
    assert answer.data == [{"value": 6, "unit": "weeks"}]


class Drug(BaseModel):
    drug: str
    dose: float | None = Field(description="What is the dose of {}?", json_schema_extra={"unit": "mg"})


class Plan(BaseModel):
    length: timedelta = Field(description="How long is the course?")
    review: date = Field(description="What is the date of the operation?")
    drugs: list[Drug] = Field(description="Which drugs does she take?")


def test_a_model_is_filled_in_with_repeated_records_and_what_it_lacks_is_named(reader):
    text = "She takes aspirin and metformin. The dose of aspirin is 75 mg. The dose of metformin is 1 g."
    text += "\nThe course is two weeks."
    result = asyncio.run(reader.aextract(Plan, [text]))
    assert (result.data.length, result.data.review) == (timedelta(14), None)
    assert result.data.drugs == [Drug(drug="aspirin", dose=75), Drug(drug="metformin", dose=1000)]
    assert ("review" in result.needs_review, result.answers["drugs.1.dose"].evidence[0].text) == (True, "1 g")


def test_a_model_with_a_type_that_cannot_be_extracted_names_the_field(reader):
    class Odd(BaseModel):
        extras: dict[str, int]

    with pytest.raises(InputError, match=r"Odd\.extras: its type cannot be extracted"):
        reader.extract(Odd, ["Text."])


def test_the_command_writes_a_row_for_each_record_and_a_rule_compares_in_code(run, write, reader):
    schema, form = write("schema.yaml", SCHEMA), write("form.txt", FORM)
    result = run("extract", schema, form, "gone.txt", "--each", "--json", "--csv", "out.csv")
    first = json.loads(result.out.splitlines()[0])
    assert (result.status, list(first["needs_review"])) == (2, ["salt"])
    assert first["data"] == {"born": "2004-03-02", "crp": {"value": 25, "unit": "mg/L"}, "salt": None}
    header, row, refused = csv.reader(Path("out.csv").read_text("utf-8-sig").splitlines())
    assert (header, row[1:4]) == (["record", "born", "crp", "salt", "needs_review"], ["2004-03-02", "25", ""])
    assert (row[4][:5], refused[4][:8]) == ("salt:", "not read")
    assert reader.review(schema, Path(form)).decision == "met"


def test_an_unknown_unit_exits_2_and_names_the_field(run, write):
    result = run("extract", write("schema.yaml", SCHEMA.replace("mg/L", "wibbles")), write("form.txt", FORM))
    assert (result.status, "crp: 'wibbles' is not a known unit" in result.err) == (2, True)
