"""Put a checklist to a record, and apply its rule to the answers that can be relied on."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from quoth.answers import NOT_ASKED, PERSON, Answer
from quoth.chains.job import Job
from quoth.chains.request import Request, check
from quoth.chains.strategies.all_questions import UNANSWERED
from quoth.checklists import Checklist, Item
from quoth.checklists.rules import open_parts
from quoth.config import Settings
from quoth.documents.pages import unread_parts
from quoth.documents.records import Record
from quoth.documents.timeline import Window
from quoth.errors import at
from quoth.reviews import UNREAD, Audit, Decision, Review
from quoth.version import __version__
from quoth.wording import doubt

_DECISIONS: dict[bool | None, Decision] = {True: "met", False: "not_met", None: "needs_review"}


def prepared(checklist: Checklist, record: Record, prepare: Callable[[Request], Job]) -> dict[str, Job]:
    """Every question, checked and routed before any model runs."""
    jobs = {}
    for item in checklist.questions:
        with at(f"{checklist.name}, question {item.id}"):
            fields = {"question": item.text, "documents": record.documents, "type": item.type, "choices": item.choices}
            request = check({**fields, "id": item.id, "strategy": item.strategy, "unit": item.unit})
            jobs[item.id] = prepare(replace(request, brief=item.brief, checklist=checklist.name))
    return jobs


def in_rounds(
    checklist: Checklist, answer: Callable[[list[Item]], list[Answer]], min_confidence: float
) -> list[Answer]:
    """The one review loop. `answer` gets each round's questions, less those whose `when` has proved false."""
    done: dict[str, Answer] = {}
    for items in checklist.rounds():
        known = relied_on(list(done.values()), min_confidence)
        done |= {item.id: skipped(item) for item in items if item.when and item.when.holds(known) is False}
        if due := [item for item in items if item.id not in done]:
            done |= {item.id: found for item, found in zip(due, answer(due), strict=True)}
    return [done[item.id] for item in checklist.questions]


def answers(
    checklist: Checklist, jobs: dict[str, Job], ask: Callable[[list[Job]], list[Answer]], min_confidence: float
) -> list[Answer]:
    """Put the questions to the models. One whose `when` proves false costs nothing."""
    given: dict[str, Answer] = {}

    def answer(items: list[Item]) -> list[Answer]:
        due = {item.id: jobs[item.id] for item in items if item.id not in given}
        # One call for all questions means all, also those that may turn out not to apply.
        if not given and any(job.route.strategy == "all_questions" for job in due.values()):
            shared = (job for id, job in jobs.items() if job.route.strategy == "all_questions" and id not in due)
            due |= {str(job.request.id): replace(job, request=replace(job.request, is_early=True)) for job in shared}
        for job in (jobs[item.id] for item in items if item.id in given and given[item.id].error == UNANSWERED):
            due[str(job.request.id)] = replace(job, route=replace(job.route, strategy="zero_shot", reason=UNANSWERED))
        given.update(zip(due, ask(list(due.values())) if due else [], strict=True))
        return [given[item.id] for item in items]

    return in_rounds(checklist, answer, min_confidence)


def concluded(checklist: Checklist, record: Record, found: list[Answer], settings: Settings, model: str) -> Review:
    audit = audit_of(checklist, record, settings, model)
    return decided(checklist, record.name, found, settings.min_confidence, unread_of(record), audit)


def decided(
    checklist: Checklist, name: str, found: list[Answer], min_confidence: float, unread: list[str], audit: Audit
) -> Review:
    known = relied_on(found, min_confidence)
    doubts = {str(answer.id): cause for answer in found if (cause := doubt(answer, min_confidence))}
    for rule in open_parts(checklist.decision, known) if checklist.decision else ():
        if rule.id in known:
            doubts[rule.id] = f"its value does not settle whether {rule}"
    if unread:
        # What was not read could overturn any model's answer. A person may have opened the file.
        known = _settled_by_people(checklist, found)
        if not checklist.decision or checklist.decision.holds(known) is None:
            doubts[UNREAD] = " ".join(unread)
    return Review(
        record=name,
        checklist=checklist.name,
        answers=found,
        decision=_DECISIONS[checklist.decision.holds(known)] if checklist.decision else None,
        needs_review=doubts,
        warnings=unread,
        waiting=[str(answer.id) for answer in found if answer.error == NOT_ASKED],
        audit=audit,
    )


def blocking(checklist: Checklist, review: Review, min_confidence: float) -> list[str]:
    """The keys of `needs_review` on which the decision waits, and what a person found the record not to say.

    With no rule, that is all of `needs_review`.
    """
    if not checklist.decision:
        return list(review.needs_review)
    known, conditions = relied_on(review.answers, min_confidence), {item.id: item.when for item in checklist.questions}
    ids, rules = {UNREAD}, [checklist.decision]
    while rules:
        new = {rule.id for rule in open_parts(rules.pop(), known)} - ids
        ids, rules = ids | new, rules + [when for id in new if (when := conditions[id])]
    settled = (str(answer.id) for answer in review.answers if answer.strategy == PERSON)
    return [id for id in dict.fromkeys([*review.needs_review, *settled]) if id in ids]


def _settled_by_people(checklist: Checklist, found: list[Answer]) -> dict[str, Any]:
    known = relied_on([answer for answer in found if answer.strategy == PERSON], 0)
    for item in (item for items in checklist.rounds() for item in items):
        if item.when and item.when.holds(known) is False:
            known[item.id] = "not_applicable"
    return known


def unread_of(record: Record) -> list[str]:
    return [part for document in record.documents for part in unread_parts(document)]


def audit_of(checklist: Checklist, record: Record, settings: Settings, model: str) -> Audit:
    windows = (Window.of(settings.as_of, item.brief.look_back) for item in checklist.questions)
    return Audit(
        time=datetime.now(UTC).replace(microsecond=0),
        as_of=next((window.last for window in windows if window), None),
        quoth_version=__version__,
        model=model,
        checklist_version=checklist.version,
        files=list(record.files),
    )


def relied_on(found: Sequence[Answer], min_confidence: float) -> dict[str, Any]:
    sure = (one for one in found if one.data and not doubt(one, min_confidence))
    return {str(one.id): one.data if one.type == "spans" and one.strategy != "rule" else one.data[0] for one in sure}


def skipped(item: Item) -> Answer:
    return Answer(
        question=item.text,
        id=item.id,
        type=item.type,
        status="answered",
        values=["not_applicable"],
        data=["not_applicable"],
        coverage=0,
        strategy="rule",
        route_reason=f"asked only when {item.when}",
    )
