"""SQuAD with no paragraph given: the questions are answered from an index of all the file's paragraphs."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from langchain_core.documents import Document
from langsmith import tracing_context

from quoth.answers import Answer
from quoth.chains.quoth import Quoth
from quoth.errors import NoIndexError, UnavailableError
from quoth.evals.samples import Sample
from quoth.evals.squad import Paragraph
from quoth.evals.tallies import Tally, ratio, summed
from quoth.retrievers.index.index import Index

DEPTHS = (1, 5)


def documents(paragraphs: Sequence[Paragraph]) -> list[Document]:
    numbers = Counter[str]()
    found = []
    for title, text in paragraphs:
        numbers[title] += 1
        found.append(Document(text, metadata={"source": f"{title}, paragraph {numbers[title]}", "title": title}))
    return found


def rank(index: Index, question: str, paragraph: str) -> int | None:
    """From 1, of the first passage that is the question's paragraph, is a part of it, or holds it."""
    paragraph = paragraph.strip()
    found = (hit.page_content for hit in index.search(question, max(DEPTHS)))
    return next((rank for rank, text in enumerate(found, 1) if text in paragraph or paragraph in text), None)


def recall(rank: int | None) -> Tally:
    return summed(ratio(f"recall@{k}", 100 * (rank is not None and rank <= k)) for k in DEPTHS)


class Corpus:
    def __init__(self, paragraphs: Sequence[Paragraph]) -> None:
        self._documents = documents(paragraphs)
        self._index: Index | None = None

    def fill(self, qa: Quoth) -> None:
        """An index that holds anything else is its user's own corpus, and is searched as it is."""
        self._index = qa.index
        with suppress(NoIndexError):
            if set(qa.index.sources()) - {document.metadata["source"] for document in self._documents}:
                return
        qa.index.add(self._documents)

    def opened(self, sample: Sample) -> Sample:
        """The same question without its paragraph."""

        def tally(answer: Answer) -> Tally:
            assert self._index
            found = None
            # This search is no part of the answer, so it gets no trace.
            with suppress(UnavailableError), tracing_context(enabled=False):
                found = rank(self._index, sample.request.question, sample.request.texts[0])
            return sample.tally(answer) | recall(found)

        return replace(sample, request=replace(sample.request, documents=(), titles=()), tally=tally)
