"""Reviews and answers as CSV, with a row for each answer, and extractions, with a row for each record."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import chain
from typing import Any

from quoth.answers import PERSON, Answer
from quoth.checklists import Checklist, Item
from quoth.reviews import UNREAD, Review
from quoth.web.report import Refused
from quoth.web.trail import trail, unfinished_note, wordings
from quoth.wording import doubt, printable

COLUMNS = (
    "record checklist decision id question status answer reason needs_review flags confidence coverage evidence source "
    "page warnings error origin evidence_origin"
).split()
# A spreadsheet that is set to another separator starts a cell after each semicolon or tab.
_FORMULA = re.compile(r"""(^|[;\t])(?=[\s"\ufeff\u200b]*[-=+@＝＋－＠])""")


def audited(reviews: Iterable[Review]) -> str:
    """With what people changed of each answer and of the record, and whether the record is still being answered."""

    def rows() -> Iterator[list[object]]:
        for review in reviews:
            entries, unfinished = trail(review), unfinished_note(review)
            for row in _rows(review if review.answers else Refused(review.record, " ".join(review.warnings))):
                changes = (
                    " | ".join(str(one) for one in entries if one.question == id) for id in (row.get("id"), None)
                )
                yield [*map(row.get, COLUMNS), unfinished, *changes]

    return "".join(_written([*COLUMNS, "unfinished", "changes", "record_changes"], rows()))


def audited_table(found: Sequence[tuple[Checklist, Review]]) -> str:
    """The same with a row for each record and a column for each question."""
    questions = list(dict.fromkeys(item.text for checklist, _ in found for item in checklist.questions))

    def row(checklist: Checklist, review: Review) -> list[object]:
        cells = {
            item.text: cell(one.data if len(one.data) != 1 else one.data[0], replace(item, fields=()))
            for item, one in zip(checklist.questions, review.answers, strict=True)
        }
        doubts = "; ".join(f"{wordings(review)[id]}: {cause}" for id, cause in review.needs_review.items())
        changes = " | ".join(map(str, trail(review)))
        return [review.record, review.decision, *map(cells.get, questions), doubts, unfinished_note(review), changes]

    header = ["record", "decision", *questions, "needs_review", "unfinished", "changes"]
    return "".join(_written(header, (row(*one) for one in found)))


def review_lines(reviews: Iterable[Review | Refused]) -> Iterator[str]:
    return _written(COLUMNS, ([row.get(name) for name in COLUMNS] for review in reviews for row in _rows(review)))


def answer_lines(answers: Iterable[Answer], min_confidence: float) -> Iterator[str]:
    """`record` is the document that was asked, if only one was."""
    columns = [name for name in COLUMNS if name not in ("checklist", "decision")]
    rows = (_row(one) | {"record": one.source, "needs_review": doubt(one, min_confidence)} for one in answers)
    return _written(columns, ([row[name] for name in columns] for row in rows))


def record_lines(schema: Checklist, found: Iterable[tuple[Review, Any] | Refused]) -> Iterator[str]:
    """A row for each record and a column for each field. The last names the cells that need a person, and why."""
    ids = [item.id for item in schema.questions]
    rows = (
        [one.record, *[None] * len(ids), f"not read: {one.error}"]
        if isinstance(one, Refused)
        else [
            one[0].record,
            *(cell(one[1][item.id], item) for item in schema.questions),
            "; ".join(f"{id}: {cause}" for id, cause in one[0].needs_review.items()),
        ]
        for one in found
    )
    own = [f"{id} (field)" if id in ("record", "needs_review") else id for id in ids]
    return _written(["record", *own, "needs_review"], rows)


def cell(entry: Any, item: Item) -> object:
    """A number in the field's own unit stands bare, so that it can be added up."""
    if isinstance(entry, list):
        return "; ".join(str(cell(one, item)) for one in entry)
    if not isinstance(entry, dict):
        return entry
    if item.fields:
        return ", ".join(
            [
                entry["name"],
                *(
                    f"{one.id} {own}"
                    for one in item.fields
                    if (own := cell(entry[one.id], replace(one, unit=None))) is not None
                ),
            ]
        )
    ends = [f"{end:.15g}" for name in ("min", "max") if (end := entry.get(name)) is not None]
    sign = ("><" if entry.get("is_open") else "≥≤")[entry.get("min") is None] if len(ends) == 1 else ""
    if not ends and entry["unit"] == item.unit:
        return Decimal(f"{entry['value']:.15g}")
    return f"{sign}{' to '.join(ends) or format(entry['value'], '.15g')} {entry['unit'] or ''}".strip()


def _written(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """It begins with a byte-order mark, without which Excel does not read UTF-8."""
    yield "\ufeff"
    for row in chain([header], rows):
        csv.writer(text := io.StringIO()).writerow(one if isinstance(one, Decimal) else _inert(one) for one in row)
        yield text.getvalue()


def _rows(review: Review | Refused) -> Iterator[dict[str, object]]:
    if isinstance(review, Refused):
        yield {"record": review.record, "status": "failed", "needs_review": "not read", "error": review.error}
        return
    for answer in review.answers:
        yield _row(answer) | {
            "record": review.record,
            "checklist": review.checklist,
            "decision": review.decision,
            "needs_review": review.needs_review.get(str(answer.id)) or UNREAD * (UNREAD in review.needs_review),
        }


def _row(answer: Answer) -> dict[str, object]:
    pages = [str(piece.page or "") for piece in answer.evidence]
    return {
        "id": answer.id,
        "question": answer.question,
        "status": answer.status,
        "answer": "; ".join(answer.values),
        "reason": answer.reason,
        "flags": " ".join(answer.flags),
        "confidence": answer.confidence,
        "coverage": round(answer.coverage, 4),
        "evidence": " | ".join(piece.text for piece in answer.evidence),
        "source": " | ".join(piece.source for piece in answer.evidence),
        "page": " | ".join(pages) if any(pages) else "",
        "warnings": " ".join(answer.warnings),
        "error": answer.error,
        "origin": answer.strategy if answer.strategy in (PERSON, "rule") else "model",
        "evidence_origin": " | ".join(piece.origin for piece in answer.evidence),
    }


def _inert(value: object) -> str:
    """Printable, and with an apostrophe before whatever would start a formula."""
    return _FORMULA.sub(r"\1'", printable("" if value is None else str(value)).strip())
