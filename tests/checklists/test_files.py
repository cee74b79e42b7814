from pathlib import Path

import pytest

from quoth import QuothError
from quoth.checklists import built_in, load_checklist

CLEAN = """\
name: pets
questions:
  - {id: pets, text: "May pets be kept?", choices: [yes, no]}
  - {id: kind, text: "Which kind?", choices: [Cat, Large dog], when: {pets: yes}}
  - {id: fee, text: "Is there a fee?", look_back: 6 months}
decision:
  all: [pets, {kind: Large dog}, {fee: no}]
"""


def load(text):
    Path("list.yaml").write_bytes(text.encode())
    return load_checklist("list.yaml")


def test_bare_yes_and_no_are_answers_and_not_booleans():
    checklist = load(CLEAN)
    assert [(item.type, item.choices) for item in checklist.questions] == [
        ("verdict", ("yes", "no")),
        ("choice", ("Cat", "Large dog")),
        ("verdict", ("yes", "no", "not_applicable")),
    ]
    assert checklist.decision.holds({"pets": "yes", "kind": "Large dog", "fee": "no"}) is True
    assert [[item.id for item in items] for items in checklist.rounds()] == [["pets", "fee"], ["kind"]]


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(" ", "\u00a0"),
        "---\n# Pets\n\n" + CLEAN,
        CLEAN.replace("yes", "true").replace("no]", "false]").replace("no}", "False}"),
        CLEAN.replace("yes", "'Yes'").replace("questions", "Questions").replace("look_back", "Look-back"),
        CLEAN.replace("{kind: Large dog}", "{Kind: large  DOG}").replace("6 months", "six months"),
    ],
)
def test_other_spellings_give_the_same_checklist(saved):
    clean, other = load(CLEAN), load(saved)
    assert (other.questions, other.decision) == (clean.questions, clean.decision)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[pets,", "[pet,", "line 7: unknown id 'pet'; did you mean 'pets'"),
        ("{pets: yes}", "{cats: yes}", "line 4: unknown id 'cats'"),
        ("{pets: yes}", "{pets: not_applicable}", "line 4: pets can never be 'not_applicable'"),
        ("{kind: Large dog}", "kind", "line 7: kind can never be 'yes'; its answers are Cat, Large dog"),
        ("[yes, no]}", "[yes, no], when: {kind: Cat}}", r"line [34]: .* cycle: \w+ needs \w+ needs \w+"),
        ("{pets: yes}", "{kind: Cat}", "line 4: .* cycle: kind needs kind"),
        ("id: fee", "id: Pets", "line 5: the id 'Pets' is given twice"),
        ("id: fee", "id: any", "line 5: an id is"),
        ("6 months", "6", "line 5: `look_back` is a number with"),
        ("look_back: 6 months", "strategy: cott", "line 5: unknown strategy 'cott'; did you mean 'cot'"),
        ("look_back", "lookback", "line 5: unknown field 'lookback'; did you mean 'look_back'"),
        ('text: "Is there a fee?"', "text: ", "line 5: a question has no `text`"),
        ('"Is there a fee?"', "If so, is there a fee", "line 5: .* comma needs quote marks"),
        ("[yes, no]", "[yes, true]", "line 3: `choices` must be two or more different"),
        ("when: {pets: yes}", "if_silent: no", "line 4: `if_silent` is for questions whose choices are yes and no"),
        ("all: [", "at_least: 4\n  of: [", "line 7: `at_least` must be a whole number from 1 to 3"),
        ("all: [", "of: [", "line 7: `at_least` and `of` go together"),
        ("all: [pets, {kind: Large dog}, {fee: no}]", "all: []", "line 7: `all` is empty"),
        ("name: pets", "name: pets\nname: again", "line 2: 'name' is given twice"),
        ("name: pets", "name: [", r"line \d: not valid YAML"),
        ("decision:", "decision: &self\n  not: *self", "past the limit"),
    ],
)
def test_a_fault_is_refused_with_its_line(old, new, message):
    with pytest.raises(QuothError, match=f"^list.yaml.*{message}"):
        load(CLEAN.replace(old, new, 1))


def test_aliases_cannot_multiply_without_end():
    layers = "".join(f"  x{n + 1}: &x{n + 1} [{', '.join([f'*x{n}'] * 9)}]\n" for n in range(12))
    with pytest.raises(QuothError, match="past the limit"):
        load(f"definitions:\n  x0: &x0 a\n{layers}")


def test_built_in_checklists_load_by_name_and_say_that_their_rule_is_an_illustration():
    assert built_in() == ["nda", "spine-imaging"]
    assert all("illustration" in load_checklist(name).description for name in built_in())
    with pytest.raises(QuothError, match="did you mean 'spine-imaging'"):
        load_checklist("spine_imaging")


def test_the_version_changes_with_the_text():
    assert load(CLEAN).version != load(CLEAN.replace("fee?", "charge?")).version
