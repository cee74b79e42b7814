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
    assert "Correct: aspirin\nIncorrect: heparin\nMissed: insulin\n\nThe right reply:\n1. " in model.prompts[0]
    assert (answer.strategy, answer.prompt, answer.values) == ("feedback", "feedback@v2", ["Warfarin"])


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
    assert (answer.prompt.removesuffix("2"), answer.values) == (f"{strategy}@conversation", ["Warfarin"])
    assert "Question:" not in model.prompts[0]
    assert all(part in model.prompts[0] for part in ("Title: Ward 3", '"Which {pills}?"', "1. Aspirin"))


SIGNED = [
    {"question": "Who signed?", "document": "Ann Lee and Bo Day signed it on Monday.", "answers": ["Ann Lee", "Cy"]}
]
WHO = {"question": "Who paid?", "documents": ["Di paid."]}


def test_a_clue_is_written_once_for_each_example(scripted):
    model = scripted("Clue: look before {signed}.", "Clue: Di is said to have paid.\nAnswer:\n1. Di")
    qa = Quoth(model, examples=SIGNED, strategy="label_induced")
    answers = [qa.invoke(WHO), qa.invoke(WHO)]
    assert [(a.values, a.strategy, a.usage.calls) for a in answers] == [(["Di"], "label_induced", n) for n in (2, 1)]
    assert "1. Ann Lee\n2. Cy" in model.prompts[0]
    assert "Clue: look before {signed}.\nAnswer:\n1. Ann Lee" in model.prompts[1]


def test_without_its_clue_a_question_fails(scripted):
    answer = Quoth(scripted(OSError("down")), examples=SIGNED, strategy="label_induced").invoke(WHO)
    assert (answer.status, answer.strategy) == ("failed", "label_induced")


@pytest.mark.parametrize(
    ("name", "line"), [("correct", "Correct: Ann Lee"), ("incorrect", "Incorrect: Bo Day"), ("missed", "Missed: Cy")]
)
def test_feedback_with_one_set_only(scripted, name, line):
    model = scripted("1. Di")
    assert Quoth(model, examples=SIGNED, feedback_set=name).invoke(WHO).prompt == f"feedback@{name}2"
    assert [own for own in model.prompts[0].split("\n") if own.startswith(("Correct", "Incorrect", "Missed"))] == [line]


def test_random_feedback_is_seeded_and_needs_no_reader(scripted):
    model = scripted("None")
    for seed in (0, 0, 1, 2, 3):
        answer = Quoth(model, examples=SIGNED, feedback_source="random", seed=seed, reader="none").invoke(WHO)
    assert (answer.prompt, model.prompts[0] == model.prompts[1], len(set(model.prompts)) > 2) == (
        "feedback@v2+random",
        True,
        True,
    )
    for prompt in model.prompts:
        wrong = prompt.partition("Incorrect: ")[2].partition("\n")[0]
        assert all(span == "-" or span in SIGNED[0]["document"] for span in wrong.split("; "))
