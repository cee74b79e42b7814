"""One HTML file with the answers and the record beside them. It loads nothing, and shows all text as text."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, StrictUndefined, Template
from langchain_core.documents import Document
from markupsafe import Markup

from quoth.answers import Answer
from quoth.documents.pages import source_of
from quoth.documents.records import Record
from quoth.documents.spans import Span
from quoth.errors import InputError
from quoth.reviews import Review
from quoth.web.highlights import pages
from quoth.wording import outcome, own_warnings, short_names, words_for

_FOLDER = Path(__file__).parent


class Refused(NamedTuple):
    """A record that could not be read."""

    record: str
    error: str


def review_html(reviews: Sequence[tuple[Review, Record] | Refused], description: str = "") -> str:
    """The report of one or more reviews, each with the record that it was made from."""
    done = [item for item in reviews if not isinstance(item, Refused)]
    sections = [
        _section(f"r{n}", review.record, review.answers, record.documents, review.needs_review) | {"review": review}
        for n, (review, record) in enumerate(done, 1)
    ]
    refused = [item for item in reviews if isinstance(item, Refused)]
    return _rendered(done[0][0].checklist if done else "Review", description, sections, refused)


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
    return _rendered("Answers", "", sections, [])


def _section(
    id: str, name: str, answers: Sequence[Answer], documents: Sequence[Document], doubts: Mapping[str, str]
) -> dict[str, Any]:
    spans: list[dict[str, Span]] = [{} for _ in documents]
    for number, answer in enumerate(answers, 1):
        for place, piece in enumerate(answer.evidence, 1):
            span = Span(piece.start, piece.end)
            if piece.document >= len(documents) or span.of(documents[piece.document].page_content) != piece.text:
                raise InputError(f"{name}: these are not the documents from which the answers came.")
            spans[piece.document][f"{id}-q{number}-e{place}"] = span
    return {
        "id": id,
        "name": name,
        "files": short_names(source_of(document, n) for n, document in enumerate(documents)),
        "answers": [(answer, doubts.get(str(answer.id))) for answer in answers],
        "documents": [(source_of(d, n), pages(d, spans[n])) for n, d in enumerate(documents)],
    }


def _rendered(title: str, description: str, sections: list[dict[str, Any]], refused: Sequence[Refused]) -> str:
    style, script = ((_FOLDER / name).read_text(encoding="utf-8") for name in ("report.css", "report.js"))
    style_hash, script_hash = (base64.b64encode(hashlib.sha256(s.encode()).digest()).decode() for s in (style, script))
    return _template().render(
        title=title,
        description=description,
        sections=sections,
        refused=refused,
        style=Markup(style),
        script=Markup(script),
        policy=f"default-src 'none'; img-src data:; style-src 'sha256-{style_hash}'; script-src 'sha256-{script_hash}'",
    )


@cache
def _template() -> Template:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"outcome": outcome, "own_warnings": own_warnings, "words": words_for}
    return environment.from_string((_FOLDER / "report.html").read_text(encoding="utf-8"))
