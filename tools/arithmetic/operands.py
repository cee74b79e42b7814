"""The figures, dates and mentions of a record that a calculation may use, each with the words round it."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, time
from functools import cached_property

from quoth.documents.dates import Written, dates
from quoth.documents.sentences import BULLET
from quoth.documents.spans import Span
from quoth.documents.structure import structure
from quoth.documents.windows import Passage
from quoth.retrievers.record import RecordIndex
from quoth.retrievers.terms import stem
from quoth.tools.cells import REFERENCE
from quoth.tools.quantities.figures import Quantity, figures
from quoth.tools.quantities.readings import clock_at, taken
from quoth.tools.quantities.values import Conventions, value_at

ORDINALS = {"first": "1st", "second": "2nd", "third": "3rd", "fourth": "4th", "fifth": "5th"}
YEAR = re.compile(r"(?<![\w.,$€£])(?:1\d|20)\d\d(?![\w%]|[.,]\d)")
_TOKEN = re.compile(r"\w+(?:[.,]\d+)*|[,;()%$€£]")
_SIGNS = {"%": "percent", "percentage": "percent", "$": "dollar", "€": "euro", "£": "pound"}
MONTHS = "january february march april may june july august september october november december".split()
_ALIKE = {word: stem(alike) for word, alike in (ORDINALS | _SIGNS).items()} | {month: month[:3] for month in MONTHS}
_DIGITS = re.compile(r"\d+(?:[.,]\d+)*")
_OLD_YEAR = re.compile(r",? (1[0-8]\d\d)\b")
# In words: what a figure or a comma that stands between two things adds to their distance.
_PAST_A_FIGURE, _PAST_A_MARK = 5, 2


def tokens(text: str) -> list[str]:
    """A month is known by its first letters, so "4 Mar" is in March."""
    return [_ALIKE.get(word) or stem(word) for word in _TOKEN.findall(text.lower())]


@dataclass(frozen=True, eq=False)
class Operand:
    """It stands at `place`, in the sentence `unit`. A figure has a `value`, a date a `day`, and a mention neither."""

    place: Passage
    unit: int
    words: str
    before: str
    after: str
    value: float = 0
    measure: str | None = None
    day: Written | None = None
    clock: time = field(default_factory=time)
    # Why it may not be as it seems.
    doubt: str | None = None
    # The figure of which it is one end, as 27 is of "27-20".
    whole: Span | None = None
    day_words: str = ""

    @property
    def quantity(self) -> Quantity:
        read = next(figures(f"{self.value:f} {self.measure or ''}"))
        return read._replace(words=self.words, figure=self.words)

    @cached_property
    def distances(self) -> tuple[dict[str, float], dict[str, float]]:
        """To each term before it, and to each after it."""
        before = _distances(tokens(self.before)[::-1]) | dict.fromkeys(tokens(self.day_words), 1.0)
        return before, _distances(tokens(self.after))


def _distances(terms: Sequence[str]) -> dict[str, float]:
    found, distance = dict[str, float](), 0
    for term in terms:
        found.setdefault(term, distance)
        is_figure = term[0].isdigit() and not YEAR.fullmatch(term) and term[-1].isdigit()
        distance += _PAST_A_FIGURE if is_figure else _PAST_A_MARK if term in ",;" else 1
    return found


class Operands:
    """Of the sentences `units` of a record."""

    def __init__(self, index: RecordIndex, units: Sequence[int]) -> None:
        self.index, self.units, self._texts = index, units, index.texts

    @cached_property
    def figures(self) -> list[Operand]:
        conventions = Conventions.of(self._texts)
        return [self._dated(one) for unit in self.units for one in self._figures(unit, conventions)]

    @cached_property
    def dates(self) -> list[Operand]:
        """A date with no year has that of the one before it. A sentence with no date has that of its note."""
        found: list[Operand] = []
        for unit in self.units:
            own = list(self._dates(unit))
            years = [one.day.year for one in (*found[-1:], *own) if one.day and one.day.year]
            year = years[0] if years else None
            for one in own:
                assert one.day
                year = one.day.year or year
                found.append(replace(one, day=one.day._replace(year=year)))
            for heading in () if own else self.index.timeline.dating(unit):
                words = self.index.units[unit].of(self._texts)
                found += [replace(one, unit=unit, before="", after=words) for one in self._dates(heading)][:1]
        return found

    @cached_property
    def entries(self) -> list[Operand]:
        """The rows of tables, the items of lists, and the boxes of a line."""
        found = []
        for unit in self.units:
            document, span = place = self.index.units[unit]
            text, layout = self._texts[document], structure(self._texts[document])
            row, starts_line = layout.row_at(span.start), not text[text.rfind("\n", 0, span.start) + 1 : span.start]
            field = layout.field_at(span.start)
            is_marked = re.match(BULLET, span.of(text)) or self.index.timeline.dating(unit) == [unit]
            is_item = (starts_line and (is_marked or dates(span.of(text)[:12], False))) or field
            if field and field.state is None and field.ticks[1:]:
                found += [self._operand(unit, tick.label) for tick in field.ticks if span.holds(tick.label)]
            elif (row and row not in row.table.head) or (is_item and not row):
                found.append(Operand(place, unit, _short(span.of(text)), "", layout.with_headers(span)))
        return found

    def mentions(self, term: str) -> list[Operand]:
        return [
            self._operand(unit, Span(*word.span()))
            for unit in self.units
            for document, span in [self.index.units[unit]]
            for word in re.compile(r"[^\W\d]+").finditer(self._texts[document], *span)
            if stem(word[0].lower()) == term
        ]

    def at(self, place: Passage) -> Operand | None:
        units = self.index.overlapping(place)
        return self._operand(units[-1], place.span) if units else None

    def time_of(self, figure: Operand) -> datetime | None:
        return taken(self.index, figure.unit, figure.place.span)

    def _dated(self, figure: Operand) -> Operand:
        """A question may know it by its month, where the text has only 2024-03-04, or a date above it."""
        day = (
            self.time_of(figure)
            if structure(self._texts[figure.place.document]).row_at(figure.place.span.start)
            or self.index.timeline.dating(figure.unit)
            else None
        )
        return replace(figure, day_words=f"{MONTHS[day.month - 1]} {day.year}") if day else figure

    def _figures(self, unit: int, conventions: Conventions) -> Iterator[Operand]:
        document, span = self.index.units[unit]
        text = self._texts[document]
        bullet = re.match(BULLET, span.of(text))
        for figure in figures(span.of(text).replace("\n", " ")):
            own = figure.span.shifted(span.start)
            if re.match(r"(?i)(?:an?|half|twice)\b", figure.figure) or (bullet and figure.span.start < bullet.end()):
                continue
            if self._is_reference(document, own) or not (read := value_at("number", text, own, conventions)):
                continue
            data, digits = read.data, [Span(*one.span()) for one in _DIGITS.finditer(text, *read.span)]
            if data.get("min") is not None and data.get("max") is not None and len(digits) == 2:
                is_falling = len(digits[0].of(text)) > len(digits[1].of(text)) or (
                    len(digits[0].of(text)) == len(digits[1].of(text)) and digits[0].of(text) > digits[1].of(text)
                )
                for end, value in zip(digits, sorted((data["min"], data["max"]), reverse=is_falling), strict=True):
                    yield replace(self._operand(unit, end), value=value, measure=data["unit"], whole=read.span)
            else:
                doubt = f"{' '.join(read.span.of(text).split())} is no exact figure." if "min" in data else read.doubt
                yield replace(self._operand(unit, read.span), value=data["value"], measure=data["unit"], doubt=doubt)

    def _dates(self, unit: int) -> Iterator[Operand]:
        document, span = self.index.units[unit]
        text, orders = self._texts[document], self.index.timeline.orders
        sentence, others = span.of(text), dates(span.of(text), orders[-1])
        found = dates(sentence, orders[0])
        # Beside a note's date, "3 May 1400" is a time of day.
        found = found if self.index.timeline.written(unit) else [_with_old_year(one, sentence) for one in found]
        years = (Written(Span(*year.span()), int(year[0]), None, None) for year in YEAR.finditer(sentence))
        found += [year for year in years if not any(year.span.overlaps(one.span) for one in found)]
        for one in sorted(found, key=lambda one: one.span):
            is_ambiguous = any(other.span == one.span and other != one for other in others)
            doubt = f"{one.span.of(sentence)} can be read in two ways; the setting date_order says which."
            clock = clock_at(text, min(span.start + one.span.end + 12, span.end)) if len(found) == 1 else time()
            operand = self._operand(unit, one.span.shifted(span.start))
            if one.month:
                operand = replace(operand, day_words=f"{MONTHS[one.month - 1]} {one.year or ''}")
            yield replace(operand, day=one, clock=clock, doubt=doubt if is_ambiguous else None)

    def _operand(self, unit: int, span: Span) -> Operand:
        """A cell is known by the words in its row, and by the name of its column."""
        document, sentence = self.index.units[unit]
        text, place = self._texts[document], Passage(document, span)
        if (row := structure(text).row_at(span.start)) and row.is_named:
            cells = list(zip(row.table.columns, row.cells, strict=True))
            if own := next(((name, cell) for name, cell in cells if cell.overlaps(span)), None):
                labels = (cell.of(text) for _, cell in cells if cell != own[1] and not _is_figure(cell.of(text)))
                before = f"{' '.join(labels)} {text[own[1].start : span.start]}"
                return Operand(place, unit, _short(span.of(text)), before, f"{text[span.end : own[1].end]} {own[0]}")
        return Operand(
            place, unit, _short(span.of(text)), text[sentence.start : span.start], text[span.end : sentence.end]
        )

    def _is_reference(self, document: int, span: Span) -> bool:
        row = structure(self._texts[document]).row_at(span.start)
        named = zip(row.table.columns, row.cells, strict=True) if row and row.is_named else ()
        return any(cell.overlaps(span) and REFERENCE.search(name) for name, cell in named)


def _short(words: str) -> str:
    return textwrap.shorten(words.strip("|-*• "), 40, placeholder="…")


def _is_figure(cell: str) -> bool:
    return bool(re.fullmatch(r"[\W\d]*", cell)) and not dates(cell, False)


def _with_old_year(day: Written, sentence: str) -> Written:
    year = None if day.year else _OLD_YEAR.match(sentence, day.span.end)
    return day._replace(span=Span(day.span.start, year.end()), year=int(year[1])) if year else day
