"""People's answers as labelled examples: for `quoth learn`, and as demonstrations."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice

from langchain_core.documents import Document

from quoth.answers import PERSON, Answer, found_as
from quoth.checklists import Item
from quoth.documents.examples import Example
from quoth.documents.sentences import sentence_of
from quoth.documents.spans import Span
from quoth.documents.windows import Passage, merged
from quoth.web.review_page.store import ReviewStore
from quoth.web.review_page.stored_review import StoredReview
from quoth.web.trail import trail

# In characters: the longest record that is demonstrated whole, where it has no evidence to stand for it.
_SHORT = 3000


def exported(store: ReviewStore) -> Iterator[str]:
    """JSON Lines. Evidence that was only retrieved for a model is no label, though its answer was accepted."""
    for stored in store.corrected():
        whole = "\n\n".join(document.page_content for document in store.documents(stored.id))
        entries = trail(stored.review())
        for answer in _labels(stored):
            row = {"id": f"{stored.id}/{answer.id}", "question": answer.question, "type": answer.type}
            said = {
                "answers": answer.values,
                "evidence": _quotes(answer),
                "choices": stored.item(str(answer.id)).choices,
                "audit": [str(entry) for entry in entries if entry.question == answer.id],
            }
            yield json.dumps({**row, **said, "document": whole}) + "\n"


def demonstrations(
    store: ReviewStore, own: StoredReview, items: Iterable[Item], count: int
) -> dict[str, tuple[Example, ...]]:
    """For each question, its latest labels on other records, each cut to the sentences of its evidence."""
    hashes = {file.sha256 for file in own.audit.files}
    others = [stored for stored in store.corrected() if hashes.isdisjoint(file.sha256 for file in stored.audit.files)]
    others = [stored for stored in others if stored.filter == own.filter]
    labels = [(stored, answer) for stored in others for answer in _labels(stored)]
    documents = cache(store.documents)

    def examples(item: Item) -> Iterator[Example]:
        for stored, answer in labels:
            is_same = answer.question == item.text and stored.item(str(answer.id)).choices == item.choices
            if is_same and answer.type == item.type and (text := _excerpt(answer, documents(stored.id))):
                yield Example(
                    item.text, text, tuple(answer.values), found_as(item.type), tuple(_quotes(answer)), item.choices
                )

    return {item.id: tuple(islice(examples(item), count)) for item in items}


def _labels(stored: StoredReview) -> list[Answer]:
    return [answer for answer in stored.review().answers if answer.strategy == PERSON]


def _quotes(answer: Answer) -> list[str]:
    return [piece.text for piece in answer.evidence if piece.origin == "quoted"]


def _excerpt(answer: Answer, documents: Sequence[Document]) -> str:
    texts = [document.page_content for document in documents]
    around = [Passage(p.document, sentence_of(Span(p.start, p.end), texts[p.document])) for p in answer.evidence]
    if around:
        return "\n[...]\n".join(passage.of(texts) for passage in merged(around, texts))
    return "\n\n".join(texts) if sum(map(len, texts)) <= _SHORT else ""
