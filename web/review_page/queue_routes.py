"""The routes that list the stored records, and export one or many."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from quoth.documents import Record
from quoth.web import spreadsheet
from quoth.web.dependencies import Worker
from quoth.web.report import review_html
from quoth.web.review_page import labels
from quoth.web.review_page.queue import Picked, RecordSummary, Totals

router = APIRouter(tags=["Records and corrections"])
Wanted = Annotated[Picked, Query()]


@router.get("/records")
def records(worker: Worker, picked: Wanted) -> list[RecordSummary]:
    """By default the newest first."""
    return worker.queue().page(picked)


@router.get("/queue")
def totals(worker: Worker, picked: Wanted) -> Totals:
    return worker.queue().totals(picked)


@router.get("/queue/report", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
def answers(worker: Worker, picked: Wanted) -> Response:
    """A row for each answer of every record that is picked, whatever the `limit`."""
    reviews = [stored.review() for stored in worker.queue().every(picked)]
    name = _saved("queue", "csv", is_unfinished=any(review.waiting for review in reviews))
    return Response(spreadsheet.audited(reviews), headers=name, media_type="text/csv")


@router.get("/queue/table", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
def table(worker: Worker, picked: Wanted) -> Response:
    """The same with a row for each record."""
    found = [(stored.checklist, stored.review()) for stored in worker.queue().every(picked)]
    name = _saved("table", "csv", is_unfinished=any(review.waiting for _, review in found))
    return Response(spreadsheet.audited_table(found), headers=name, media_type="text/csv")


@router.get("/records/{id}/report", responses={200: {"content": {"text/html": {}, "text/csv": {}}}})
def report(worker: Worker, id: str, format: Literal["html", "csv", "json"] = "html") -> Response:
    """While a question is `waiting`, the file says so, and so does its name."""
    stored = worker.store.get(id)
    review = stored.review()
    name = _saved(f"report-{stored.id}", format, is_unfinished=bool(review.waiting))
    if format == "json":
        return Response(review.model_dump_json(), headers=name, media_type="application/json")
    if format == "csv":
        return Response(spreadsheet.audited([review]), headers=name, media_type="text/csv")
    whole = Record(stored.name, tuple(worker.recent.documents(id)), tuple(stored.audit.files))
    originals = {number: worker.store.original(id, number) for number in worker.store.pictured(id)}
    page = review_html([(review, whole)], stored.checklist.description, originals)
    return Response(page, headers=name, media_type="text/html")


@router.get("/labels", response_class=Response, responses={200: {"content": {"application/jsonl": {}}}})
def labelled(worker: Worker) -> Response:
    """Every accepted or corrected answer, as labelled examples for `quoth learn`."""
    name = _saved("labelled", "jsonl", is_unfinished=False)
    return Response("".join(labels.exported(worker.store)), headers=name, media_type="application/jsonl")


def _saved(stem: str, suffix: str, *, is_unfinished: bool) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{"unfinished-" * is_unfinished}{stem}.{suffix}"'}
