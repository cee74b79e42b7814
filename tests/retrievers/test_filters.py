from datetime import date

import pytest

from quoth import QuothError
from quoth.retrievers.filters import Filter

HELD = {
    "tenant": "acme",
    "year": 2024,
    "open": True,
    "tags": ["a", "b"],
    "day": "2025-03-01",
    "source": "all/acme/a.txt",
}


def test_a_broken_character_in_a_name_is_bad_input():
    with pytest.raises(QuothError, match="broken character"):
        Filter.of({"ten\ud800ant": "a"})


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"tenant": "acme", "year": 2024.0}, True),
        ({"tenant": "acme", "year": 2023}, False),
        ({"tenant": "Acme"}, False),
        ({"tenant": ""}, False),
        ({"tenant": []}, False),
        ({"tenant": ["zeta", "acme"]}, True),
        ({"year": "2024"}, False),
        ({"open": 1}, False),
        ({"tags": "b"}, True),
        ({"tags": {"$nin": ["b"]}}, False),
        ({"owner": {"$ne": "zeta"}}, False),
        ({"year": {"$gte": 2024, "$lt": 2025}}, True),
        ({"tenant": {"$gt": 3}}, False),
        ({"day": {"$gt": date(2025, 2, 28)}}, True),
        ({"$or": [{"tenant": "zeta"}, {"$and": [{"open": True}]}]}, True),
        ({"source": {"$under": "./all/acme/"}}, True),
        ({"source": {"$under": "all/acm"}}, False),
    ],
)
def test_conditions(given, expected):
    assert Filter.of(given).matches(HELD) is expected


@pytest.mark.parametrize(
    "given",
    [
        "tenant=acme",
        "",
        [],
        {"tenant": None},
        {"tenant": {}},
        {"tenant": {"$in": "acme"}},
        {"tenant": {"$like": "a"}},
        {"tenant": {"name": "acme"}},
        {"$and": []},
        {"$or": [{}]},
        {"$not": [{"a": 1}]},
        {"source": {"$under": ""}},
        {1: 1},
    ],
)
def test_an_unclear_filter_is_refused_and_never_means_everything(given):
    with pytest.raises(QuothError, match="`filter`"):
        Filter.of(given)
