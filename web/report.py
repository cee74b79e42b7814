"""One HTML file with the answers and the record beside them. It loads nothing, and shows all text as text."""

from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple

from langchain_core.documents import Document

from quoth.answers import Answer, Evidence
from quoth.documents.originals import Original
from quoth.documents.pages import source_of
from quoth.documents.records import Record
from quoth.documents.spans import Span
from quoth.errors import InputError
from quoth.reviews import Review
from quoth.web.highlights import Highlighted
from quoth.web.pages import rendered
from quoth.web.trail import in_words, trail, unfinished_note, wordings
from quoth.wording import short_names

# Each takes about 100 KB.
MAX_PICTURES = 300


class Refused(NamedTuple):
    """A record that could not be read."""

    record: str
    error: str


def review_html(
    reviews: Sequence[tuple[Review, Record] | Refused],
    description: str = "",
    originals: Mapping[int, Original] | None = None,
) -> str:
    """The report of one or more reviews, each with the record that it was made from.

    `originals` are the files of a single record's documents, by their numbers, if they are not on the disk.
    """
    done = [item for item in reviews if not isinstance(item, Refused)]
    sections = [
        _section(f"r{n}", review.record, review.answers, record.documents, originals or {}) | {"review": review}
        for n, (review, record) in enumerate(done, 1)
    ]
    refused = [item for item in reviews if isinstance(item, Refused)]
    title = done[0][0].checklist if done else "Review"
    return _rendered(title=title, description=description, sections=sections, refused=refused)


def answers_html(asked: Sequence[tuple[Answer, Sequence[Document]]]) -> str:
    """The report of answers, each with its documents. Those on the same documents stand together."""
    groups: dict[tuple[str, ...], tuple[list[Answer], Sequence[Document]]] = {}
    for answer, documents in asked:
        key = tuple(text for n, d in enumerate(documents) for text in (source_of(d, n), d.page_content))
        groups.setdefault(key, ([], documents))[0].append(answer)
    sections = [
        _section(f"r{n}", ", ".join(key[::2]), answers, documents, {}) | {"review": None}
        for n, (key, (answers, documents)) in enumerate(groups.items(), 1)
    ]
    return _rendered(title="Answers", description="", sections=sections, refused=[])


def _rendered(**values: Any) -> str:
    helpers = {"trail": trail, "wordings": wordings, "in_words": in_words, "unfinished_note": unfinished_note}
    return rendered("report", **values, **helpers, pictures=count(1).__next__, most_pictures=MAX_PICTURES)


def _section(
    id: str, name: str, answers: Sequence[Answer], documents: Sequence[Document], originals: Mapping[int, Original]
) -> dict[str, Any]:
    pieces: list[dict[str, Evidence]] = [{} for _ in documents]
    for number, answer in enumerate(answers, 1):
        for place, piece in enumerate(answer.evidence, 1):
            span = Span(piece.start, piece.end)
            if piece.document >= len(documents) or span.of(documents[piece.document].page_content) != piece.text:
                raise InputError(f"{name}: these are not the documents from which the answers came.")
            pieces[piece.document][f"{id}-q{number}-e{place}"] = piece
    return {
        "id": id,
        "name": name,
        "files": short_names(source_of(document, n) for n, document in enumerate(documents)),
        "answers": answers,
        "documents": ((source_of(d, n), Highlighted(d, pieces[n], originals.get(n))) for n, d in enumerate(documents)),
    }
