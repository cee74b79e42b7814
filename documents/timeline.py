"""When each sentence of a record was written, and the time of which it speaks."""

import re
from collections.abc import Iterable, Sequence
from datetime import date
from functools import cached_property
from typing import NamedTuple

from quoth.documents.dates import NUMBER, UNIT, Days, Period, Written, dates
from quoth.documents.windows import Passage

_MAY_HOLD_YEAR = re.compile(r"(?:19|20)\d\d|\d[/.-]\w+[/.-]\d\d")
_BIRTH = re.compile(r"\b(?:d\.?o\.?b|born|birth(?:date)?)\b\W*(?:(?:on|in|date)\W+)?$", re.IGNORECASE)
_DATED = (
    r"(?:visit|note|service|encounter|exam\w*|report|admission|discharge|letter|request|application|order|review"
    r"|invoice|statement|today['’]s)"
)
_NOTE_LABEL = re.compile(
    rf"(?:^|\s{{2}}|[|.,;(]\s*|\w:.*\s)\W*(?:{_DATED} )?"
    rf"(?:date(?: of (?:this |the )?{_DATED})?|dos|dated|sent"
    r"|seen(?: on)?|(?!effective)(?:\w+ )?(?:printed|generated|prepared|as of)(?: on)?(?=:))\W*$",
    re.IGNORECASE,
)
_HEADING = re.compile(
    r"(?!.*\b(?:next|due|until|expir\w+|last|prior|previous|scheduled|booked|for|to|from|since|was|had|start\w*)\b)"
    r".*\b(?:note|visit|review|clinic|follow-?up|f/u|assessment|consult\w*|encounter|letter|report|summary|call"
    r"|(?:re-?)?evaluation|addendum|entry|office|appointment)\b[^.]{0,30}$|\W*(?:\w+day\W+)?$",
    re.IGNORECASE,
)
_LONGEST_HEADING, _BARE_DATE = 60, 20
AGO = re.compile(rf"\b({NUMBER})[ -]?({UNIT}) (?:ago|earlier|previously)", re.IGNORECASE)
_GOES_ON = re.compile(r"\b(?:since|now|today|current(?:ly)?|still|remains?|ongoing)\b", re.IGNORECASE)


class Dated(NamedTuple):
    written: date | None
    about: Days | None
    # The sentence that gives the note its date.
    heading: int | None = None


class Window(NamedTuple):
    """The days that count for a question: its look-back period, and nothing written after the as-of date."""

    first: date | None
    last: date

    @classmethod
    def of(cls, as_of: date | None, look_back: Period | None) -> "Window | None":
        last = as_of or date.today()
        return cls(look_back.before(last) if look_back else None, last) if as_of or look_back else None

    def __str__(self) -> str:
        return f"from {self.first} to {self.last}" if self.first else f"up to {self.last}"


class Timeline:
    """A sentence has the date that it gives, or else that of the note in which it stands.

    Where 03/04/2024 could be either of two days, every sentence is dated once for each reading.
    """

    def __init__(self, units: Sequence[Passage], texts: Sequence[str], orders: Sequence[bool]) -> None:
        self._units, self._texts, self.orders = units, texts, orders

    @cached_property
    def _readings(self) -> list[list[Dated]]:
        return [self._dated(day_first) for day_first in self.orders]

    def written(self, index: int) -> date | None:
        """The day of the sentence's note, if there is no doubt about it."""
        days = {reading[index].written for reading in self._readings}
        return days.pop() if len(days) == 1 else None

    def dating(self, index: int) -> list[int]:
        """The sentence that dates the note in which this one stands, if there is one."""
        heading = self._readings[0][index].heading
        return [] if heading is None else [heading]

    def last_note(self, indexes: Iterable[int]) -> tuple[date, int] | None:
        """The record's own date, with the sentence that gives it."""
        notes = [(day, index) for index in indexes if self.dating(index) == [index] and (day := self.written(index))]
        return max(notes, key=lambda note: (note[0], self.is_labelled(note[1])), default=None)

    def is_labelled(self, index: int) -> bool:
        """Whether words say what its date is the date of. A bare one may be any entry in a list."""
        text = self._units[index].of(self._texts)
        given = dates(text, False)
        return bool(given and re.search(r"[^\W\d]{3}", text[: given[0].span.start])) or len(text) < _BARE_DATE

    def is_later(self, index: int, other: int) -> bool:
        pairs = [(reading[index].about, reading[other].about) for reading in self._readings]
        return all(this and that and this.first > that.last for this, that in pairs)

    def is_within(self, index: int, window: Window) -> bool | None:
        """None if the sentence has no date, or one that could lie on either side."""
        results = {_is_within(reading[index], window) for reading in self._readings}
        return results.pop() if len(results) == 1 else None

    def _dated(self, day_first: bool) -> list[Dated]:
        found: list[Dated] = []
        note: date | None = None
        heading: int | None = None
        for index, unit in enumerate(self._units):
            if index and unit.document != self._units[index - 1].document:
                note = heading = None
            text = " ".join(unit.of(self._texts).split())
            given = dates(text, day_first) if _MAY_HOLD_YEAR.search(text) else []
            given = [day for day in given if day.year and not _BIRTH.search(text, 0, day.span.start)]
            if own := [day for day in given if _dates_note(day, text)]:
                note, heading = own[0].in_year(0).first, index
            found.append(Dated(note, _about(text, given, note), heading))
        return found


def _dates_note(day: Written, text: str) -> bool:
    before = text[: day.span.start]
    if not day.day or not day.month:
        return False
    return bool(_NOTE_LABEL.search(before[-80:]) or (len(before) <= _LONGEST_HEADING and _HEADING.match(before)))


def _about(text: str, given: Sequence[Written], note: date | None) -> Days | None:
    times = [day.in_year(0) for day in given]
    if note:
        times += [Days(*[Period.of(*ago.groups()).before(note)] * 2) for ago in AGO.finditer(text)]
    if not times or _GOES_ON.search(text):
        return Days(note, note) if note else None
    return max(times)


def _is_within(dated: Dated, window: Window) -> bool | None:
    if dated.written and dated.written > window.last:
        return False
    if not dated.about:
        return None if window.first else True
    # A later date may be a deadline as well as an event.
    if dated.about.first > window.last and not dated.written:
        return None
    if not window.first or dated.about.first >= window.first:
        return True
    return False if dated.about.last < window.first else None
