from datetime import date

import pytest

from quoth.documents.dates import Period, dates, orders
from quoth.documents.sentences import sentences
from quoth.documents.timeline import Timeline, Window
from quoth.documents.windows import Passage

HALF_YEAR = Window.of(date(2025, 6, 30), Period.parse("6 months"))


def within(text, window=HALF_YEAR, order="auto"):
    """Whether the last sentence lies in the window."""
    units = [Passage(0, span) for span in sentences(text)]
    return Timeline(units, [text], orders([text], order)).is_within(len(units) - 1, window)


@pytest.mark.parametrize(
    "spelt",
    [
        *("2024-03-15", "2024/3/15", "03/15/2024", "15/03/2024", "15.03.24", "3-15-24", "15-Mar-2024", "15-MAR-24"),
        *("March 15, 2024", "Mar. 15th 2024", "15 March 2024", "15th of March, 2024", "the 15th day of March, 2024"),
    ],
)
def test_every_spelling_gives_the_same_day(spelt):
    assert [found[1:] for found in dates(f"Seen on {spelt}.", day_first=False)] == [(2024, 3, 15)]


@pytest.mark.parametrize("text", ["Power 4/5, pain 7/10.", "BP 128/78.", "May I go? She may.", "Raised to 2000 mg."])
def test_scores_and_verbs_are_not_dates(text):
    assert dates(text, day_first=False) == []


def test_months_are_counted_back_by_the_calendar():
    assert Period.parse("six months").before(date(2024, 8, 31)) == date(2024, 2, 29)
    assert Period.parse("9999 years").before(date(2024, 8, 31)) == date.min


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Visit date: 2025-03-01\nShe fell.", True),
        ("Visit date: 2023-03-01\nShe fell.", False),
        ("Visit date: 2025-07-01\nShe fell in March 2025.", False),
        ("Clinic note, 1 March 2025\nShe broke her wrist in 2015.", False),
        ("Clinic note, 1 March 2025\nShe broke her wrist three years ago.", False),
        ("Clinic note, 1 March 2025\nShe has been weak since 2015.", True),
        ("Date: 2025-03-01\nDate of birth: 1960-01-02\nShe fell.", True),
        ("Date: 2025-03-01\nNext visit: 2026-01-02\nShe fell.", True),
        ("2023-03-01 Pain.\n\n2025-03-01 Seen again. She fell.", True),
        ("She fell.", None),
        ("The fee is due by 1 September 2025.", None),
        ("Dated 5 January 2025\nThe fee is due by 1 September 2025.", True),
        ("She fell in 2024.", None),
        ("Date: 03/08/2025\nShe fell.", None),
        ("Date: 01/25/2025\nWell.\n\nDate: 03/08/2025\nShe fell.", True),
        ("Date: 25/01/2025\nWell.\n\nDate: 03/08/2025\nShe fell.", False),
    ],
)
def test_a_sentence_is_dated_by_itself_or_by_its_note(text, expected):
    assert within(text) is expected


def test_a_setting_settles_an_ambiguous_date():
    assert within("Date: 03/08/2025\nShe fell.", order="month_first") is True
    assert within("Date: 03/08/2025\nShe fell.", order="day_first") is False


def test_with_no_look_back_an_undated_sentence_counts():
    assert within("She fell.", Window.of(date(2025, 6, 30), None)) is True
