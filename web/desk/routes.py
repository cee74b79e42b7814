"""The routes behind the review page."""

import asyncio
from datetime import datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Query, Response, UploadFile
from pydantic import BaseModel

from quoth.answers import NOT_ASKED
from quoth.documents import Record
from quoth.documents.pages import page_starts, source_of
from quoth.reviews import Decision, Review
from quoth.web import spreadsheet
from quoth.web.bodies import Body
from quoth.web.desk import corrections, labels, uploads
from quoth.web.desk.cases import Case
from quoth.web.desk.desk import Desk
from quoth.web.offer import Offer
from quoth.web.report import review_html

Seen = Annotated[
    int | None, Query(description="How many corrections of this question you know of. With any other number, 409.")
]


class Listed(BaseModel):
    id: str
    name: str
    checklist: str
    time: datetime
    decision: Decision | None
    to_check: int


class State(BaseModel):
    """`waiting` has the ids of the questions that no model has answered yet, and `choices` each question's options."""

    id: str
    review: Review
    choices: dict[str, tuple[str, ...]]
    waiting: list[str]
    running: bool


class Shown(BaseModel):
    source: str
    text: str
    page_starts: list[int]


class Question(Body):
    question: str


def routes(offer: Offer, desk: Desk) -> APIRouter:
    router, book = APIRouter(tags=["Records and corrections"]), desk.book

    def state(case: Case, was_running: bool = False) -> State:
        review, choices = case.review(), {item.id: item.choices for item in case.checklist.questions}
        waiting = [str(answer.id) for answer in review.answers if answer.error == NOT_ASKED]
        running = was_running or desk.is_running(case.id)
        return State(id=case.id, review=review, choices=choices, waiting=waiting, running=running)

    @router.post("/records", status_code=201)
    async def upload(
        files: list[UploadFile], checklist: Annotated[str, Form()] = "", question: Annotated[str, Form()] = ""
    ) -> State:
        """Store the files' text as one record, and start on a checklist, a question or both."""
        chosen = offer.checklist(checklist) if checklist else None
        sent = [(one.filename or "", one.file) for one in files]
        record = await offer.qa.scheduler.call(uploads.record_of, sent, offer.qa.settings.cache_dir)
        case = await offer.qa.scheduler.call(desk.open, record, chosen, question.strip())
        desk.start(case.id)
        return state(case)

    @router.get("/records")
    def records(
        limit: Annotated[int, Query(ge=1, le=1000)] = 100, offset: Annotated[int, Query(ge=0, le=10**9)] = 0
    ) -> list[Listed]:
        """The newest first."""
        return [_listed(case) for case in book.cases(limit, offset)]

    @router.get("/records/{id}")
    def record(id: str) -> State:
        """The review as it stands. Ask again while it is `running`."""
        # The last answer may be stored just after the record was read.
        was_running = desk.is_running(id)
        return state(book.case(id), was_running)

    @router.delete("/records/{id}", status_code=204)
    async def delete(id: str) -> None:
        """Delete the record, its text and its corrections."""
        await asyncio.to_thread(book.delete, id)
        desk.stop(id)

    @router.get("/records/{id}/text")
    def text(id: str) -> list[Shown]:
        return [
            Shown(source=source_of(one, n), text=one.page_content, page_starts=list(page_starts(one.metadata)))
            for n, one in enumerate(book.documents(id))
        ]

    @router.post("/records/{id}/questions")
    async def ask(id: str, body: Question) -> State:
        return state(await desk.change(id, lambda case: desk.add_question(case, body.question)))

    @router.post("/records/{id}/run")
    async def run(id: str) -> State:
        """Ask the questions that failed, or that were left when a server was killed."""
        case = await asyncio.to_thread(book.case, id)
        desk.start(id)
        return state(case)

    @router.put("/records/{id}/answers/{question}")
    async def correct(id: str, question: str, body: corrections.Verdict, seen: Seen = None) -> State:
        """Accept or correct an answer. It is on the disk before the reply is sent."""
        documents = await asyncio.to_thread(book.documents, id)
        return state(await desk.change(id, lambda case: corrections.correct(case, question, body, documents, seen)))

    @router.delete("/records/{id}/answers/{question}")
    async def withdraw(id: str, question: str, seen: Seen = None) -> State:
        """Let the model's answer stand again. The audit keeps both steps."""
        return state(await desk.change(id, lambda case: corrections.withdraw(case, question, seen)))

    @router.get("/records/{id}/report", responses={200: {"content": {"text/html": {}, "text/csv": {}}}})
    def report(id: str, format: Literal["html", "csv", "json"] = "html") -> Response:
        case = book.case(id)
        review, saved = case.review(), {"Content-Disposition": f'attachment; filename="report.{format}"'}
        if format == "json":
            return Response(review.model_dump_json(), headers=saved, media_type="application/json")
        if format == "csv":
            return Response(spreadsheet.as_csv([review]), headers=saved, media_type="text/csv")
        whole = Record(case.name, tuple(book.documents(id)), tuple(case.audit.files))
        page = review_html([(review, whole)], case.checklist.description)
        return Response(page, headers=saved, media_type="text/html")

    @router.get("/labels", response_class=Response, responses={200: {"content": {"application/jsonl": {}}}})
    def labelled() -> Response:
        """Every accepted or corrected answer, as labelled examples for `quoth learn`."""
        saved = {"Content-Disposition": 'attachment; filename="labelled.jsonl"'}
        return Response("".join(labels.exported(book)), headers=saved, media_type="application/jsonl")

    return router


def _listed(case: Case) -> Listed:
    review = case.review()
    shown = {"name": case.name, "checklist": review.checklist, "time": case.audit.time, "decision": review.decision}
    return Listed(id=case.id, to_check=len(review.needs_review), **shown)
