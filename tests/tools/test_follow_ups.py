import pytest
from hypothesis import given
from hypothesis import strategies as st

from quoth.tools.follow_ups import Turn, resolved

DOSE = Turn("What is the dose of paracetamol for adults?", "500 mg")
SIGNED = Turn("Who signed the lease?", "Ann Lee")


@pytest.mark.parametrize(
    ("before", "message", "meant"),
    [
        (DOSE, "and for children?", "What is the dose of paracetamol for children?"),
        (DOSE, "OK, what about ibuprofen", "What is the dose of ibuprofen for adults?"),
        (DOSE, "Can it be taken with food?", "Can paracetamol be taken with food?"),
        (Turn("What is the adult dose?", ""), "And for children?", "What is the dose for children?"),
        (Turn("Where do I park?", ""), "And at weekends?", "Where do I park at weekends?"),
        (Turn("Which drugs were stopped?", "aspirin"), "Why?", "Why were drugs stopped?"),
        (Turn("What's the fee for guests?", "4 euros"), "No, I meant for members", "What is the fee for members?"),
        (SIGNED, "When does it end?", "When does the lease end?"),
        (SIGNED, "What is her address?", "What is Ann Lee's address?"),
    ],
)
def test_a_follow_up_becomes_a_whole_question(reader, before, message, meant):
    assert resolved(message, before, reader.components.selector.encoder) == meant


@pytest.mark.parametrize(
    "message",
    ["Who repairs the boiler?", "Is it possible to sublet?", "Does she smoke?", "If a pill is lost, is it replaced?"],
)
def test_a_question_that_stands_alone_is_left_alone(message):
    assert resolved(message, DOSE, lambda: None) == message


WORDS = st.lists(st.sampled_from("and for the it why who is does her one of dose ? , . \\1 İ 李".split()), min_size=1)


@given(WORDS.map(" ".join), WORDS.map(" ".join))
def test_any_two_messages_give_some_question(before, message):
    assert resolved(message, Turn(before, ""), lambda: None).strip()
