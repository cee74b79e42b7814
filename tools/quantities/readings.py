"""When a reading was taken."""

import re
from collections.abc import Sequence
from datetime import date, datetime, time

from quoth.documents.dates import Written, dates
from quoth.documents.spans import Span
from quoth.documents.structure import structure
from quoth.retrievers.record import RecordIndex
from quoth.tools.quantities.figures import figures

_CLOCK = re.compile(r"(?<![\d:])(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)(?: ?(?P<half>[ap])\.?m\b)?", re.I)
_FOR_A_YEAR = re.compile(r"(?:^\W*|\bfor )((?:19|20)\d\d)\b")
# For dates that have none. It is a leap year, and plainly no record's own.
ANY_YEAR = 4
_TODAY = re.compile(r"\b(?:today|now|this (?:morning|visit))\b", re.IGNORECASE)
_WHEN = re.compile(r"\b(?:when|before|after|at(?! least| most| or )|on|during|in|first|last)\b", re.IGNORECASE)


def names_a_time(question: str) -> bool:
    """Whether it says which of several readings it means."""
    return bool(_WHEN.search(question) or dates(question, False))


def taken(index: RecordIndex, unit: int, figure: Span) -> datetime | None:
    """When a figure was taken: by its sentence or row, its column, or its note. None if that is in doubt."""
    days = {_day(index, unit, figure, order) for order in index.timeline.orders}
    day, (document, _) = days.pop(), index.units[unit]
    return datetime.combine(day, clock_at(index.texts[document], figure.start)) if day and not days else None


def clock_at(text: str, offset: int) -> time:
    """The last time of day before `offset` in its line, or else midnight."""
    clocks = list(_CLOCK.finditer(text, text.rfind("\n", 0, offset) + 1, offset))
    if not clocks:
        return time()
    hour, half = int(clocks[-1]["hour"]), (clocks[-1]["half"] or "").lower()
    return time(hour % 12 + 12 * (half == "p") if half else hour, int(clocks[-1]["minute"]))


def _day(index: RecordIndex, unit: int, figure: Span, day_first: bool) -> date | None:
    document, span = index.units[unit]
    text, written = index.texts[document], index.timeline.written(unit)
    sentence, own = span.of(text), figure.shifted(-span.start)
    given = [one for one in dates(sentence, day_first) if not one.span.overlaps(own) and (one.year or one.day)]
    given = given or [Written(Span(*one.span()), int(one[1]), None, None) for one in _FOR_A_YEAR.finditer(sentence)]
    if written:
        given += [Written(Span(*one.span()), *written.timetuple()[:3]) for one in _TODAY.finditer(sentence)]
    if row := structure(text).row_at(figure.start):
        names = (name for name, cell in zip(row.table.columns, row.cells, strict=False) if cell.overlaps(figure))
        given = [one for name in names for one in dates(f"in {name}", day_first)] or given[:1]
    if not given:
        return written
    found = given[0] if row else _beside(sorted(given, key=lambda one: one.span), sentence, own)
    return (found.up_to(written) if written else found.in_year(ANY_YEAR)).first


def _beside(given: Sequence[Written], sentence: str, figure: Span) -> Written:
    """In "on 3 May 5, and on 9 May 6" each date leads its figure, and in "5 on 3 May and 6 on 9 May" it follows."""
    before, after = ([one for one in given if (one.span < figure) is side] for side in (True, False))
    others = (one.span for one in figures(sentence) if not any(one.span.overlaps(day.span) for day in given))
    return before[-1] if before and (not after or given[0].span < next(others, figure)) else after[0]
