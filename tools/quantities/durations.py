"""Lengths of time that a sentence gives, in words or by two dates."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from quoth.documents.dates import Days, Period, Written, dates
from quoth.documents.spans import Span
from quoth.tools.quantities.figures import DAYS, Quantity, figures

_SHORTHAND = re.compile(
    r"(?<![\d/])(?P<count>\d\d?)/(?P<of>52|12(?= of| course)|7(?= of| course))\b(?!/)"
    r"|\b(?P<label>days|weeks|months)\b[a-z ]{0,30}: ?(?P<value>\d{1,3})\b(?![/.-]\d)",
    re.IGNORECASE,
)
_LEAD = re.compile(
    r"(\b(?:for|x|over a period of) ?)?(?:(?:the )?(?:past|last) )?(about |around |approximately )?$", re.I
)
# "Twice a week" and "six weeks ago" say nothing of how long anything went on.
_RATE = re.compile(r"(?:\b(?:once|twice|times|per|every|each|days|hours|sessions|visits|in)|\dx) ?$", re.I)
_POINT = re.compile(r"[ -](?:later|after|before|earlier|prior|from now|post)\b", re.IGNORECASE)
_RANGE = re.compile(r",? ?(?:to|through|thru|until|till|up to|and|[-–—]|->|→) ?(?:the )?", re.IGNORECASE)
_STARTED = r"\b(?:start|began|begun|begin|commenc|initiat)"
_BEGAN = re.compile(rf"{_STARTED}|\b(?:since|from|first (?:visit|session))", re.IGNORECASE)
_ENDED = re.compile(
    r"\b(?:end(?:ed|s)?\b|finish|complet|discharg|stop|discontinu|conclud|until|through"
    r"|(?:last|final) (?:visit|session))",
    re.IGNORECASE,
)
_MONTH = r"((?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*)"
_SAME_MONTH = re.compile(rf"(?<=from )(\d\d?)(?:st|nd|rd|th)? (to|until) (\d\d?)(?:st|nd|rd|th)? {_MONTH}")
_PART_OF_MONTH = re.compile(rf"\b(?:the )?(start|beginning|early|middle|mid|late|end)(?: of |[ -]){_MONTH}")
_PREPOSITION = re.compile(r"(?:\b(?:from|between|since|on|in) )?(?:the |our )?$", re.IGNORECASE)


class Duration(NamedTuple):
    """Vague words and dates without a day leave a range."""

    length: Quantity
    # The sentence, with the length said outright as `length.figure`.
    sentence: str
    note: str = ""


def durations(sentence: str, orders: Sequence[bool], written: date | None = None) -> list[Duration]:
    """`written` is the day of the note, from which "since March" and dates without a year are counted."""
    sentence = _PART_OF_MONTH.sub(_as_day, _SAME_MONTH.sub(r"\1 \4 \2 \3 \4", sentence))
    readings = [dict(_between_dates(sentence, dates(sentence, order), written)) for order in orders]
    found = [*_in_words(sentence), *map(_in_shorthand, _SHORTHAND.finditer(sentence))]
    for span in dict.fromkeys(span for reading in readings for span in reading):
        periods = [reading[span] for reading in readings if span in reading]
        start = _PREPOSITION.search(sentence, 0, span.start)
        before = sentence[: start.start() if start else span.start]
        found.append(between(periods, before + "for {}" + sentence[span.end :], span.of(sentence)))
    return found


def between(periods: Sequence[tuple[Days, Days]], sentence: str, quoted: str) -> Duration:
    """The time from start to end under each reading of the dates. `sentence` has "for {}" where it belongs."""
    least = max(min((end.first - start.last).days for start, end in periods), 0)
    # The first and the last day both count, so Monday to the sixth Sunday is six weeks.
    most = max((end.last - start.first).days for start, end in periods) + 1
    exact = most - least == 1
    words = f"{least if exact else (least + most) // 2} days"
    note = f'"{quoted}" is {words if exact else f"{least} to {most} days"}.'
    length = Quantity(least + exact, most, DAYS, words, words, written="d")
    return Duration(length, sentence.replace("for {}", f"for {words}", 1), note)


def ends(sentence: str, day_first: bool, written: date | None = None) -> tuple[Written | None, Written | None]:
    """The date on which the sentence says that something began, and that on which it ended."""
    given = dates(sentence, day_first)
    if not given and written and re.search(r"\btoday\b", sentence, re.IGNORECASE):
        given = [Written(Span(0, 0), written.year, written.month, written.day)]
    began, ended = _BEGAN.search(sentence), _ENDED.search(sentence)
    if len(given) != 1 or bool(began) == bool(ended):
        return None, None
    return (given[0], None) if began else (None, given[0])


def period(start: Written, end: Written, written: date | None) -> tuple[Days, Days] | None:
    """Two dates as days, with the year that either leaves out. None if the second is not after the first."""
    if start.year and not end.year:
        first = start.in_year(0)
        last = end.in_year(start.year + (end.in_year(start.year).last < first.first))
    else:
        # Where no year is given at all, any will do.
        last = end.in_year(written.year if written else 2001)
        first = start.up_to(last.last)
    return (first, last) if first.first <= last.last else None


def _as_day(part: re.Match[str]) -> str:
    day = 15 if part[1].startswith("mid") else 26 if part[1] in ("late", "end") else 4
    return f"{day} {part[2]}"


def _between_dates(
    sentence: str, given: Sequence[Written], written: date | None
) -> Iterator[tuple[Span, tuple[Days, Days]]]:
    paired: set[Written] = set()
    for start, end in pairwise(given):
        gap, before = sentence[start.span.end : end.span.start], sentence[: start.span.start]
        is_range = _RANGE.fullmatch(gap) and ("and" not in gap or re.search(r"between (?:the )?$", before, re.I))
        if (is_range or (_BEGAN.search(before) and _ENDED.search(gap))) and (days := period(start, end, written)):
            paired |= {start, end}
            yield Span(start.span.start, end.span.end), days
    for start in given:
        is_since = start not in paired and re.search(r"\bsince (?:\w+ )?$", sentence[: start.span.start], re.I)
        if written and is_since and (first := start.up_to(written)).first <= written:
            yield start.span, (first, Days(written, written))


def _in_words(sentence: str) -> Iterator[Duration]:
    for found in (one for one in figures(sentence) if one.unit == DAYS and not one.is_age):
        lead = _LEAD.search(sentence, 0, found.span.start)
        assert lead
        before, after = sentence[: lead.start()], sentence[found.span.end :]
        # A deadline, as in "within 14 days after delivery", is a length too.
        if (_RATE.search(before) and not lead[1]) or (_POINT.match(after) and not found.is_bound):
            continue
        found = found._replace(figure=found.figure.replace("-", " "))
        if after.startswith(" ago"):
            # What began six weeks ago has lasted that long at most, and as long if nothing says that it stopped.
            if re.search(_STARTED, before, re.IGNORECASE) and not _ENDED.search(sentence):
                yield Duration(found, f"{before}for {found.figure}{after.removeprefix(' ago')}")
        elif (lead[1] or lead[2] or found.is_bound) and not found.words.lower().startswith("within"):
            yield Duration(found, f"{before}{'for ' if lead[1] else ''}{found.figure}{after}")
        else:
            yield Duration(found, sentence)


def _in_shorthand(match: re.Match[str]) -> Duration:
    unit = (match["label"] or {"52": "weeks", "12": "months", "7": "days"}[match["of"]]).lower()
    words, sentence = f"{match['count'] or match['value']} {unit}", match.string
    days, lead = Period.of(*words.split()).days, f"{match[0]}, for " if match["label"] else ""
    length = Quantity(days, days, DAYS, words, words, written=unit[0])
    return Duration(length, f"{sentence[: match.start()]}{lead}{words}{sentence[match.end() :]}")
