"""What a form asserts, and what the judge is asked."""

import pytest

from quoth.checklists.brief import Brief
from quoth.documents import Span
from quoth.tools.judge.premises import spelt_out
from quoth.tools.judge.statements import rewordings, statements
from quoth.tools.reader.view import prose


def asserted(line, above=""):
    return spelt_out(prose(above + line, Span(len(above), len(above + line)))).removesuffix(".")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("☐ Pacemaker", ""),
        ("[ ] Yes [ ] No Pacemaker", ""),
        ("[x] Therapy  [ ] Injection  [X] Rest", "Therapy, Rest"),
        ("Pacemaker? ☐ Yes ☒ No", "Pacemaker? No"),
        ("Pacemaker: Yes [ ] No [x]", "Pacemaker: No"),
        ("[x] Yes [ ] No Pacemaker", "Pacemaker: Yes"),
        ("( ) Yes (x) No  Metal in the eye", "Metal in the eye: No"),
        ("| Pacemaker | ☐ Yes | ☒ No |", "Pacemaker: No"),
        ("Pacemaker, Yes: ☐, No: ☒.", "Pacemaker: No"),
        ("Pacemaker ___ _X_", ""),
        ("[x] No treatment yet", "No treatment yet"),
        ("Pacemaker? ○ Yes ● No", "Pacemaker? No"),
        ("○ Cisplatin every 21 days", "Cisplatin every 21 days"),
        ("Cancer (Y/N) ....... N", "Cancer: No"),
        ("(-) weakness, (+) pain", "no weakness, pain"),
        ("An ordinary sentence (with brackets).", "An ordinary sentence (with brackets)."),
    ],
)
def test_only_ticked_options_are_asserted(line, expected):
    assert asserted(line) == expected.removesuffix(".")


@pytest.mark.parametrize("line", ["| Pacemaker | ☐ | ☒ |", "Pacemaker   ___  _X_", "[ ] [x] Pacemaker"])
def test_boxes_side_by_side_take_their_labels_from_the_heading(line):
    assert asserted(line, "Item | Yes | No\nClip | ☐ | ☒\n") == "Pacemaker: No"
    assert asserted(line, "Item  No  Yes\n") == "Pacemaker: Yes"


def test_a_question_is_reworded_at_every_possible_end_of_its_subject():
    assert rewordings("Does she have any children?") == ["She has children."]
    assert "The tram line is open." in rewordings("Is the tram line open?")
    assert rewordings("The tenant may keep pets.") == ["The tenant may keep pets."]


@pytest.mark.parametrize(
    ("whole", "parts"),
    [
        ("He has gout, asthma or diabetes.", ["He has gout.", "He has asthma.", "He has diabetes."]),
        ("He has a warning sign: fever or rash.", ["He has fever.", "He has rash."]),
        (
            "He had a fall or a fit in the last year.",
            ["He had a fall in the last year.", "He had a fit in the last year."],
        ),
        ("He has had conservative care.", ["He has had physiotherapy.", "He has had rest."]),
        ("He has had six weeks or more.", []),
        ("He has no gout or asthma.", []),
    ],
)
def test_a_list_with_or_and_a_definitions_examples_become_parts(whole, parts):
    brief = Brief(definitions={"conservative care": "Care without surgery, such as physiotherapy or rest."})
    assert [part.text for part in statements(whole, brief)] == [whole, *parts]


def test_a_subject_does_not_end_on_a_leading_word_or_inside_a_threshold():
    assert rewordings("Is the tenant under 18 years of age?") == ["The tenant is under 18 years of age."]
    assert rewordings("Does the owner of the flat have a key?")[-1] == "The owner of the flat has a key."
