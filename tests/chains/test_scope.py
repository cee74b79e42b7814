"""Every way to give a filter is honoured, and every other name is refused."""

import asyncio
import json

import pytest
from langchain_core.documents import Document

from quoth import QuothError

ASKED, ACME = "Who signed?", {"tenant": "acme"}
ROWS = [
    {"question": "Who paid?", "document": "Cy paid.", "answers": ["Cy"], "metadata": ACME},
    {"question": "Who paid?", "document": "Di paid.", "answers": ["Di"], "tenant": "zeta"},
    {"question": "Who paid?", "document": "Ed paid.", "answers": ["Ed"]},
    {"question": "Who paid?", "document": "Flo paid.", "answers": ["Flo"], "shared": True},
]
CALLS = {
    "invoke": lambda qa, **given: qa.invoke(ASKED, **given),
    "ainvoke": lambda qa, **given: asyncio.run(qa.ainvoke(ASKED, **given)),
    "bind": lambda qa, **given: qa.bind(**given).invoke(ASKED),
    "batch": lambda qa, **given: qa.batch([ASKED], **given),
    "abatch": lambda qa, **given: asyncio.run(qa.abatch([ASKED], **given)),
    "stream": lambda qa, **given: list(qa.stream(ASKED, **given)),
    "answer_each": lambda qa, **given: list(qa.answer_each([ASKED], **given)),
    "cite": lambda qa, **given: qa.cite(ASKED, **given),
    "prepared": lambda qa, **given: qa.invoke(qa.prepare(ASKED), **given),
    "key": lambda qa, **given: qa.invoke({"question": ASKED, **given}),
    "chat": lambda qa, **given: qa.as_chat().invoke(ASKED, **given),
    "chat stream": lambda qa, **given: list(qa.as_chat().bind(**given).stream(ASKED)),
    "chat key": lambda qa, **given: asyncio.run(qa.as_chat().ainvoke({"messages": [ASKED], **given})),
    "tool": lambda qa, **given: qa.as_tool().invoke(ASKED, **given),
    "tool key": lambda qa, **given: asyncio.run(qa.as_tool().ainvoke({"question": ASKED, **given})),
}


@pytest.fixture
def model(scripted):
    return scripted("1. Ann")


@pytest.fixture
def qa(indexed, model):
    made = indexed(model, examples=ROWS, example_count=4, strategy="few_shot")
    made.index.add(
        [Document(f"{name} signed.", metadata={"tenant": t}) for name, t in (("Ann", "acme"), ("Bo", "zeta"))]
    )
    return made


def names(model):
    return {name for name in ("Ann", "Bo", "Cy", "Di", "Ed", "Flo") if f"\n{name} " in "".join(model.prompts)}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_a_filter_holds_for_the_index_and_the_examples_and_any_other_name_is_refused(call, qa, model):
    with pytest.raises(QuothError, match="'where'"):
        call(qa, where=ACME)
    call(qa, filter=ACME)
    assert names(model) == {"Ann", "Cy", "Flo"}


def test_a_filter_in_the_config_holds(qa, model):
    qa.with_config(configurable={"filter": ACME}).invoke(ASKED)
    assert names(model) == {"Ann", "Cy", "Flo"}


def test_nothing_that_is_asked_within_a_filter_widens_it(qa, model):
    own = qa.within(ACME)
    for call in CALLS.values():
        call(own, filter={"tenant": ["acme", "zeta"]})
    own.invoke({"question": ASKED, "document": "Gus signed."})
    assert names(model) == {"Ann", "Cy", "Flo"}
    assert (len(own.index.sources()), len(own.index.as_retriever().invoke("signed"))) == (1, 1)
    assert (own.index.remove(filter={"tenant": "zeta"}), len(qa.index.sources())) == (0, 2)


def test_a_batch_row_that_asks_the_index_has_no_column_of_its_own(qa, indexing, run, write):
    result = run("ask", "--batch", write("rows.csv", "question,tenant\nWho signed?,acme"))
    assert (result.status, "line 2: unknown field 'tenant'" in result.err) == (2, True)


def test_it_describes_its_input_and_output(qa):
    assert "documents" in json.dumps(qa.get_input_jsonschema())
    assert "evidence" in qa.get_output_jsonschema()["properties"]
    assert "messages" in json.dumps(qa.as_chat().get_input_jsonschema())
