"""What a person may change of a record besides its answers: its name, and the questions that were typed."""

from datetime import UTC, datetime
from typing import Any

from quoth.chains.quoth import Quoth
from quoth.checklists.files import MAX_QUESTIONS
from quoth.errors import InputError
from quoth.reviews import Edit
from quoth.web.review_page.stored_review import TYPED, NotFoundError, StoredReview, TypedQuestion


def rename(stored: StoredReview, name: str, by: str | None) -> None:
    if not (name := " ".join(name.split())):
        raise InputError("a record needs a name.")
    if name != stored.name:
        _enter(stored, by=by, action="renamed", before=stored.name, after=name)
        stored.name = name


def add_question(stored: StoredReview, qa: Quoth, text: str, by: str | None) -> None:
    if not stored.audit.files:
        raise InputError("this record was not read, so nothing can be asked of it.")
    if len(stored.added) >= MAX_QUESTIONS:
        raise InputError(f"a record takes at most {MAX_QUESTIONS} typed questions.")
    stored.typed.append(new := typed(stored, qa, text))
    _enter(stored, by=by, action="added", question=new.id, after=new.text)


def reword(stored: StoredReview, qa: Quoth, id: str, text: str, by: str | None) -> None:
    """It is another question then, so it is asked afresh. What people said of the old one stays in the audit."""
    place = _place(stored, id)
    if (old := stored.typed[place]).text != text.strip():
        stored.typed[place] = new = typed(stored, qa, text, instead_of=id)
        stored.answers.pop(id, None)
        _enter(stored, by=by, action="reworded", question=id, before=old.text, after=new.text)


def remove_question(stored: StoredReview, id: str, by: str | None) -> None:
    old = stored.typed.pop(_place(stored, id))
    if not stored.checklist.questions:
        raise InputError("this is the record's only question; change it, or delete the record.")
    stored.answers.pop(id, None)
    _enter(stored, by=by, action="removed", question=id, before=old.text)


def typed(stored: StoredReview, qa: Quoth, text: str, instead_of: str | None = None) -> TypedQuestion:
    if any(_plain(item.text) == _plain(text) for item in stored.checklist.questions if item.id != instead_of):
        raise InputError("the record has this question already.")
    job = qa.prepare({"question": text.strip(), "document": "unread"})
    # An id that the audit names is never used again.
    ids = [*stored.added, *(edit.question for edit in stored.audit.edits if edit.question)]
    number = max((int(id.removeprefix(TYPED)) for id in ids), default=0) + 1
    return TypedQuestion(id=f"{TYPED}{number}", text=text.strip(), type=job.route.type, choices=job.request.choices)


def _plain(question: str) -> list[str]:
    return question.casefold().rstrip("?.! \n").split()


def _place(stored: StoredReview, id: str) -> int:
    if id not in stored.added:
        raise NotFoundError("the record has no such typed question; it may have been changed or removed.")
    return [one.id for one in stored.typed].index(id)


def _enter(stored: StoredReview, **fields: Any) -> None:
    stored.audit.edits.append(Edit(**fields, time=datetime.now(UTC)))
