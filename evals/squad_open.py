"""SQuAD with no paragraph given: the questions are answered from an index of all the file's paragraphs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress

from langchain_core.documents import Document

from quoth.answers import Answer
from quoth.chains.quoth import Quoth
from quoth.documents.examples import Example
from quoth.errors import NoIndexError, UnavailableError
from quoth.evals.squad import Paragraph
from quoth.retrievers.index.index import Index

DEPTHS = (1, 5)


def documents(paragraphs: Sequence[Paragraph]) -> list[Document]:
    numbers = Counter[str]()
    found = []
    for title, text in paragraphs:
        numbers[title] += 1
        found.append(Document(text, metadata={"source": f"{title}, paragraph {numbers[title]}", "title": title}))
    return found


def fill(index: Index, paragraphs: Sequence[Paragraph]) -> None:
    """An index that holds anything else is its user's own corpus, and is searched as it is."""
    own = documents(paragraphs)
    with suppress(NoIndexError):
        if set(index.sources()) - {document.metadata["source"] for document in own}:
            return
    index.add(own)


def rank(index: Index, example: Example) -> int | None:
    """From 1, of the first passage that is the question's paragraph, is a part of it, or holds it."""
    paragraph = example.document.strip()
    found = (hit.page_content for hit in index.search(example.question, max(DEPTHS)))
    return next((rank for rank, text in enumerate(found, 1) if text in paragraph or paragraph in text), None)


def recall(ranks: Sequence[int | None]) -> dict[str, float]:
    return {f"recall@{k}": 100 * sum(rank is not None and rank <= k for rank in ranks) / len(ranks) for k in DEPTHS}


class Run:
    def __init__(self, paragraphs: Sequence[Paragraph], questions: Sequence[Example]) -> None:
        self._paragraphs, self._questions = paragraphs, questions
        self.ranks: list[int | None] = []

    def answers(self, qa: Quoth) -> Iterator[Answer]:
        fill(qa.index, self._paragraphs)
        self.ranks.clear()
        asked = ({"id": e.id, "question": e.question, "type": e.type} for e in self._questions)
        for example, answer in zip(self._questions, qa.answer_each(asked), strict=True):
            found = None
            with suppress(UnavailableError):
                found = rank(qa.index, example)
            self.ranks.append(found)
            yield answer
