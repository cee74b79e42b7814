import pytest

from quoth.documents import Span
from quoth.tools.reader.enumerations import split
from quoth.tools.reader.siblings import siblings
from quoth.tools.reader.view import view


def whole(text):
    return Span(0, len(text))


@pytest.mark.parametrize(
    "value",
    [
        "Portland, Oregon",
        "Lyon, France",
        "Washington, D.C.",
        "$1,250,000",
        "March 3, 2021",
        "Monday, 4 May",
        "Martin King, Jr.",
        "Acme, Inc.",
        "Harper and Sons",
        "Trinidad and Tobago",
        "between 5 and 10 mg",
        "two and a half years",
        "18 or older",
        "12 Mill Road, Leeds",
        "Department of Health and Social Care",
        "the board (Ann, Bo and Cy)",
    ],
)
def test_one_value_is_not_split(value):
    assert [item.of(value) for item in split(value, whole(value))] == [value]


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("Idaho, Oregon and Utah", ["Idaho", "Oregon", "Utah"]),
        ("Portland, Oregon and Austin, Texas", ["Portland, Oregon", "Austin, Texas"]),
        ("$1,250,000 and $40,000", ["$1,250,000", "$40,000"]),
        ("salt and pepper, oil, or butter", ["salt and pepper", "oil", "butter"]),
        ("rest, at home; ice", ["rest, at home", "ice"]),
        ("(i) pay rent; (ii) sweep; and (iii) report damage", ["pay rent", "sweep", "report damage"]),
        ("Ann Lee\nSigned: Bo Day", ["Ann Lee", "Signed: Bo Day"]),
        ("aspirin\n- heparin", ["aspirin", "heparin"]),
    ],
)
def test_a_list_is_split(text, items):
    assert [item.of(text) for item in split(text, whole(text))] == items


@pytest.mark.parametrize(
    ("text", "value", "others"),
    [
        ("It was written by Ann Lee, Bo Day and producer Cy Fox in May.", "Bo Day", {"Ann Lee", "Cy Fox"}),
        ("The kit includes gauze, tape and scissors for cutting.", "gauze", {"tape", "scissors"}),
        ("Now:\n- aspirin 75 mg\n- heparin 5 U\n\nPast:\n- insulin", "aspirin", {"heparin"}),
        ("He must (a) pay rent, (b) sweep; and (c) lock up.", "pay rent", {"sweep", "lock up"}),
        ("Ann Lee wrote it, and Bo Day sang it.", "Ann Lee", set()),
    ],
)
def test_the_rest_of_a_list_is_found(text, value, others):
    span = Span(text.index(value), text.index(value) + len(value))
    assert {sibling.span.of(text) for sibling in siblings(text, span, whole(text))} == others


def test_bullets_are_shown_to_the_model_as_a_sentence():
    text = "# Drugs\n\n- aspirin\n- heparin\n\nDone."
    assert view(text, whole(text)) == "Drugs: aspirin; heparin. Done."


def test_a_row_names_its_columns_even_when_the_window_begins_below_the_header():
    text = "| Item | Size | Cost |\n|---|---|---|\n| Desk | 2 m | $90 |\n| Lamp | 1 m | $20 |"
    assert view(text, Span(text.index("| Lamp"), len(text))) == "Item: Lamp, Size: 1 m, Cost: $20."
