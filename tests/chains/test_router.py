import pytest
from langchain_core.documents import Document

from quoth import Quoth, QuothError
from quoth.chains.request import Request
from quoth.chains.router import Router
from quoth.config import Settings

EXAMPLES = [{"question": "Who signed?", "document": "Ann signed.", "answers": ["Ann"]}]


def route(qa, question, **more):
    return qa.prepare({"question": question, "documents": ["Some text."], **more}).route


@pytest.mark.parametrize(
    ("question", "type", "strategy"),
    [
        ("Which drugs were stopped?", "spans", "zero_shot"),
        ("List the parties.", "spans", "zero_shot"),
        ("cast of the second season", "spans", "zero_shot"),
        ("Can you tell me who signed?", "spans", "zero_shot"),
        ("How much is the rent?", "spans", "zero_shot"),
        ("If the lease ends, who keeps the deposit?", "spans", "zero_shot"),
        ("Who, if anyone, is liable?", "spans", "zero_shot"),
        ("In May 2020, what was the dose?", "spans", "zero_shot"),
        ("Does she smoke?", "verdict", "cot"),
        ("May copies be kept?", "verdict", "cot"),
        ("Is there weakness, cancer or a fracture?", "verdict", "cot"),
        ("If there was surgery, did the wound heal?", "verdict", "cot"),
        ("Can you tell me whether she smokes?", "verdict", "cot"),
        ("Can you sublet the flat?", "verdict", "cot"),
        ("The tenant may keep pets.", "verdict", "cot"),
        ("Did treatment last six weeks or more?", "verdict", "implicit_rag"),
        ("Was she seen again after the injection?", "verdict", "implicit_rag"),
        ("How many drugs were stopped?", "free", "cot"),
        ("How much was paid in total?", "free", "cot"),
        ("What is the total amount paid?", "free", "cot"),
        ("How much older is Ann than Bob?", "free", "cot"),
        ("Why was warfarin stopped?", "free", "implicit_rag"),
        ("How do I reset the router?", "free", "implicit_rag"),
    ],
)
def test_type_and_strategy_follow_from_the_wording_with_no_call(question, type, strategy, scripted):
    model = scripted("None")
    chosen = route(Quoth(model), question)
    assert (chosen.type, chosen.strategy) == (type, strategy)
    assert model.seen == []


def test_examples_of_spans_bring_feedback(scripted):
    assert route(Quoth(scripted(""), examples=EXAMPLES), "Who paid?").strategy == "feedback"


def test_choices_make_a_choice(scripted):
    chosen = route(Quoth(scripted("")), "Which came first?", choices=["scan", "surgery"])
    assert (chosen.type, chosen.strategy) == ("choice", "implicit_rag")


def test_alternatives_in_a_yes_or_no_question_are_pointed_out():
    assert "choices" in route(Quoth(), "Was it the left or the right knee?").warnings[0]


def test_the_question_overrides_the_strategy_setting_which_overrides_routes(scripted):
    routes = {"spans": "cot"}
    assert route(Quoth(scripted(""), routes=routes), "Who?").strategy == "cot"
    qa = Quoth(scripted(""), routes=routes, strategy="implicit_rag")
    assert route(qa, "Who?").strategy == "implicit_rag"
    assert route(qa, "Who?", strategy="reader").strategy == "reader"


def test_without_a_chat_model_only_the_reader_runs():
    assert route(Quoth(examples=EXAMPLES), "Why?").strategy == "reader"
    with pytest.raises(QuothError, match="needs a chat model"):
        route(Quoth(), "Why?", strategy="cot")
    with pytest.raises(QuothError, match="needs a chat model"):
        Quoth(strategy="cot")


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Can you identify the signatories?", "spans"),
        ("Could you please extract the dates?", "spans"),
        ("Can you determine whether it was signed?", "verdict"),
        ("Can you tell me if it was signed?", "verdict"),
        ("Can you sublet the flat?", "verdict"),
    ],
)
def test_a_polite_request_has_the_type_of_what_it_asks_for(question, expected):
    assert Quoth().prepare({"question": question, "document": "It was signed."}).route.type == expected


@pytest.mark.parametrize(
    ("checklist", "text", "strategy"),
    [
        ("list", "She smokes.", "cot"),
        ("list", "Name: Ann\nAge: 40\nWard: 4\nSmoker: [x] Yes [ ] No\n" * 3, "zero_shot"),
        (None, "She smokes.", "zero_shot"),
    ],
)
def test_the_local_model_reasons_only_on_a_checklists_verdicts_about_prose(checklist, text, strategy):
    request = Request("Does she smoke?", (Document(text),), checklist=checklist)
    assert Router(Settings(llm="local"), True, lambda access: ()).route(request).strategy == strategy
