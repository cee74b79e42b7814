"""Whatever a model claims, the evidence is the text at its offsets, on its page."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.language_models import FakeListChatModel

from quoth import Quoth
from quoth.documents.pages import Page, bound

WORDS = [
    "Straße",
    "ﬁnal",
    "İzmir",
    "🏠",
    "cafe\u0301",
    "2.5",
    "mg.",
    "physio-\ntherapy",
    "高血压",
    "“Buyer”",
    "\r\n",
    "no",
]
PAGES = st.lists(st.lists(st.sampled_from(WORDS), max_size=12).map(" ".join), max_size=3)
MODEL = FakeListChatModel(responses=[""])


@pytest.fixture(scope="module")
def qa():
    return Quoth(MODEL, judge="google/flan-t5-small")


@settings(max_examples=40)
@given(st.lists(PAGES, min_size=1, max_size=3), st.lists(st.sampled_from(WORDS), max_size=3), st.booleans())
def test_evidence_is_real(qa, files, claimed, is_verdict):
    files = [[*pages, f"Marker{number}."] for number, pages in enumerate(files)]
    documents = [bound(list(map(Page, pages)), f"file {number}") for number, pages in enumerate(files)]
    lines = [" ".join(words.upper().split()) for words in [*claimed, f"marker{len(files) - 1}"]]
    form = "Quote: {}\n" if is_verdict else "- {}\n"
    MODEL.responses = ["".join(map(form.format, lines)) + "Answer: yes" * is_verdict]
    answer = qa.invoke({"question": "Is it?" if is_verdict else "What?", "documents": documents})
    assert answer.evidence[-1].text == f"Marker{len(files) - 1}"
    for piece in answer.evidence:
        assert documents[piece.document].page_content[piece.start : piece.end] == piece.text
        assert piece.text in files[piece.document][piece.page - 1]
