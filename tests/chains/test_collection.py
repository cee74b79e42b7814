"""Several documents that are alike. The conversations were written by a model that had not seen the code."""

import asyncio
import csv
import json
from pathlib import Path

import pytest
from fastapi.testclient import TestClient
from langchain_core.documents import Document
from mcp import Client

from quoth import Answer, Quoth
from quoth.chains.running import _unless_groundless
from quoth.tools.findings import Finding
from quoth.web.mcp_server import create_server
from quoth.web.roots import Roots
from quoth.web.server.app import create_app
from quoth.web.service import Service

CASES = Path(__file__).parents[1] / "cases"
CONVERSATIONS = [json.loads(line)["turns"] for line in (CASES / "conversations.jsonl").read_text().splitlines()]
TEXT = """SUPPLY AGREEMENT

This Agreement is between {0} Mills Ltd ("Buyer") and {0}wick Tools, Inc. ("Seller").

1. Term. This Agreement continues for {1} years from its date.
2. Resale. Buyer may resell the goods if:
(a) it keeps their labels; and
(b) it tells Seller.
3. Termination. Either party may end it on notice. Orders then lapse.
4. Law. The law of {2} governs this Agreement.

{0} Mills Ltd | {0}wick Tools, Inc.
By: /s/ Ann Lee | By: /s/ Bo Day
"""
ASH, ELM = (
    Document(TEXT.format(*own), metadata={"source": f"{own[0].lower()}.txt", "tenant": own[0]})
    for own in (("Ash", "two", "Ohio"), ("Elm", "five", "Utah"))
)


def law(messages):
    said = "Ohio" if "Ohio governs" in messages[-1].text else "Utah"
    is_verdict = '"Quote:"' in messages[-1].text
    verdict = f"Quote: The law of {said} governs this Agreement.\nAnswer: {'yes' if said == 'Ohio' else 'no'}"
    return verdict if is_verdict else f"1. {said}"


@pytest.fixture
def two(indexed, scripted):
    qa = indexed(scripted(law), check_answers=False, strategy="zero_shot")
    qa.index.add([ASH, ELM])
    return qa


def test_nine_turns_in_ten_cite_the_right_document_or_rightly_decline():
    qa, right = Quoth(index="idx"), []
    qa.index.add(CASES / "collection")
    for turns in CONVERSATIONS:
        messages = []
        for turn in turns:
            messages += [turn["say"], qa.as_chat().invoke([*messages, turn["say"]])]
            answer = messages[-1].response_metadata.get("answer")
            evidence = answer["evidence"] if answer and (answer["values"] or "conflict" in answer["flags"]) else []
            right.append({Path(piece["source"]).name for piece in evidence} == set(turn["sources"]))
    assert sum(right) >= 45


def test_a_conversation_goes_alike_through_the_chat_the_tool_openais_route_and_mcp(indexed, scripted):
    qa = indexed(scripted("Answer: not stated"), check_answers=False, corrections="book.db")
    qa.index.add(CASES / "collection")
    service, tool = Service(qa, ()), qa.as_tool()
    said = [[{"role": "user", "content": turn["say"]} for turn in turns[:4]] for turns in CONVERSATIONS]
    asked = [{"question": own[-1]["content"], "history": own[:-1]} for own in said]

    async def by_mcp():
        async with Client(create_server(service, Roots([]))) as client:
            return [(await client.call_tool("ask", one)).content[0].text for one in asked]

    with TestClient(create_app(service, None), base_url="http://localhost:8000") as api:
        served = [api.post("/v1/chat/completions", json={"messages": own}).json() for own in said]
    replies = [qa.as_chat().invoke(own) for own in said]
    assert [one["choices"][0]["message"]["content"] for one in served] == [reply.text for reply in replies]
    assert [one["intent"] for one in served] == [reply.response_metadata["intent"] for reply in replies]
    texts = [reply.text.partition("\n\nQuestion taken as")[0] for reply in replies]
    assert texts == [tool.invoke(one) for one in asked] == asyncio.run(by_mcp())


@pytest.mark.parametrize("given", [{}, {"documents": [ASH, ELM]}])
def test_the_named_document_answers_alone_and_several_that_differ_each_answer(two, given):
    named, missing, unnamed, verdict = two.batch(
        [
            {"question": question, **given}
            for question in (
                "which law governs the elm mills agreement",
                "which law governs the oak agreement",
                "Which law governs?",
                "Does the law of Ohio govern?",
            )
        ]
    )
    assert (named.values, named.source, [piece.source for piece in named.evidence]) == (
        ["Utah"],
        "elm.txt",
        ["elm.txt"],
    )
    assert (missing.status, missing.reason, missing.usage.calls) == ("not_found", "no_such_document", 0)
    assert {(part.source, *part.values) for part in unnamed.by_document} == {("ash.txt", "Ohio"), ("elm.txt", "Utah")}
    assert (sorted(unnamed.values), unnamed.flags) == (["Ohio", "Utah"], ["conflict"])
    assert (verdict.status, verdict.values, len(verdict.evidence)) == ("not_found", [], 2)
    [(answer, sources)] = two.with_sources([{"question": "Which law governs?", **given}])
    assert all(sources()[one.document].page_content[one.start : one.end] == one.text for one in answer.evidence)
    assert {"ash.txt: Ohio", "elm.txt: Utah"} < {
        line[:13] for line in two.cite({"question": "Which law governs?", **given}).text.split("\n")
    }


def test_another_tenants_document_is_not_there(two):
    own = two.within({"tenant": "Ash"})
    assert own.invoke("which law governs the elm mills agreement").reason == "no_such_document"
    assert [answer.source for answer in own.ask_each("Which law governs?")] == ["ash.txt"]


def test_an_amendment_or_an_unnamed_person_leaves_an_answer_to_be_checked(two, indexed, scripted):
    amending = 'AMENDMENT\n\nThis is an amendment between Ash Mills Ltd ("Buyer") and Ashwick Tools, Inc. ("Seller").'
    two.index.add(Document(amending, metadata={"source": "more.txt"}))
    answers = [two.invoke("which law governs the ash mills agreement"), next(two.ask_each("Which law governs?"))]
    assert [(one.source, one.flags, one.warnings) for one in answers] == [
        ("ash.txt", ["doubtful"], ["more.txt may change this."])
    ] * 2
    people = indexed(scripted("1. sulfa"), index="people", check_answers=False)
    people.index.add(["Patient: Joan Miller\nAllergic to sulfa.", "Patient: John Miller\nNo allergies."])
    asked = [f"what is {who} allergic to" for who in ("joan", "robert", "Mr. Miller")]
    assert ["doubtful" in answer.flags for answer in people.batch(asked)] == [False, True, True]


def test_which_documents_is_answered_by_all_of_them(two):
    question = "Which agreements are governed by Ohio law?"
    assert two.invoke(question).values == ["ash.txt"]
    assert [(one.source, one.values) for one in two.ask_each(question)] == [("ash.txt", ["yes"]), ("elm.txt", ["no"])]


def test_each_gives_a_table_and_a_spreadsheet(run, write):
    for document in (ASH, ELM):
        write(f"in/{document.metadata['source']}", document.page_content)
    result = run("ask", "When does it expire?", "in", "--each", "--csv", "out.csv")
    rows = list(csv.DictReader(Path("out.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [(row["record"], row["answer"]) for row in rows] == [
        ("in/ash.txt", "two years from its date"),
        ("in/elm.txt", "five years from its date"),
    ]
    assert (result.status, "elm.txt" in result.out, "five years" in result.out) == (0, True, True)


@pytest.mark.parametrize(
    ("question", "values"),
    [
        (
            "What does it say about termination?",
            ["3. Termination. Either party may end it on notice. Orders then lapse."],
        ),
        ("show me clause 4", ["4. Law. The law of Ohio governs this Agreement."]),
        ("What must I do when I resell?", ["(a) it keeps their labels; and", "(b) it tells Seller."]),
        ("Who signed for Seller?", ["Bo Day"]),
        ("What does it say about penguins?", []),
    ],
)
def test_an_answer_is_of_the_size_that_was_asked_for(reader, question, values):
    answer = reader.invoke({"question": question, "document": ASH})
    assert answer.values == values == [piece.text for piece in answer.evidence]


def test_a_summary_is_key_sentences_or_a_chat_models_points_as_far_as_their_figures_hold(reader, scripted):
    asked = {"question": "Summarise this agreement", "document": ASH}
    key = reader.invoke(asked)
    assert key.values[0].endswith('("Seller").')
    assert key.values == [piece.text for piece in key.evidence]
    qa = Quoth(scripted("- Ash buys from Ashwick [1]\n- It lasts 9 years [2]\n- No source [99]"), check_answers=False)
    answer, text = qa.cite(asked)
    assert answer.values == ["Ash buys from Ashwick.", key.values[1]]
    assert text.startswith("- Ash buys from Ashwick. [1]")


@pytest.mark.parametrize(
    ("message", "intent"), [("can i talk to a human", "handoff"), ("is it going to rain tomorrow", "off_topic")]
)
def test_what_is_no_question_about_the_documents_gets_no_verdict(reader, message, intent):
    reply = reader.as_chat(documents=[ASH, ELM]).invoke(message).response_metadata
    answer = Answer(**reply["answer"])
    assert (reply["intent"], answer.status, answer.reason, answer.usage.calls) == (intent, "not_found", "off_topic", 0)


def test_an_answer_with_next_to_no_confidence_is_none(reader):
    job = reader.prepare({"question": "Who?", "document": "Ann."})
    found = _unless_groundless(job.declined(Finding(("Ann",), confidence=0.019)))
    assert (found.status, found.finding.reason) == ("not_found", "unsure")
