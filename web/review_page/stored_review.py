"""A record under review: what the models and people have said of it, and the Review that follows from that."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from pydantic import BaseModel, Field

from quoth.answers import NOT_ASKED, PERSON, VALUE_TYPES, VERDICTS, Answer, QuestionType
from quoth.chains import review
from quoth.checklists import Checklist, Item
from quoth.checklists.files import parse_checklist
from quoth.documents import Span
from quoth.errors import InputError
from quoth.reviews import Audit, Correction, Review
from quoth.tools.quantities.values import Conventions, value_at
from quoth.web.spreadsheet import cell
from quoth.wording import outcome

# How a typed question's id begins. No id of a checklist has a space.
TYPED = "question "
_parsed = lru_cache(maxsize=64)(parse_checklist)


class NotFoundError(InputError):
    """There is no such record or question."""


class OutdatedError(InputError):
    """Someone else has changed the answer."""


class TypedQuestion(BaseModel):
    """A question that is not from a checklist."""

    id: str
    text: str
    type: QuestionType
    choices: tuple[str, ...] = ()
    unit: str | None = None


class StoredReview(BaseModel):
    """As it is stored. It keeps its checklist's text and threshold, so that no later change of those alters it."""

    id: str
    name: str
    checklist_name: str = "Questions"
    checklist_text: str | None = None
    typed: list[TypedQuestion] = Field(default_factory=list)
    min_confidence: float
    unread: list[str]
    # That of the server to which it was uploaded, as `Filter.spelling`.
    filter: str | None = None
    # If it is from a run: the folder to which the names of its files are relative.
    folder: str | None = None
    # The models' own, by question id. People's are in `audit.corrections`.
    answers: dict[str, Answer] = Field(default_factory=dict)
    audit: Audit

    @property
    def checklist(self) -> Checklist:
        """With the typed questions at its end."""
        name, text = self.checklist_name, self.checklist_text
        base = _parsed(text, name, name) if text else Checklist(name, ())
        typed = [
            Item(one.id, one.text, one.type, one.choices or VERDICTS * (one.type == "verdict"), unit=one.unit)
            for one in self.typed
        ]
        return replace(base, questions=(*base.questions, *typed))

    @property
    def added(self) -> list[str]:
        return [one.id for one in self.typed if one.id.startswith(TYPED)]

    def blocking(self, found: Review) -> list[str]:
        return review.blocking(self.checklist, found, self.min_confidence)

    def item(self, id: str) -> Item:
        if not (found := next((item for item in self.checklist.questions if item.id == id), None)):
            raise NotFoundError("the record has no such question.")
        return found

    def review(self) -> Review:
        """A question that waits for the model is `failed`, so that it is never taken for an absence."""
        checklist, latest = self.checklist, {change.question: change for change in self.audit.corrections}
        found = review.in_rounds(
            checklist, lambda items: [self._answer(item, latest.get(item.id)) for item in items], self.min_confidence
        )
        return review.decided(checklist, self.name, found, self.min_confidence, self.unread, self.audit)

    def due(self, tried: set[str]) -> list[Item]:
        """The first round that has questions with no answer or a failed one, other than those `tried`."""
        lacking = {answer.id for answer in self.review().answers if answer.status == "failed"} - tried
        rounds = ([item for item in items if item.id in lacking] for items in self.checklist.rounds())
        return next(filter(None, rounds), [])

    def models_answer(self, item: Item) -> Answer:
        return self.answers.get(item.id) or failed(item, NOT_ASKED)

    def _answer(self, item: Item, change: Correction | None) -> Answer:
        own = self.models_answer(item)
        if not change or change.action == "withdrawn":
            return own
        is_same = (own.status, own.values) == (change.after.status, change.after.values)
        was = "" if is_same or own.status == "failed" else f"; {own.strategy} had said {outcome(own)}"
        data = own.data if is_same else data_of(item, change.after.values)
        return Answer(
            **dict(change.after),
            question=item.text,
            id=item.id,
            type=item.type,
            data=data,
            reason=None if change.after.values else "absent",
            coverage=own.coverage,
            reasoning=own.reasoning if is_same else _as_read(data, item),
            strategy=PERSON,
            route_reason=f"{'accepted' if is_same else 'corrected'} by {change.by or 'a person'}{was}",
        )


def data_of(item: Item, values: Sequence[str]) -> list[Any]:
    """Of what a person wrote. Empty if it cannot be read whole and without doubt, as "1 500" and "9OO" cannot."""
    data = []
    for words in values if (kind := next((one for one in VALUE_TYPES if one == item.type), None)) else ():
        found = kind and value_at(kind, words, Span(0, len(words)), Conventions.of(values), item.unit)
        if (
            found
            and not found.doubt
            and not re.search(r"\d|\0\w", f"{words[: found.span.start]}\0{words[found.span.end :]}")
        ):
            data.append(found.data)
    return data


def _as_read(data: Sequence[Any], item: Item) -> str | None:
    """So that a person sees what the rule makes of their figure."""
    if not data or item.type not in ("number", "date", "duration"):
        return None
    return f"read as {cell(data[0], replace(item, unit=None))}"


def failed(item: Item, error: str) -> Answer:
    return Answer(
        question=item.text, id=item.id, type=item.type, status="failed", coverage=0, strategy="none", error=error
    )
