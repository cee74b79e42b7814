import json
from pathlib import Path

import pytest

from quoth import QuothError
from quoth.evals.multispanqa import load, score


def test_exact_match_is_micro_averaged_over_normalised_sets():
    scores = score([["The Beatles", "U2"], ["Oslo"]], [["beatles!", "Beatles", "Queen"], []])
    assert scores["exact_match_precision"] == pytest.approx(100 / 3)  # the empty prediction counts as one span
    assert scores["exact_match_recall"] == pytest.approx(100 / 3)


def test_overlap_is_the_longest_common_run_of_characters():
    scores = score([["new york"]], [["york"]])
    assert (scores["overlap_precision"], scores["overlap_recall"]) == (100, 50)
    assert scores["overlap_f1"] == pytest.approx(200 / 3)


def test_saying_nothing_is_right_when_there_is_no_answer():
    assert set(score([[]], [[]]).values()) == {100}


def test_the_official_form_is_read_from_its_tags():
    item = {
        "id": "a",
        "question": ["who", "sang"],
        "context": ["Ann", "Lee", "Bo", "and", "Cy"],
        "label": list("BIBOB"),
    }
    Path("a.json").write_text(json.dumps({"data": [item]}))
    [example] = load(Path("a.json"))
    assert (example.question, example.answers) == ("who sang", ("Ann Lee", "Bo", "Cy"))


@pytest.mark.parametrize(("content", "message"), [("{}", "expected a list"), ('[{"question": "x"}]', "example 1")])
def test_another_kind_of_file_is_refused(content, message):
    Path("a.json").write_text(content)
    with pytest.raises(QuothError, match=f"a.json: {message}"):
        load(Path("a.json"))
