"""What a form's labels and an agreement's opening answer."""

import pytest

from quoth.documents import Span
from quoth.documents.structure import structure
from quoth.documents.windows import Passage, entire
from quoth.tools.findings import Finding
from quoth.tools.reader import Query
from quoth.tools.reader.labels import by_meaning

FORM = """TENANT
Name: Ann Lee
Phone:
Email: ann@example.org

GUARANTOR
Name: Bo Day
Phone: 555-0199
Start of guarantee: DD/MM/YYYY
Signed on: 2024-05-20
"""


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What is the guarantor's phone number?", ["555-0199"]),
        ("What is Mr Day's telephone number?", ["555-0199"]),
        ("What is the tenant's email?", ["ann@example.org"]),
        ("What is the tenant's phone number?", []),
        ("When does the guarantee start?", []),
    ],
)
def test_a_field_is_that_of_the_person_asked_about_and_a_blank_one_is_not_found(reader, question, expected):
    assert reader.invoke({"question": question, "document": FORM}).values == expected


@pytest.mark.parametrize("blank", ["", "______", "MM/DD/YYYY", "__/__/____", "[enter date]", "____ months"])
def test_a_line_to_write_on_is_no_value(blank):
    assert [field.values for field in structure(f"Due: {blank}").fields] == [()]


@pytest.mark.parametrize(
    ("opening", "names", "are_listed"),
    [
        ("This agreement is between Acme Inc. and Birch Ltd. It binds both.", ["Acme Inc.", "Birch Ltd."], True),
        (
            "This Lease Agreement is made by and between Ash & Elm, LLC, a company with offices in Dayton and Akron "
            '(the\n"Landlord"), and Ann B. Lee, an individual ("Tenant"). Rent is due monthly.',
            ["Ash & Elm, LLC", "Ann B. Lee"],
            True,
        ),
        (
            "Birch Holdings Ltd.\n4 Mill Lane\n\nDear Sirs,\nYou have asked about Acme, Inc. (the “Company”).",
            ["Birch Holdings Ltd.", "Acme, Inc."],
            False,
        ),
        ("The road between Leeds and York is closed.", [], False),
    ],
)
def test_the_parties_are_the_names_in_the_opening(opening, names, are_listed):
    found = structure(opening).parties
    assert ([name.of(opening) for name in found.names], found.are_listed) == (names, are_listed)


def test_a_defined_term_gives_its_value_with_no_model(reader):
    text = 'Signed on 2 May 2024, and in force from 1 June 2024 (the "Effective Date"). "Term" means three (3) years.'
    asked = [("When does the agreement take effect?", "date"), ("What is the term?", "duration")]
    answers = reader.batch([{"question": question, "document": text, "type": kind} for question, kind in asked])
    assert [(one.data, one.usage.calls) for one in answers] == [
        (["2024-06-01"], 0),
        ([{"value": 3, "unit": "years"}], 0),
    ]


ORDER = """Equipment Request Form
Item name: Walking frame
Tax number: 7781234
Colour wanted: (please choose from grey, blue or red) green

Tried before
Item: Cane | Weeks: 4
Item: Crutch | Weeks: 2
Item: Brace | Weeks: 6
Item: Splint | Weeks: 1
"""


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Which item is requested?", ["Walking frame"]),
        ("What colour is wanted?", ["green"]),
        ("What is the billing code?", []),
    ],
)
def test_neither_a_hint_nor_a_lists_entry_nor_another_labels_value_is_the_answer(reader, question, expected):
    assert reader.invoke({"question": question, "document": ORDER}).values == expected


def test_the_label_of_a_blank_field_is_no_sure_answer():
    query = Query("Which kind of contact is wanted?", [FORM])
    label = Passage(0, Span(FORM.index("Phone"), FORM.index("Phone") + 5))
    read = Finding(("Phone",), quoted=(label,), confidence=0.9)
    assert "doubtful" in by_meaning(query, entire([FORM]), read, lambda: None).flags
