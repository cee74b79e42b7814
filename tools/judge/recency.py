"""A statement such as "A test was done within the last 12 months". The models find the event, and code its day."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta
from typing import NamedTuple

from quoth.checklists.brief import Part
from quoth.documents.dates import NUMBER, UNIT, Days, Period, dates
from quoth.documents.timeline import AGO
from quoth.tools.judge.entailment import assess
from quoth.tools.judge.inquiry import Assessment, Inquiry
from quoth.tools.judge.verifier import Chances
from quoth.tools.questions import is_negated

_LENGTH = rf"(?:(?P<count>{NUMBER})[ -])?(?P<unit>{UNIT})"
_PERIODS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf",? ?\b(?:within|in|during|over|from) the (?:last|past|previous|preceding|prior) {_LENGTH}",
        rf",? ?\b(?:within|in|during) (?:the )?{_LENGTH} (?:before|prior to|preceding|(?:leading )?up to"
        r"|of(?= this| today| the (?:request|visit|application|order|review))) (?P<anchor>[^,.]+)",
        rf",? ?\b(?:(?P<older>more than|over|at least)|less than|under|no more than|at most|up to) {_LENGTH} ago",
    )
]
_BY_A_DAY = re.compile(
    r",? ?\b(?:(?P<on>on or )?(?:(?P<before>before|prior to|earlier than)|after|later than)"
    r"|(?P<by>by|no later than)|(?P<since>since)) $",
    re.IGNORECASE,
)
# "Must the rent be paid by 5 May?" asks for a rule, and no event.
_RULE = re.compile(r"\b(?:must|shall|should|may|can|required?|needs?)\b")
_TODAY = re.compile(r"\b(?:today|this (?:morning|afternoon|visit))\b", re.IGNORECASE)
_NO_DAY = "The record has no date of its own to count back from; set as_of."


class Recency(NamedTuple):
    """The `topic` is the statement without its `words` on time. They give a `period` to count back, or the `days`."""

    topic: str
    words: str
    period: Period | None = None
    anchor: str | None = None
    is_older: bool = False
    days: Days | None = None

    @classmethod
    def of(cls, statement: str) -> "Recency | None":
        def rest(start: int, end: int) -> tuple[str, str]:
            topic = (statement[:start] + statement[end:]).strip(" ,")
            return topic[:1].upper() + topic[1:], statement[start:end].strip(" ,")

        if _RULE.search(statement):
            return None
        for found in filter(None, (form.search(statement) for form in _PERIODS)):
            own = found.groupdict()
            return cls(
                *rest(*found.span()),
                Period.of(own["count"] or "1", own["unit"]),
                own.get("anchor"),
                bool(own.get("older")),
            )
        for day, other in zip(dates(statement, False), dates(statement, True), strict=False):
            if day.year and day == other and (side := _BY_A_DAY.search(statement, 0, day.span.start)):
                (first, last), step = day.in_year(0), timedelta(1)
                before, after = (
                    (last, first) if side["on"] or side["by"] or side["since"] else (first - step, last + step)
                )
                days = Days(date.min, before) if side["before"] or side["by"] else Days(after, date.max)
                return cls(*rest(side.start(), day.span.end), days=days)
        return None


class Event(NamedTuple):
    unit: int
    words: str
    # Under each reading of the record's dates.
    days: Days


def within(inquiry: Inquiry, part: Part, recency: Recency) -> Assessment:
    """Yes if any time that it happened lies in the period, and no if every one lies outside."""
    said = assess(inquiry, replace(part, text=recency.topic), is_main=True)
    if is_negated(recency.topic):
        return replace(said, doubt="The question denies an event within a period. Ask whether it happened.")
    if said.yes <= 0.5:
        return said
    window, counted_from = _window(inquiry, recency)
    if not window:
        return Assessment(0, 0, related=said.support, doubt=_NO_DAY)
    events = sorted(
        (one for unit in said.support for one in _events(inquiry, unit, recency, window)), key=lambda one: one.days
    )
    inside = [one for one in events if window.first <= one.days.first and one.days.last <= window.last]
    outside = [one for one in events if one.days.last < window.first or one.days.first > window.last]
    if not inside and (len(outside) < len(events) or not events):
        if re.sub(r"^\w+ ", "", recency.words).lower() in inquiry.selection.text(said.support[0]).lower():
            return said
        return Assessment(0, 0, related=said.support, doubt=f"The text has no date that settles {recency.words!r}.")
    best = (inside or outside)[-1]
    ends = f" ({window.first} to {window.last})" if date.min < window.first and window.last < date.max else ""
    reasoning = f"{best.words} is {'not ' * (not inside)}{recency.words}{ends}"
    evidence, agreed = [best.unit, *counted_from], said.agreed and Chances(said.agreed.yes, said.agreed.yes, 0)
    doubt = None
    if counted_from and not inquiry.index.timeline.is_labelled(counted_from[0]) and not recency.anchor:
        doubt = f"It was counted back from {window.last}, the record's last entry; set as_of for another day."
    elif not inside and {*said.support} - {one.unit for one in events}:
        doubt = "The text also speaks of it with no date."
    if inside:
        return replace(said, support=evidence, agreed=agreed, reasoning=reasoning, doubt=doubt)
    return Assessment(0, said.yes, denials=evidence, is_denied=True, agreed=agreed, reasoning=reasoning, doubt=doubt)


def _window(inquiry: Inquiry, recency: Recency) -> tuple[Days | None, list[int]]:
    """The days that count, and the sentence with the day from which they were counted."""
    if not recency.period:
        return recency.days, []
    day, units = inquiry.day_of(recency.anchor) if recency.anchor else inquiry.selection.present
    if not day:
        return None, []
    first = recency.period.before(day)
    return Days(date.min, first - timedelta("least" not in recency.words)) if recency.is_older else Days(
        first, day
    ), units


def _events(inquiry: Inquiry, unit: int, recency: Recency, window: Days) -> Iterator[Event]:
    """Of several dates in a sentence, those on which the models agree that it happened."""
    found = list(_dated(inquiry, unit))
    if len(found) > 1:
        premise, topic = inquiry.premises.sentence(unit), recency.topic.rstrip(".")
        pairs = [
            (premise, f"{topic} {'on ' * (not AGO.match(one.words) and not _TODAY.match(one.words))}{one.words}.")
            for one in found
        ]
        chances = zip(inquiry.verifier.verify(pairs), inquiry.verifier.second_opinion(pairs), strict=True)
        found = [one for one, (first, second) in zip(found, chances, strict=True) if first.yes + second.yes > 1]
    yield from found


def _dated(inquiry: Inquiry, unit: int) -> Iterator[Event]:
    timeline, text = inquiry.index.timeline, " ".join(inquiry.selection.text(unit).split())
    written, found = timeline.written(unit), list[Event]()
    for readings in zip(*(dates(text, order) for order in timeline.orders), strict=False):
        if readings[0].year or (written and readings[0].month and readings[0].day):
            days = [one.up_to(written) if written else one.in_year(0) for one in readings]
            found.append(Event(unit, readings[0].span.of(text), Days(min(days).first, max(days).last)))
    for ago in AGO.finditer(text) if written else ():
        # "Two years ago" is right to about half its unit.
        day, slack = Period.of(*ago.groups()).before(written or date.min), timedelta(Period.of("1", ago[2]).days // 2)
        found.append(Event(unit, ago[0], Days(day - slack, day + slack)))
    if written and (today := _TODAY.search(text)):
        found.append(Event(unit, today[0], Days(written, written)))
    [(document, span), heading] = inquiry.index.units[unit], timeline.dating(unit)
    if written and heading and not found:
        # An entry's date is that of what it reports, but a note also tells of what came before.
        is_entry = "\n" not in inquiry.query.texts[document][inquiry.index.units[heading[0]].span.start : span.start]
        found.append(Event(unit, str(written), Days(written if is_entry else date.min, written)))
    yield from found
