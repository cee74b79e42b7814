"""The records as a queue: where each one stands, and those that a reviewer has picked, in their order."""

import json
from collections.abc import Collection, Iterator
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from quoth.answers import PERSON
from quoth.reviews import Decision
from quoth.web.review_page.store import ReviewStore
from quoth.web.review_page.stored_review import StoredReview
from quoth.web.trail import wordings

State = Literal["waiting", "running", "to_check", "done"]
_STATE = """CASE WHEN record IN (SELECT value FROM json_each(:running)) THEN 'running'
    WHEN waiting OR record IN (SELECT value FROM json_each(:queued)) THEN 'waiting'
    WHEN to_check THEN 'to_check' ELSE 'done' END"""
_PICKED = f"""FROM own WHERE coalesce({_STATE} = :state, :state IS NULL)
    AND coalesce(decision = :decision, :decision IS NULL) AND coalesce(checklist = :checklist, :checklist IS NULL)
    AND (:blocking IS NULL OR :blocking IN (SELECT value FROM json_each(blocking)))"""
_ORDERS = {
    "time": "-number",
    "name": "name COLLATE NOCASE",
    "state": f"instr('to_check running waiting done', {_STATE})",
    "decision": "coalesce(nullif(instr('needs_review met not_met', decision), 0), 99)",
    "blocking": "-json_array_length(blocking)",
}


class Picked(BaseModel):
    """Which records are wanted, and in which order."""

    state: State | None = None
    decision: Decision | None = None
    checklist: str | None = None
    blocking: str | None = Field(default=None, description="The wording of a question that blocks the decision.")
    sort: Literal["time", "name", "state", "decision", "blocking"] = "time"
    reverse: bool = False
    limit: int = Field(default=100, ge=1, le=1000)
    offset: int = Field(default=0, ge=0, le=10**9)


class Cell(BaseModel):
    id: str
    question: str
    status: str
    reason: str | None
    values: list[str]
    needs_review: bool
    is_settled: bool


class RecordSummary(BaseModel):
    """`blocking` has the wording, by its id, of each question on which the decision waits."""

    id: str
    name: str
    checklist: str
    time: datetime
    state: State
    decision: Decision | None
    to_check: int
    blocking: dict[str, str]
    answers: list[Cell]


class Totals(BaseModel):
    """`picked` counts the records that the query allows. The rest is of all records."""

    picked: int
    states: dict[State, int]
    checklists: list[str]
    blocking: dict[str, int]


class Queue:
    """The models are at work on the records that are `running`, and have yet to come to those `queued`."""

    def __init__(self, store: ReviewStore, running: Collection[str], queued: Collection[str]) -> None:
        self._store, self._work = store, {"running": json.dumps([*running]), "queued": json.dumps([*queued])}

    def page(self, picked: Picked) -> list[RecordSummary]:
        rows = self._rows(picked, "LIMIT :limit OFFSET :offset")
        query = "SELECT record FROM own WHERE record IN (SELECT value FROM json_each(:ids))"
        found = {one.id: one for one in self._store.listed(query, ids=json.dumps([id for id, _ in rows]))}
        return [_summary(found[id], state) for id, state in rows if id in found]

    def every(self, picked: Picked) -> Iterator[StoredReview]:
        for id, _ in self._rows(picked, ""):
            yield from self._store.listed("SELECT record FROM own WHERE record = :id", id=id)

    def totals(self, picked: Picked) -> Totals:
        rows = self._store.rows
        return Totals(
            picked=rows(f"SELECT count(*) {_PICKED}", **self._work, **dict(picked))[0][0],
            states=dict(rows(f"SELECT {_STATE}, count(*) FROM own GROUP BY 1", **self._work)),
            checklists=[name for (name,) in rows("SELECT DISTINCT checklist FROM own ORDER BY 1")],
            blocking=dict(rows("SELECT value, count(*) FROM own, json_each(blocking) GROUP BY 1 ORDER BY 2 DESC, 1")),
        )

    def _rows(self, picked: Picked, limits: str) -> list[tuple[str, State]]:
        order = f"{_ORDERS[picked.sort]} {'DESC' * picked.reverse}, number DESC"
        query = f"SELECT record, {_STATE} {_PICKED} ORDER BY {order} {limits}"
        return self._store.rows(query, **self._work, **dict(picked))


def _summary(stored: StoredReview, state: State) -> RecordSummary:
    review = stored.review()
    names, doubts = wordings(review), review.needs_review
    cells = [
        Cell(
            **answer.model_dump(include={"id", "question", "status", "reason", "values"}),
            needs_review=answer.id in doubts,
            is_settled=answer.strategy == PERSON,
        )
        for answer in review.answers
    ]
    return RecordSummary(
        id=stored.id,
        name=stored.name,
        checklist=review.checklist,
        time=stored.audit.time,
        state=state,
        decision=review.decision,
        to_check=len(doubts),
        blocking={id: names[id] for id in stored.blocking(review)},
        answers=cells,
    )
