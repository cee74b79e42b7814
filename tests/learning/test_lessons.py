import pytest

from quoth.documents.examples import Example
from quoth.learning import course
from quoth.learning.labels import key_of

FILLER = " ".join(f"The weather on day {number} was mild and dry." for number in range(150))


def tagged(lesson):
    spans, start = [], None
    for number, (starts, _, ends) in enumerate(lesson.tags):
        start = lesson.tokens[number].start if starts == 1 else start
        if ends == 1:
            spans.append(lesson.model_input.text[start : lesson.tokens[number].end])
    return spans


def test_the_reply_follows_the_text(teacher):
    example = Example("Who {signed}?", "- Zoë Day; Jr signed\n- Ann Lee signed", ("ann lee", "Zoë Day; Jr"), "spans")
    [lesson] = teacher.lessons(example)
    assert teacher.vocabulary.decode(lesson.target) == teacher.vocabulary.respell("Zoë Day, Jr; Ann Lee")


@pytest.mark.parametrize(("evidence", "place"), [((), "signed by Lee"), (("Lee paid",), "Lee paid")])
def test_of_two_places_the_likelier_is_taught_and_the_other_left_open(evidence, place, teacher):
    text = f"Lee paid. {FILLER} It was signed by Lee."
    lessons = teacher.lessons(Example("Who signed?", text, ("Lee",), "spans", evidence))
    [taught] = [lesson for lesson in lessons if "Lee" in lesson.model_input.text]
    assert (place in taught.model_input.text, teacher.vocabulary.decode(taught.target)) == (True, "Lee")


def test_a_span_is_tagged_at_its_likeliest_place_and_its_other_places_are_not_taught(teacher):
    [lesson] = teacher.lessons(Example("Who signed?", "Lee paid. It was signed by Lee.", ("Lee",), "spans"))
    tags = [
        lesson.tags[number] for number, token in lesson.tokens.items() if token.of(lesson.model_input.text) == "Lee"
    ]
    assert (tagged(lesson), tags) == (["Lee"], [(-1, -1, -1), (1, 1, 1)])


def test_a_long_document_is_taught_in_windows_and_no_label_is_cut_off(teacher):
    text = f"Ann Lee signed. {FILLER} Bo Day signed too."
    lessons = teacher.lessons(Example("Who signed?", text, ("Ann Lee", "Bo Day"), "spans"))
    replies = [teacher.vocabulary.decode(lesson.target) for lesson in lessons]
    assert replies == ["Ann Lee", "Bo Day", "unanswerable", "unanswerable"]
    assert all(len(lesson.source) < 512 and not lesson.is_whole for lesson in lessons)


def test_present_keyphrases_are_tagged_in_any_inflection_and_absent_ones_written(teacher):
    example = Example(
        "", "Neural networks learn. A neural network errs.", ("neural network", "statistics"), "keyphrases"
    )
    [lesson] = teacher.lessons(example)
    assert tagged(lesson) == ["Neural networks", "neural network"]
    assert teacher.vocabulary.decode(lesson.target) == "statistics"


def test_a_course_of_lists_also_teaches_single_answers_and_none(teacher, orders):
    own = [Example(one["question"], one["document"], tuple(one["answers"]), "spans") for one in orders(20)]
    batches = list(course.batches(own, course.general(), teacher, passes=2, seed=0))
    lessons = [lesson for batch in batches for lesson in batch.lessons]
    assert sorted(lesson.key for lesson in lessons if lesson.key) == sorted(map(key_of, own * 2))
    assert {0, 1} <= {len(lesson.example.answers) for lesson in lessons}
    assert batches[-1].done == pytest.approx(1)


def test_a_blanked_example_has_lost_every_sentence_with_an_answer():
    example = Example(
        "Who signed?", f"Ann Lee signed. {FILLER[:400]}. Then ANN LEE left. Ann Leeds came.", ("Ann Lee",)
    )
    [blank] = course.blanked([example])
    assert (blank.answers, blank.document.lower().count("ann lee")) == ((), 1)
