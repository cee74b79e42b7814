"""One value from several windows, with the real default models."""

from quoth import Quoth

OTHERS = [f"The {room} was painted in spring. Its floor is of oak." for room in ("hall", "attic", "porch", "study")]
QUESTION = "What is the colour of the front door?"


def asked(qa, *texts):
    return qa.invoke({"question": QUESTION, "documents": [*OTHERS, *texts]})


def test_only_the_likeliest_windows_are_read_and_the_answer_says_so_unless_it_is_thorough(reader):
    quick, thorough = (asked(qa, "The front door is green.") for qa in (reader, Quoth(thorough=True)))
    assert quick.values == thorough.values == ["green"]
    assert (quick.coverage < 0.7, "partly_read" in quick.flags, thorough.coverage) == (True, True, 1)
    assert quick.usage.input_tokens < thorough.usage.input_tokens


def test_a_rival_in_another_file_is_still_seen(reader):
    answer = asked(reader, "The front door is green.", "The front door of the house is red.")
    assert "doubtful" in answer.flags
    assert "Another part of the text gives" in " ".join(answer.warnings)


def test_what_no_sentence_gives_is_absent(reader):
    assert asked(reader).reason == "absent"
