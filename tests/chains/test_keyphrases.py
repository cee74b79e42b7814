import json

import pytest

from quoth import Quoth, QuothError

TEXT = (
    "Wind turbines in cold climates\n\nIce on the rotor blades of wind turbines lowers their power output. "
    "We describe a heating system for rotor blades, and a neural network that detects icing from vibration data."
)
ASKED = {"type": "keyphrases", "documents": [TEXT]}
EXAMPLES = [
    {"type": "keyphrases", "document": "Bread needs yeast and flour.", "answers": ["yeast", "baking"]},
    {
        "type": "keyphrases",
        "document": "Offshore wind turbines and their rotor blades.",
        "answers": ["rotor blade", "energy"],
    },
]


def test_two_calls_give_present_phrases_first_and_only_those_have_evidence(scripted):
    model = scripted("1. Rotor Blades\n2. blade icing\n3. wind turbines", "1. de-icing\n2. rotor blade\n3. icing")
    answer = Quoth(model).invoke(ASKED)
    assert answer.values == ["rotor blades", "Wind turbines", "icing", "blade icing", "de-icing"]
    assert [TEXT[piece.start : piece.end] for piece in answer.evidence] == answer.values[:3]
    assert (answer.type, answer.question, answer.usage.calls, answer.prompt) == (
        "keyphrases",
        "",
        2,
        "zero_shot@v1, keyphrases@v1",
    )
    assert "Rotor Blades" not in model.prompts[1]


@pytest.mark.parametrize(
    ("replies", "status"),
    [(["None"], "not_found"), (["None", "1. energy"], "answered"), (["1. icing", OSError()], "failed")],
)
def test_a_failed_call_is_not_taken_for_an_empty_list(scripted, replies, status):
    assert Quoth(scripted(*replies)).invoke(ASKED).status == status


def test_each_call_is_shown_its_own_half_of_the_nearest_example(scripted):
    model = scripted("1. icing")
    assert Quoth(model, examples=EXAMPLES, example_count=1).invoke(ASKED).strategy == "feedback"
    present, absent = model.prompts
    assert ("1. rotor blade\n" in present, "energy" in present, "yeast" in present) == (True, False, False)
    assert "Correct: rotor blade\n" in present
    assert ("1. energy\n" in absent, "Correct: rotor" in absent) == (True, False)


def test_the_reader_picks_whole_phrases(run, write):
    answer = json.loads(run("keyphrases", write("a.txt", TEXT), "--json").out)
    assert {"rotor blades", "wind turbines"} <= {value.lower() for value in answer["values"][:4]}
    assert "neural network" in answer["values"]
    assert [piece["text"] for piece in answer["evidence"]] == [v for v in answer["values"] if v in TEXT]


def test_a_text_with_no_phrase_has_none(reader):
    assert reader.invoke(ASKED | {"documents": ["It is 5."]}).status == "not_found"


def test_a_strategy_that_gives_no_lists_is_refused(scripted):
    with pytest.raises(QuothError, match="cot does not give keyphrases"):
        Quoth(scripted(""), strategy="cot").invoke(ASKED)
