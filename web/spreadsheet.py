"""Reviews as CSV, a row for each answer."""

import csv
import io
import re
from collections.abc import Iterator, Sequence

from quoth.answers import PERSON
from quoth.reviews import UNREAD, Review
from quoth.web.report import Refused
from quoth.wording import printable

COLUMNS = (
    "record checklist decision id question status answer reason needs_review flags confidence coverage evidence source "
    "page warnings error origin evidence_origin"
).split()
# A spreadsheet that is set to another separator starts a cell after each semicolon or tab.
_FORMULA = re.compile(r"""(^|[;\t])(?=[\s"\ufeff\u200b]*[-=+@＝＋－＠])""")


def as_csv(reviews: Sequence[Review | Refused]) -> str:
    """It begins with a byte-order mark, without which Excel does not read UTF-8."""
    text = io.StringIO()
    writer = csv.DictWriter(text, COLUMNS)
    writer.writeheader()
    for review in reviews:
        writer.writerows({name: _inert(value) for name, value in row.items()} for row in _rows(review))
    return f"\ufeff{text.getvalue()}"


def _rows(review: Review | Refused) -> Iterator[dict[str, object]]:
    if isinstance(review, Refused):
        yield {"record": review.record, "status": "failed", "needs_review": "not read", "error": review.error}
        return
    for answer in review.answers:
        pages = [str(piece.page or "") for piece in answer.evidence]
        yield {
            "record": review.record,
            "checklist": review.checklist,
            "decision": review.decision,
            "id": answer.id,
            "question": answer.question,
            "status": answer.status,
            "answer": "; ".join(answer.values),
            "reason": answer.reason,
            "needs_review": review.needs_review.get(str(answer.id)) or UNREAD * (UNREAD in review.needs_review),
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
