"""A review's audit in words: who changed what and when, and from what to what."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from quoth.answers import Evidence
from quoth.reviews import UNREAD, Correction, Edit, Review, Said
from quoth.wording import words_for

_NOBODY = "Someone who gave no name"
_EDITS = {
    "renamed": "renamed the record from “{before}” to “{after}”",
    "added": "added the question “{after}”",
    "reworded": "changed the question “{before}” to “{after}”",
    "removed": "removed the question “{before}”",
}


class Entry(NamedTuple):
    """`question` is the id of the one whose answer was changed."""

    time: datetime
    text: str
    question: str | None = None

    def __str__(self) -> str:
        return f"{self.time:%Y-%m-%d %H:%M:%S} UTC: {self.text}"


def trail(review: Review) -> list[Entry]:
    """The earliest first."""
    names = {str(edit.question): edit.before or "" for edit in review.audit.edits} | wordings(review)
    edits = (Entry(edit.time, _edited(edit)) for edit in review.audit.edits)
    changes = (
        Entry(one.time, "; ".join(_corrected(one, names.get(one.question, one.question))), one.question)
        for one in review.audit.corrections
    )
    return sorted([*edits, *changes], key=lambda entry: entry.time)


def unfinished_note(review: Review) -> str:
    count = len(review.waiting)
    return f"Unfinished: {count} of {len(review.answers)} questions had not been asked yet." * bool(count)


def wordings(review: Review) -> dict[str, str]:
    """What to show for each key of `needs_review`."""
    return {UNREAD: "Parts that could not be read", **{str(answer.id): answer.question for answer in review.answers}}


def in_words(rule: str, review: Review) -> str:
    """A sentence about a rule, with each question's wording in place of its id."""
    names = wordings(review)
    return re.sub(r"[^\s(]+(?= is )", lambda id: f"“{names[id[0]]}”" if id[0] in names else id[0], rule)


def _edited(edit: Edit) -> str:
    return f"{edit.by or _NOBODY} {_EDITS[edit.action].format(before=edit.before, after=edit.after)}"


def _corrected(change: Correction, question: str) -> Iterator[str]:
    before, after = _outcome(change.before), _outcome(change.after)
    after = after if change.after.values or change.action == "withdrawn" else "not stated"
    did = "undid the change to" if change.action == "withdrawn" else change.action
    yield f"{change.by or _NOBODY} {did} “{question}”: {after if before == after else f'{before} → {after}'}"
    for verb, own, other in (("added", change.after, change.before), ("removed", change.before, change.after)):
        if quotes := [f"“{piece.text}”" for piece in own.evidence if place(piece) not in map(place, other.evidence)]:
            yield f"evidence {verb}: {', '.join(quotes)}"
    if change.decision_before != change.decision_after:
        yield f"decision {words_for(str(change.decision_before))} → {words_for(str(change.decision_after))}"


def place(piece: Evidence) -> tuple[int, int, int]:
    return piece.document, piece.start, piece.end


def _outcome(said: Said) -> str:
    values = (words_for(value) if value == "not_applicable" else value for value in said.values)
    return "; ".join(values) or ("no answer" if said.status == "failed" else "not found")
