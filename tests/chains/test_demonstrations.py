import pytest

from quoth import Quoth

ASKED = {"question": "Which drugs were stopped?", "documents": ["Warfarin was stopped."]}


def example(question, document="Aspirin and heparin were stopped.", answers=("Aspirin", "heparin"), **more):
    return {"question": question, "document": document, "answers": answers, **more}


def test_the_most_similar_examples_are_shown_and_filled_up_to_k(scripted):
    model = scripted("1. Warfarin")
    questions = ["Who signed?", "Where to?", "Name a city", "Which drugs were halted?"]
    answer = Quoth(model, examples=map(example, questions), strategy="few_shot").invoke(ASKED)
    shown = [line.removeprefix("Question: ") for line in model.prompts[0].splitlines() if line.startswith("Question")]
    assert shown == ["Where to?", "Who signed?", "Which drugs were halted?", ASKED["question"]]
    assert "1. Aspirin\n2. heparin" in model.prompts[0]
    assert (answer.strategy, answer.prompt) == ("few_shot", "few_shot@v1")


def test_feedback_shows_the_real_readers_three_sets(scripted):
    model = scripted("1. Warfarin")
    labelled = example("Which drugs were stopped?", answers=["aspirin", "insulin"])
    answer = Quoth(model, examples=[labelled]).invoke(ASKED)
    assert "Correct: aspirin\nIncorrect: heparin\nMissed: insulin" in model.prompts[0]
    assert (answer.strategy, answer.prompt, answer.values) == ("feedback", "feedback@v1", ["Warfarin"])


def test_a_question_is_not_its_own_example_and_the_answer_names_what_ran(scripted):
    model = scripted("1. Warfarin")
    own = example(ASKED["question"], ASKED["documents"][0], ["Warfarin"])
    answer = Quoth(model, examples=[own]).invoke(ASKED)
    assert (answer.strategy, answer.prompt) == ("zero_shot", "zero_shot@v1")
    assert "1. Warfarin" not in model.prompts[0]
    assert "zero_shot ran" in answer.warnings[0]


def test_a_verdict_is_shown_verdicts_only(scripted):
    model = scripted("Answer: no")
    examples = [
        example("Which drugs?"),
        example("Was aspirin stopped?", answers=["Yes"], evidence=["were stopped"]),
    ]
    Quoth(model, examples=examples, strategy="few_shot").invoke({**ASKED, "question": "Was insulin stopped?"})
    assert "Quote: were stopped\nAnswer: yes" in model.prompts[0]
    assert "Which drugs?" not in model.prompts[0]


def test_an_example_that_does_not_fit_is_left_out_with_a_warning(scripted):
    examples = [example("Which drugs?", "Aspirin and heparin. " * 2000), example("Which pills?")]
    answer = Quoth(scripted("1. Warfarin"), examples=examples, strategy="few_shot").invoke(ASKED)
    assert (answer.strategy, answer.coverage) == ("few_shot", 1)
    assert answer.warnings == ["1 of 2 examples did not fit the window."]


@pytest.mark.parametrize("selector", ["tfidf", "syntactic", "opening_words", "semantic", "hybrid"])
def test_the_settings_choose_the_selector_count_and_order(scripted, selector):
    model = scripted("1. Warfarin")
    labelled = map(example, ["Who signed?", "Where to?", "Which drugs were halted?"])
    settings = {"example_selector": selector, "example_count": 2, "example_order": "similar_first"}
    Quoth(model, examples=labelled, strategy="few_shot", **settings).invoke(ASKED)
    shown = [line for line in model.prompts[0].splitlines() if line.startswith("Question")]
    assert (len(shown), shown[0]) == (3, "Question: Which drugs were halted?")


def test_each_task_description_is_its_own_and_is_named(scripted):
    model, labels = scripted("1. Warfarin"), []
    for wording in ("default", "brief", "detailed", "expert", "none"):
        qa = Quoth(model, examples=[example("Which?")], strategy="few_shot", task_description=wording)
        labels.append(qa.invoke(ASKED).prompt)
    assert [len(messages) for messages in model.seen] == [2, 2, 2, 2, 1]
    assert len(set(model.prompts)) == len(set(labels)) == 5
    assert labels[:2] == ["few_shot@v1", "few_shot@v1+task:brief"]


@pytest.mark.parametrize("strategy", ["few_shot", "feedback"])
def test_the_conversation_format_has_no_fields_and_shows_the_title(scripted, strategy):
    model = scripted("1. Warfarin")
    labelled = [example("Which {pills}?", title="Ward 3")]
    answer = Quoth(model, examples=labelled, strategy=strategy, example_format="conversation").invoke(ASKED)
    assert (answer.prompt, answer.values) == (f"{strategy}@conversation", ["Warfarin"])
    assert "Question:" not in model.prompts[0]
    assert all(part in model.prompts[0] for part in ("Title: Ward 3", '"Which {pills}?"', "1. Aspirin"))
