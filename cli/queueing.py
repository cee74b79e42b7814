"""`quoth serve --run`: the records of a run folder, added to the review page's queue."""

import sys
from collections.abc import Iterator
from pathlib import Path

from quoth.cli import results
from quoth.errors import InputError
from quoth.reviews import Review
from quoth.storage import digest
from quoth.web.review_page.store import ReviewStore
from quoth.web.review_page.stored_review import StoredReview, TypedQuestion


def add_run(store: ReviewStore, folder: Path) -> None:
    """A record is known by its run, its name and its files, so what people did to it outlasts a restart."""
    batch = results.batch_in(folder)
    if not batch.checklist:
        raise InputError(f"{folder}: it holds a batch of questions; give a run of `quoth review` or `quoth extract`.")
    count = store.add_new(_stored(batch, folder, store.filter))
    print(f"{folder}: {count:,} new records.", file=sys.stderr)


def _stored(batch: results.Batch, folder: Path, filter: str | None) -> Iterator[StoredReview]:
    # The queue has the newest first, and so the names in their order.
    for task, result in results.Results(folder).in_order(reverse=True):
        review = Review.model_validate(result["review"])
        stored = StoredReview(
            id=digest(batch.setup.id, task, filter)[:16],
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
        yield stored


def _of_entries(stored: StoredReview) -> Iterator[TypedQuestion]:
    """The fields of an extraction's repeated records, whose ids are like "medications.0.dose"."""
    fields = {(item.id, field.id): field for item in stored.checklist.questions for field in item.fields}
    for id, answer in stored.answers.items():
        if field := fields.get((id.partition(".")[0], id.rpartition(".")[2])) if "." in id else None:
            yield TypedQuestion(id=id, text=answer.question, type=field.type, choices=field.choices, unit=field.unit)
