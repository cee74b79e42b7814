"""The routes that give a stored record's text and pages."""

from typing import Annotated

from fastapi import APIRouter, Path, Query, Response
from pydantic import BaseModel

from quoth.documents.originals import MEDIA_TYPE
from quoth.documents.pages import page_starts, source_of
from quoth.web.dependencies import Worker
from quoth.web.sheets import Layout, sheets_of

router = APIRouter(tags=["Records and corrections"])
Number = Annotated[int, Path(ge=0, le=10**6)]


class RecordText(BaseModel):
    source: str
    text: str
    page_starts: list[int]


class SheetPlace(BaseModel):
    """A page, or a part of a text that has none. Offsets are in Unicode code points."""

    document: int
    source: str
    page: int | None
    start: int
    end: int
    has_picture: bool


@router.get("/records/{id}/text")
def text(worker: Worker, id: str) -> list[RecordText]:
    return [
        RecordText(source=source_of(one, n), text=one.page_content, page_starts=list(page_starts(one.metadata)))
        for n, one in enumerate(worker.recent.documents(id))
    ]


@router.get("/records/{id}/sheets")
def sheets(worker: Worker, id: str) -> list[SheetPlace]:
    documents = worker.recent.documents(id)
    pictured = worker.store.pictured(id)
    return [
        SheetPlace(
            document=n, source=source_of(documents[n], n), page=page, start=start, end=end, has_picture=n in pictured
        )
        for n, page, (start, end) in sheets_of(documents)
    ]


@router.get("/records/{id}/layouts")
def layouts(
    worker: Worker, id: str, offset: Annotated[int, Query(ge=0)] = 0, limit: Annotated[int, Query(ge=1, le=50)] = 10
) -> list[Layout]:
    """For some of the sheets: the text, its blocks and its ticks."""
    documents = worker.recent.documents(id)
    wanted = sheets_of(documents)[offset : offset + limit]
    return [Layout.of(span.of(documents[number].page_content)) for number, _, span in wanted]


@router.get(
    "/records/{id}/pages/{document}/{page}", response_class=Response, responses={200: {"content": {MEDIA_TYPE: {}}}}
)
def picture(worker: Worker, id: str, document: Number, page: Number) -> Response:
    """The page to which the `boxes` of evidence refer. Documents count from 0, and pages from 1."""
    return Response(worker.store.original(id, document).picture(page), media_type=MEDIA_TYPE)
