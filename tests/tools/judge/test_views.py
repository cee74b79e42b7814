"""What the judge is shown of a sentence, and what it is asked."""

import pytest

from quoth.checklists.brief import Brief
from quoth.tools.judge.cues import factual
from quoth.tools.judge.denials import spelt_out
from quoth.tools.judge.forms import asserted, columns
from quoth.tools.judge.scores import with_change
from quoth.tools.judge.statements import rewordings, statements

CANCER = "The patient has had cancer."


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
        ("Item: Pacemaker, Yes: ☐, No: ☒.", "Item: Pacemaker: No"),
        ("Pacemaker ___ _X_", ""),
        ("[x] No treatment yet", "No treatment yet"),
        ("Pacemaker? ○ Yes ● No", "Pacemaker? No"),
        ("○ Cisplatin every 21 days", "○ Cisplatin every 21 days"),
        ("Cancer (Y/N) ....... N", "Cancer: No"),
        ("(-) weakness, (+) pain", "no weakness, pain"),
        ("An ordinary sentence (with brackets).", "An ordinary sentence (with brackets)."),
    ],
)
def test_only_ticked_options_are_asserted(line, expected):
    assert asserted(line) == expected


@pytest.mark.parametrize("line", ["| Pacemaker | ☐ | ☒ |", "Pacemaker   ___  _X_", "[ ] [x] Pacemaker"])
def test_boxes_side_by_side_take_their_labels_from_the_heading(line):
    assert asserted(line, columns("Item | YES | NO\nClip | ☐ | ☒\n")) == "Pacemaker: No"
    assert asserted(line, columns("Item  No  Yes\n")) == "Pacemaker: Yes"


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("She denies fever, weakness or falls.", "She has no fever, no weakness, no falls."),
        ("No fever, cough or rash, but she limps.", "No fever, no cough, no rash, but she limps."),
        ("No fever, left foot drop.", "No fever, left foot drop."),
        ("He denies fever and has weakness.", "He has no fever and has weakness."),
        ("The court denied the motion and the appeal.", "The court denied the motion and the appeal."),
        ("Pacemaker or stimulator: No", "No pacemaker, no stimulator."),
    ],
)
def test_a_denial_reaches_every_item_of_its_list_and_no_further(sentence, expected):
    assert spelt_out(sentence) == expected


@pytest.mark.parametrize(
    ("sentence", "heading", "expected"),
    [
        ("Her mother had breast cancer.", "", ""),
        ("Her father died of cancer, and her mother broke a hip.", "", ""),
        ("He is anxious, as his brother died of myeloma.", "", "He is anxious"),
        ("Colon cancer at 60.", "Family history", ""),
        ("Her mother had cancer; she has had lymphoma.", "", "she has had lymphoma."),
        ("Her daughter reports that she had cancer.", "", "Her daughter reports that she had cancer."),
        ("Return if weakness develops.", "", ""),
        ("Note: If she needs more because of pain, call.", "", ""),
        ("If yes, which: lymphoma", "", "If yes, which: lymphoma"),
        ("She will start therapy next week.", "", ""),
        ("Physical therapy twice a week.", "Plan", ""),
        ("She completed the recommended therapy.", "", "She completed the recommended therapy."),
    ],
)
def test_relatives_and_plans_are_set_aside(sentence, heading, expected):
    assert factual(sentence, heading, CANCER) == expected


@pytest.mark.parametrize(
    ("sentence", "added"),
    [
        ("Pain went from 7/10 to 3/10", ", so the pain has improved."),
        ("Pain is 8/10, up from 4/10", ", so the pain is worse."),
        ("Pain 5/10 then and 5/10 now", ", so the pain is unchanged."),
        ("Pain ranges from 3/10 to 8/10", ""),
        ("Back pain 7/10, leg pain 3/10", ""),
    ],
)
def test_a_change_in_pain_scores_is_put_into_words(sentence, added):
    assert with_change(sentence) == sentence + added


def test_a_question_about_a_relative_or_a_plan_keeps_them():
    assert factual("Her mother had cancer.", "", "The patient has a family history of cancer.")
    assert factual("She will start therapy.", "", "Therapy is planned for the patient.")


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


def test_only_scores_of_pain_are_put_into_words():
    assert with_change(sentence := "Spain was rated 8/10 and now 3/10.") == sentence
