"""The routes that add a record, give its review, and change it."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Form, Query, UploadFile
from pydantic import BaseModel, Field

from quoth.reviews import Review
from quoth.web.bodies import Body
from quoth.web.dependencies import CurrentService, Worker
from quoth.web.review_page import corrections, edits, uploads
from quoth.web.review_page.stored_review import StoredReview
from quoth.web.review_page.worker import ReviewWorker
from quoth.web.trail import Entry, in_words, trail

router = APIRouter(tags=["Records and corrections"])
Seen = Annotated[
    int | None, Query(description="How many corrections of this question you know of. With any other number, 409.")
]
By = Annotated[str | None, Query(max_length=100, description="Who makes the change, for the audit.")]


class ReviewState(BaseModel):
    """The lists and the keys are ids of questions. `blocking` may also have the key of unread files."""

    id: str
    review: Review
    choices: dict[str, tuple[str, ...]]
    waiting: list[str]
    running: bool
    blocking: list[str]
    added: list[str] = Field(description="Those that were typed, which may be changed or removed.")
    causes: dict[str, str] = Field(description="Why it needs a person or was not asked, in words without ids.")
    trail: list[Entry]


class Question(Body):
    question: str


class Name(Body):
    name: str = Field(max_length=1000)


@router.post("/records", status_code=201)
async def upload(
    service: CurrentService,
    worker: Worker,
    files: list[UploadFile],
    checklist: Annotated[str, Form()] = "",
    question: Annotated[str, Form()] = "",
    name: Annotated[str, Form(max_length=1000)] = "",
) -> ReviewState:
    """Store the files as one record, and start on a checklist, a question or both."""
    chosen = service.checklist(checklist) if checklist else None
    sent = [(one.filename or "", one.file) for one in files]
    record, originals = await service.qa.scheduler.call(uploads.record_of, sent, name, service.qa.settings.cache_dir)
    stored = await service.qa.scheduler.call(worker.open, record, originals, chosen, question.strip())
    worker.start(stored.id)
    return _state(worker, stored)


@router.get("/records/{id}")
def record(worker: Worker, id: str) -> ReviewState:
    """The review as it stands. Ask again while it is `running`."""
    # The last answer may be stored just after the record was read.
    was_running = worker.is_running(id)
    return _state(worker, worker.store.get(id), was_running)


@router.patch("/records/{id}")
async def rename(worker: Worker, id: str, body: Name, by: By = None) -> ReviewState:
    return await _changed(worker, id, partial(edits.rename, name=body.name, by=by))


@router.delete("/records/{id}", status_code=204)
async def delete(worker: Worker, id: str) -> None:
    """Delete the record, its text, its pages and its corrections."""
    await asyncio.to_thread(worker.store.delete, id)
    worker.stop(id)


@router.post("/records/{id}/questions")
async def ask(worker: Worker, id: str, body: Question, by: By = None) -> ReviewState:
    return await _changed(worker, id, partial(edits.add_question, qa=worker.qa, text=body.question, by=by))


@router.put("/records/{id}/questions/{question}")
async def reword(worker: Worker, id: str, question: str, body: Question, by: By = None) -> ReviewState:
    """Of a typed question, which gets a new id and is asked afresh."""
    return await _changed(worker, id, partial(edits.reword, qa=worker.qa, id=question, text=body.question, by=by))


@router.delete("/records/{id}/questions/{question}")
async def remove(worker: Worker, id: str, question: str, by: By = None) -> ReviewState:
    return await _changed(worker, id, partial(edits.remove_question, id=question, by=by))


@router.post("/records/{id}/run")
async def run(worker: Worker, id: str) -> ReviewState:
    """Ask the questions that failed, or that were left when a server was killed."""
    stored = await asyncio.to_thread(worker.store.get, id)
    worker.start(id)
    return _state(worker, stored)


@router.put("/records/{id}/answers/{question}")
async def correct(
    worker: Worker, id: str, question: str, body: corrections.CorrectedAnswer, seen: Seen = None, by: By = None
) -> ReviewState:
    """Accept or correct an answer. It is on the disk before the reply is sent."""
    documents = await asyncio.to_thread(worker.recent.documents, id)
    change = partial(corrections.correct, id=question, given=body, documents=documents, seen=seen, by=by)
    return await _changed(worker, id, change)


@router.delete("/records/{id}/answers/{question}")
async def withdraw(worker: Worker, id: str, question: str, seen: Seen = None, by: By = None) -> ReviewState:
    """Let the model's answer stand again. The audit keeps both steps."""
    return await _changed(worker, id, partial(corrections.withdraw, id=question, seen=seen, by=by))


async def _changed(worker: ReviewWorker, id: str, how: Callable[[StoredReview], None]) -> ReviewState:
    return _state(worker, await worker.change(id, how))


def _state(worker: ReviewWorker, stored: StoredReview, was_running: bool = False) -> ReviewState:
    review = stored.review()
    skipped = {str(answer.id): answer.route_reason for answer in review.answers if answer.strategy == "rule"}
    return ReviewState(
        id=stored.id,
        review=review,
        choices={item.id: item.choices for item in stored.checklist.questions},
        waiting=review.waiting,
        running=was_running or worker.is_running(stored.id),
        blocking=stored.blocking(review),
        added=stored.added,
        causes={id: in_words(cause, review) for id, cause in (skipped | review.needs_review).items()},
        trail=trail(review),
    )
