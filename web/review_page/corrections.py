"""Check what a person says of an answer, and enter it in the record's audit."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from langchain_core.documents import Document
from pydantic import Field

from quoth.answers import PERSON, VALUE_TYPES, Answer
from quoth.chains.job import evidence_of
from quoth.chains.request import Request
from quoth.checklists import Item
from quoth.checklists.conditions import spelt
from quoth.documents.spans import Span
from quoth.documents.windows import Passage
from quoth.errors import InputError, unknown
from quoth.reviews import Correction, Said
from quoth.tools.quotes import is_inside, locate
from quoth.web.bodies import Body
from quoth.web.review_page.stored_review import OutdatedError, StoredReview, data_of
from quoth.web.trail import in_words, place

_MOST = 100


class Highlight(Body):
    """Words of the record. Without `start`, their first occurrence in any document is meant."""

    text: str = Field(max_length=20_000)
    document: int = Field(default=0, ge=0)
    start: int | None = Field(default=None, ge=0, description="In Unicode code points.")


class CorrectedAnswer(Body):
    """No values mean that the record does not say. The values of spans are their evidence, if any is given."""

    values: list[str] = Field(default_factory=list, max_length=_MOST)
    evidence: list[Highlight] = Field(default_factory=list, max_length=_MOST)
    replaces_evidence: bool = Field(
        default=False, description="Otherwise an answer that is accepted keeps its own too."
    )


def correct(
    stored: StoredReview,
    id: str,
    given: CorrectedAnswer,
    documents: Sequence[Document],
    seen: int | None,
    by: str | None,
) -> None:
    """The answer's own values accept it."""
    item, before = stored.item(id), _standing(stored, id)
    if before.strategy == "rule":
        raise InputError(f"this question is {in_words(before.route_reason, stored.review())}; correct that first.")
    marks = given.evidence
    if item.type == "spans" and not marks and given.values != before.values:
        marks = [Highlight(text=value) for value in given.values]
    request, places = Request(item.text, tuple(documents)), dict.fromkeys(_placed(mark, documents) for mark in marks)
    evidence = [evidence_of(request, one, "quoted") for one in places]
    spans = [" ".join(piece.text.split()) for piece in evidence] if item.type == "spans" else []
    values = list(dict.fromkeys(spans)) or _checked(item, given.values)
    is_same = values == before.values and before.status != "failed"
    if item.type in VALUE_TYPES and values and not is_same and not data_of(item, values):
        example = {"date": "2024-05-20", "duration": "6 weeks"}.get(item.type, f"25 {item.unit or 'mg'}")
        raise InputError(f"{values[0]!r} is not a {item.type} that can be read in one way; write it like {example}.")
    # Passages that were only the nearest bear nothing out.
    has_own = before.strategy == PERSON or (values and "silence" not in before.flags)
    earlier = {place(piece): piece for piece in before.evidence if is_same and has_own and not spans}
    marked = {place(piece): piece for piece in evidence}
    evidence = (
        [earlier.get(key, marked[key]) for key in marked] if given.replaces_evidence else [*(earlier | marked).values()]
    )
    after = Said(status="answered" if values else "not_found", values=values, evidence=evidence)
    _enter(stored, seen, question=id, by=by, action="accepted" if is_same else "corrected", after=after)


def withdraw(stored: StoredReview, id: str, seen: int | None, by: str | None) -> None:
    own = Said.of(stored.models_answer(stored.item(id)))
    if _standing(stored, id).strategy == PERSON:
        _enter(stored, seen, question=id, by=by, action="withdrawn", after=own)


def _enter(stored: StoredReview, seen: int | None, question: str, **fields: Any) -> None:
    """The same change twice, as from a double click, is one change."""
    before, decision = Said.of(_standing(stored, question)), stored.review().decision
    change = Correction(**fields, question=question, time=datetime.now(UTC), before=before, decision_before=decision)
    earlier = [one for one in stored.audit.corrections if one.question == question]
    if seen not in (None, len(earlier)):
        if earlier and (earlier[-1].by, earlier[-1].after) == (change.by, change.after):
            return
        who = (earlier and earlier[-1].by) or "someone else"
        raise OutdatedError(f"{who} has changed this answer meanwhile, so your change was not saved.")
    stored.audit.corrections.append(change)
    change.decision_after = stored.review().decision


def _standing(stored: StoredReview, id: str) -> Answer:
    return next(answer for answer in stored.review().answers if answer.id == id)


def _checked(item: Item, values: list[str]) -> list[str]:
    if not all(map(str.strip, values)):
        raise InputError("a value is empty; give none if the record does not say.")
    if item.type != "spans" and len(values) > 1:
        raise InputError(f"a {item.type} has one answer, not {len(values)}.")
    if not item.choices:
        return values
    if not values:
        return ["no"] if item.brief.silence_means_no else []
    options = {spelt(choice): choice for choice in item.choices}
    if spelt(values[0]) not in options:
        raise InputError(unknown("answer", values[0], item.choices))
    return [options[spelt(values[0])]]


def _placed(mark: Highlight, documents: Sequence[Document]) -> Passage:
    """A selection that cuts a word or a number is widened to the whole of it."""
    if not (found := _found(mark, [document.page_content for document in documents])):
        raise InputError(f"the words {mark.text[:80]!r} are not in the record.")
    text = documents[found.document].page_content
    start, end = found.span.stripped(text)
    while start > 0 and is_inside(text, start):
        start -= 1
    while end < len(text) and is_inside(text, end):
        end += 1
    return Passage(found.document, Span(start, end))


def _found(mark: Highlight, texts: Sequence[str]) -> Passage | None:
    if mark.start is None:
        return next((Passage(n, span) for n, text in enumerate(texts) if (span := locate(mark.text, text))), None)
    claimed = Passage(mark.document, Span(mark.start, mark.start + len(mark.text)))
    return claimed if mark.text.strip() and mark.document < len(texts) and claimed.of(texts) == mark.text else None
