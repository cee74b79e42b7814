import pytest
from langchain_core.example_selectors import BaseExampleSelector
from langchain_core.prompts import FewShotPromptTemplate, PromptTemplate

from quoth import retrievers
from quoth.retrievers.selectors.syntactic import asks_for

KINDS = ["BM25", "Tfidf", "Syntactic", "OpeningWords", "Semantic", "Hybrid", "Random"]
QUESTIONS = ["What colour is the door?", "Who built the bridge?", "When is the lease due?", "Which medicine ended?"]


def rows(questions=QUESTIONS):
    return [{"question": question, "document": "Some text.", "answers": ["text"]} for question in questions]


def chosen(selector, question, **more):
    return [row["question"] for row in selector.select_examples({"question": question, **more})]


@pytest.mark.parametrize("kind", KINDS)
def test_each_is_a_langchain_selector_that_never_shows_a_question_to_itself(kind):
    selector = getattr(retrievers, f"{kind}ExampleSelector")([], k=9)
    assert isinstance(selector, BaseExampleSelector)
    assert chosen(selector, "Who?") == []
    for count, row in enumerate(rows(), 1):
        selector.add_example(row)
        assert sorted(chosen(selector, "Who?")) == sorted(QUESTIONS[:count])
    for more in ({}, {"document": "Some text."}, {"document": "Title. Some text. More."}):
        assert sorted(chosen(selector, "who built the bridge", **more)) == sorted(QUESTIONS[:1] + QUESTIONS[2:])
    assert len(chosen(selector, QUESTIONS[1], document="Another record.")) == 4
    template = FewShotPromptTemplate(
        example_selector=selector,
        example_prompt=PromptTemplate.from_template("Q: {question}"),
        suffix="{question}",
        input_variables=["question"],
    )
    assert template.format(question="Why?").count("Q: ") == 4


@pytest.mark.parametrize(
    ("kind", "question", "expected"),
    [
        ("Tfidf", "Who broke the lease?", ["Who built the bridge?"]),
        ("OpeningWords", "What individuals signed?", [QUESTIONS[0]]),
        ("Syntactic", "What individuals signed?", [QUESTIONS[1]]),
        ("Semantic", "Name the drug that was stopped", [QUESTIONS[3]]),
        ("Hybrid", "In what year did the drug stop, door?", [QUESTIONS[3], QUESTIONS[0], QUESTIONS[2]]),
    ],
)
def test_each_picks_by_its_own_likeness(kind, question, expected):
    assert chosen(getattr(retrievers, f"{kind}ExampleSelector")(rows(), len(expected)), question) == expected


@pytest.mark.parametrize(
    ("question", "kind"),
    [
        ("What individuals signed?", "person"),
        ("In what year did it open?", "time"),
        ("When it rains, what is closed?", "thing"),
        ("When did it rain, and where?", "time"),
        ("The man who signed lives in which city?", "place"),
        ("After the war, who ruled?", "person"),
        ("What is the name of the surgeon?", "person"),
        ("What did the king build?", "thing"),
        ("How many came?", "amount"),
        ("How is it made?", "manner"),
        ("Did the man who signed leave?", "truth"),
        ("?", "thing"),
    ],
)
def test_the_better_rule_reads_past_the_opening_word(question, kind):
    assert asks_for(question) == kind


def test_random_choice_and_order_depend_on_the_seed_and_the_question_alone():
    many = rows([f"Question {number}?" for number in range(30)])
    one, same, other = (retrievers.RandomExampleSelector(many, 5, seed=seed) for seed in (1, 1, 2))
    assert chosen(one, "Where?") != chosen(one, "Who?") == chosen(same, "Who?") != chosen(other, "Who?")
    first, last, mixed = (
        chosen(retrievers.BM25ExampleSelector(many, 6, order=order), "Is it 7?")
        for order in ("similar_first", "similar_last", "shuffled")
    )
    assert first[0] == last[-1] == "Question 7?"
    assert sorted(mixed) == sorted(first)
    assert mixed not in (first, last)


def test_fixed_examples_are_the_same_for_every_question():
    fixed = retrievers.FixedExampleSelector(rows(["Who?", "Where?", "When?"]), 2)
    assert chosen(fixed, "When was it?") == chosen(fixed, "Why?") == ["Who?", "Where?"]
