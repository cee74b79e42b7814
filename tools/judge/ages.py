"""An age, worked out from a date of birth and the as-of day, or else the record's own date. Never from today's."""

import re
from datetime import date

from quoth.documents.dates import Period, dates
from quoth.documents.spans import Span
from quoth.documents.structure import structure
from quoth.documents.windows import Passage
from quoth.tools.judge.inquiry import Assessment, Inquiry
from quoth.tools.judge.verifier import Chances
from quoth.tools.quantities.figures import DAYS, Quantity
from quoth.tools.quantities.thresholds import Threshold
from quoth.tools.reader.owners import named_owner, owner_at, owner_of

_BORN = re.compile(r"\b(?:d\.?o\.?b\b|born\b|birth ?date\b|date of birth\b)\W{0,6}(?:on )?", re.IGNORECASE)
_THEN = re.compile(r"\b(?:when|at the time(?: of)?|on the da(?:y|te)(?: of)?|as of|at|on) ([^.]+)")
_OF_THE_PATIENT = re.compile(
    r"(?:the )?(?:patient|member|applicant|child|person|client|he|she)(?:['’]s age)? (?:is|was)\b", re.IGNORECASE
)


def by_birth(inquiry: Inquiry, threshold: Threshold) -> Assessment | None:
    """None unless the statement is about the person's age in years, and the record has one date of birth."""
    bound, timeline = threshold.bound, inquiry.index.timeline
    then = _THEN.search(threshold.statement, bound.span.end)
    if not (bound.is_age and bound.written in ("y", "") and _is_of_the_patient(inquiry, threshold.statement)):
        return None
    births = [_births(inquiry, order) for order in timeline.orders]
    if not all(len(set(own.values())) == 1 for own in births):
        return None
    inquiry.premises.read.update(inquiry.selection.units)
    unit, (day, dating) = min(births[0]), inquiry.day_of(then[1]) if then else inquiry.selection.present
    if then and not day:
        return None
    if not day:
        return Assessment(0, 0, related=[unit], doubt="There is a date of birth, but no day to count to; set as_of.")
    born = [_not_after(next(iter(own.values())), day) for own in births]
    ages = [day.year - one.year - ((day.month, day.day) < (one.month, one.day)) for one in born]
    year, evidence = Period(1, "y").days, [unit, *dating]
    is_met = threshold.is_met(Quantity(min(ages) * year, max(ages) * year, DAYS, "", "", written="y", is_age=True))
    days, years = (" or ".join(map(str, dict.fromkeys(own))) for own in (born, ages))
    working = f"born {days}; {years} years on {day}"
    if is_met is None or min(ages) < 0:
        return Assessment(0, 0, related=evidence, doubt=f"The age cannot be settled: {working}.")
    reasoning, agreed = f"{working}; {'not ' * (not is_met)}{bound.words}", Chances(1, 1, 0)
    if is_met:
        return Assessment(1, 0, evidence, agreed=agreed, reasoning=reasoning)
    return Assessment(0, 1, denials=evidence, is_denied=True, agreed=agreed, reasoning=reasoning)


def _is_of_the_patient(inquiry: Inquiry, statement: str) -> bool:
    """Or of someone whom the record names only as its subject, in a field such as "Patient" or "Name"."""
    if _OF_THE_PATIENT.match(statement):
        return True
    if not (name := re.match(r"(?:M(?:rs?|s)\.? )?([A-Z][\w -]*?) (?:is|was)\b", statement)):
        return False
    return any(
        name[1] in field.span.of(text) and owner_of(structure(text), field) == "patient"
        for text in inquiry.index.texts
        for field in structure(text).fields
    )


def _births(inquiry: Inquiry, day_first: bool) -> dict[int, date]:
    found, texts = {}, inquiry.index.texts
    for unit, (document, span) in enumerate(inquiry.index.units):
        text = inquiry.selection.text(unit)
        if not (label := _BORN.search(text)):
            continue
        place = Passage(document, Span(*label.span()).shifted(span.start))
        owners = named_owner(text[: label.start()], texts[document]), owner_at(texts, place)
        born = next((one for one in dates(text, day_first) if one.span.start == label.end()), None)
        if born and born.year and born.day and "another" not in owners:
            found[unit] = born.in_year(0).first
    return found


def _not_after(born: date, day: date) -> date:
    """A year such as 45 is read as 2045."""
    return (
        born.replace(year=born.year - 100) if born.year > day.year + 5 and (born.month, born.day) != (2, 29) else born
    )
