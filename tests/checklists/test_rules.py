from itertools import product

from hypothesis import given
from hypothesis import strategies as st

from quoth.checklists import load_checklist
from quoth.checklists.rules import AtLeast, Is, Not

IDS = "abcd"
RULES = st.recursive(
    st.builds(Is, st.sampled_from(IDS), st.sampled_from([("yes",), ("no",)])),
    lambda inner: (
        st.builds(Not, inner)
        | st.lists(inner, min_size=1, max_size=3).flatmap(
            lambda rules: st.builds(AtLeast, st.integers(1, len(rules)), st.just(tuple(rules)))
        )
    ),
    max_leaves=6,
)
VALUES = ["yes", "no", "not_applicable"]


@given(RULES, st.dictionaries(st.sampled_from(IDS), st.sampled_from(VALUES)))
def test_a_decided_rule_holds_however_the_unknowns_turn_out(rule, known):
    missing = [id for id in IDS if id not in known]
    outcomes = {
        rule.holds(known | dict(zip(missing, values, strict=True))) for values in product(VALUES, repeat=len(missing))
    }
    assert None not in outcomes
    assert rule.holds(known) is None or outcomes == {rule.holds(known)}


def test_at_least_is_decided_as_soon_as_it_can_be():
    rule = AtLeast(2, (Is("a"), Is("b"), Is("c")))
    assert rule.holds({"a": "yes", "b": "yes"}) is True
    assert rule.holds({"a": "no", "b": "not_applicable"}) is False
    assert rule.holds({"a": "yes", "b": "no"}) is None


def test_the_built_in_spine_rule():
    holds = load_checklist("spine-imaging").decision.holds
    failed_care = {"six_weeks": "yes", "reevaluated": "yes", "improved": "no"}
    assert holds({"mri_contraindicated": "no", "red_flags": "yes"}) is True
    assert holds({"mri_contraindicated": "not_applicable", **failed_care}) is True
    assert holds({"mri_contraindicated": "yes"}) is False
    assert holds({"mri_contraindicated": "no", "red_flags": "no", "improved": "not_applicable"}) is False
    assert holds({"red_flags": "yes", **failed_care}) is None
