import json

import pytest

from quoth.evals.kleister import normal

AGREEMENT = (
    'This Agreement is made on 20 May 2014 (the "Effective Date") between Ash & Elm, Inc. ("Ash") and Birch Limited '
    '("Birch"). It is governed by the laws of the State of Ohio.'
)


@pytest.mark.parametrize(
    ("key", "entry", "expected"),
    [
        ("jurisdiction", "the laws of the Commonwealth of Virginia", "VIRGINIA"),
        ("party", "Ash & Elm, L.L.C.", "ASH AND ELM LLC"),
        ("term", {"value": 1.0, "unit": "years"}, "1 YEAR"),
    ],
)
def test_answers_are_spelt_as_the_labels_are(key, entry, expected):
    assert normal(key, entry) == expected


def test_pairs_are_summed_over_all_fields(run, write):
    write("a.txt", AGREEMENT)
    labels = {
        "effective_date": ["2014-05-20"],
        "jurisdiction": ["Ohio"],
        "party": ["Ash and Elm Inc.", "Oak Ltd."],
        "term": ["2 years"],
    }
    result = run(
        "eval", "kleister-nda", write("train.jsonl", json.dumps({"path": "a.txt", "labels": labels})), "--json"
    )
    scores = json.loads(result.out)
    assert [scores[f"pair_{name}"] for name in ("precision", "recall", "f1")] == pytest.approx(
        [3 / 4, 3 / 5, 2 / 3], abs=0.001
    )
