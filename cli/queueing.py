"""`quoth serve --run`: the records of a run folder, added to the review page's queue."""

import sys
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import Any

from quoth.cli import results
from quoth.errors import InputError
from quoth.reviews import Audit, Review
from quoth.storage import digest
from quoth.web.review_page.store import VERSION, ReviewStore
from quoth.web.review_page.stored_review import StoredReview, TypedQuestion

_NO_RESULT = "The run has no result for this record: it could not be read, an answer failed, or the run was stopped."


def add_run(store: ReviewStore, folder: Path) -> None:
    """A record is known by its run, its name and its files, so what people did to it outlasts a restart."""
    batch, run = results.batch_in(folder), results.Results(folder)
    if not batch.checklist:
        raise InputError(f"{folder}: it holds a batch of questions; give a run of `quoth review` or `quoth extract`.")
    missing = run.missing()
    # The queue has the newest first, and so the names in their order.
    done = (_done(batch, task, result, store.filter) for task, result in run.in_order(reverse=True))
    count = store.add_new(chain(done, (_unread(batch, name, store.filter) for name in missing)))
    print(f"{folder}: {count:,} new records, and {len(missing):,} with no result.", file=sys.stderr)


def _id(batch: results.Batch, task: results.Task, filter: str | None) -> str:
    return f"{digest(batch.setup.id, task.name, filter)[:16]}{VERSION}{task.fingerprint[:12]}"


def _done(batch: results.Batch, task: results.Task, result: Any, filter: str | None) -> StoredReview:
    review = Review.model_validate(result["review"])
    stored = StoredReview(
        id=_id(batch, task, filter),
        name=review.record,
        checklist_name=review.checklist,
        checklist_text=batch.checklist,
        min_confidence=batch.setup.settings["min_confidence"],
        unread=review.warnings,
        folder=batch.folder,
        answers={str(answer.id): answer for answer in review.answers if answer.strategy != "rule"},
        audit=review.audit,
    )
    stored.typed = list(_of_entries(stored))
    return stored


def _unread(batch: results.Batch, name: str, filter: str | None) -> StoredReview:
    """It stands in the queue, so that the run does not look complete."""
    version = batch.setup.quoth_version
    return StoredReview(
        id=_id(batch, results.Task(name, ""), filter),
        name=name.encode(errors="backslashreplace").decode(),
        checklist_name=batch.setup.checklist or "",
        min_confidence=0,
        unread=[_NO_RESULT],
        audit=Audit(time=datetime.now(UTC), quoth_version=version, model="", checklist_version="", files=[]),
    )


def _of_entries(stored: StoredReview) -> Iterator[TypedQuestion]:
    """The fields of an extraction's repeated records, whose ids are like "medications.0.dose"."""
    fields = {(item.id, field.id): field for item in stored.checklist.questions for field in item.fields}
    for id, answer in stored.answers.items():
        if field := fields.get((id.partition(".")[0], id.rpartition(".")[2])) if "." in id else None:
            yield TypedQuestion(id=id, text=answer.question, type=field.type, choices=field.choices, unit=field.unit)
