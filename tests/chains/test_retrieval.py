import pytest
from langchain_core.documents import Document

from quoth import Quoth, QuothError

FILLER = "The garden is mown on Fridays, and the hedges are trimmed twice a year by a firm from the next town. " * 2
LEASE = f"{FILLER}\n\n{FILLER}\n\n{FILLER}The lease was signed by Ann Lee.\n\n{FILLER}"
ACME = Document(LEASE, metadata={"source": "flat_lease.pdf", "tenant": "acme", "page_starts": [0, 300, 600]})
ZETA = Document("The lease was signed by Bo Day.", metadata={"source": "secret.txt", "tenant": "zeta"})
ASKED = {"question": "Who signed the lease?", "filter": {"tenant": "acme"}}


def test_a_chat_model_sees_one_tenant_and_evidence_points_into_the_whole_document(indexed, scripted):
    model = scripted("1. Ann Lee\n2. Bo Day")
    qa = indexed(model, index_passages=2)
    qa.index.add([ACME, ZETA])
    [(answer, sources)] = qa.with_sources([ASKED])
    [piece] = answer.evidence
    assert "Bo Day" not in model.prompts[0]
    assert "Title: flat lease" in model.prompts[0]
    assert (answer.values, piece.source, piece.page) == (["Ann Lee"], "flat_lease.pdf", 3)
    assert (
        sources()[piece.document].page_content[piece.start : piece.end] == LEASE[piece.start : piece.end] == "Ann Lee"
    )
    assert piece.metadata == {"source": "flat_lease.pdf", "tenant": "acme"}
    assert (answer.flags, round(answer.coverage, 1)) == (["partly_read"], 0.5)
    assert "best 2 of the index's 4 passages" in answer.route_reason


def test_the_overlapping_parts_of_a_paragraph_are_shown_once(indexed, scripted):
    model, text = scripted("1. room 39"), " ".join(f"The lease names room {n} as a store." for n in range(40))
    qa = indexed(model)
    qa.index.add(text)
    [piece] = qa.invoke("Which room?").evidence
    assert (model.prompts[0].count(text), model.prompts[0].count("<document>")) == (1, 1)
    assert text[piece.start : piece.end] == "room 39"


def test_silence_is_absence_only_if_everything_was_read(indexed, scripted):
    qa = indexed(scripted("None"))
    qa.index.add([ACME, ZETA])
    some, every, none = qa.batch([ASKED | {"filter": {"tenant": tenant}} for tenant in ("acme", "zeta", "other")])
    assert [(a.status, a.reason) for a in (some, every, none)] == [
        ("not_found", r) for r in ("unsure", "absent", "absent")
    ]
    assert (every.coverage, none.strategy, none.usage.calls) == (1, "retrieval", 0)
    assert none.warnings == ["No document in the index matches the filter."]


def test_given_documents_replace_the_index_and_are_filtered_too(indexed, scripted):
    model = scripted("1. Ann Lee")
    answer = indexed(model).invoke(ASKED | {"documents": [ZETA, "Cy Fox signed.", ACME]})
    assert (answer.evidence[0].document, answer.coverage) == (2, 1)
    assert "Bo Day" not in model.prompts[0]
    assert "Cy Fox" not in model.prompts[0]
    assert Quoth(model).invoke(ASKED | {"documents": [ZETA]}).warnings == ["No document matches the filter."]


@pytest.mark.parametrize(
    ("given", "message"),
    [({"documents": []}, "no document"), ({"filter": ""}, "`filter`"), ({}, "idx: there is no index")],
)
def test_nothing_is_guessed_about_what_to_search(indexed, given, message):
    with pytest.raises(QuothError, match=message):
        indexed().invoke({"question": "Who signed?", **given})


def test_a_question_is_not_its_own_example_whatever_is_retrieved(indexed, scripted):
    model = scripted("None")
    labelled = [{"question": q, "document": "Cy Fox signed.", "answers": ["Cy Fox"]} for q in ("Who signed?", "Who?")]
    qa = indexed(model, examples=labelled, strategy="few_shot")
    qa.index.add(ZETA)
    qa.invoke("Who signed?")
    assert model.prompts[0].count("Question: Who signed?") == model.prompts[0].count("Question: Who?") == 1
