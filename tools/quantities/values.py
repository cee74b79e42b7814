"""A value's wording as data: a number with its unit, a date, or a length of time."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from quoth.answers import ValueType
from quoth.documents import units
from quoth.documents.dates import TIMES, Period, dates, orders
from quoth.documents.sentences import sentence_of
from quoth.documents.spans import Span
from quoth.documents.structure import structure
from quoth.documents.symbols import without_note_marks
from quoth.tools.quantities.figures import DAYS, Quantity, figures

# A unit may stand this far after the words that a model gave.
_REACH = 24
_OTHER_UNIT = re.compile(r" ?([^\W\d]{1,8}(?:/[^\W\d]{1,6}2?)+|bpm|(?:beats|breaths) per minute)\b")
_FRACTION = re.compile(r"(?<![\d/.])(?:(\d{1,3})[ -])?([1-7])/([248])(?![\d/])")
_RATE = re.compile(r"(?: (?:per|an?|each|every) |/)(day|week|wk|month|mo|quarter|year|yr|hour|hr)\b", re.IGNORECASE)
_RELATIVE = re.compile(
    r"\b(?:day|week|month|year|anniversary)s? (?:\w+ )?(?:before|after|from|of|following|prior to) $", re.IGNORECASE
)
_AFTER_FIGURE = re.compile(r"/\d| \d+/\d| \d+ ?in\b")
_THEN = re.compile(r"\b(?:then|followed by|thereafter|(?:increas|reduc|decreas|taper|ris)\w* to)\b", re.IGNORECASE)
_LOSSES = {("(", ")", sign) for sign in "$£€"}
_DOLLARS = {
    "CA": "CAD",
    "C": "CAD",
    "A": "AUD",
    "AU": "AUD",
    "NZ": "NZD",
    "HK": "HKD",
    "S": "SGD",
    "R": "BRL",
    "MX": "MXN",
}
_SAME_LENGTH = str.maketrans("µμ\n\xa0", "uu  ")


class Value(NamedTuple):
    """`span` is its wording, and `data` the entry for `Answer.data`."""

    span: Span
    data: Any
    doubt: str | None = None


@dataclass(frozen=True)
class Conventions:
    """How a record writes dates and numbers. `orders` has the values of `day_first` that it allows."""

    orders: tuple[bool, ...] = (False, True)
    has_decimal_comma: bool | None = None

    @classmethod
    def of(cls, texts: Sequence[str], date_order: str = "auto") -> "Conventions":
        commas, points = (
            sum(
                len(re.findall(rf"(?<![\d.,])\d+(?:{group}\d{{3}})*{sign}\d\d?(?![\d]|[.,]\d)", text)) for text in texts
            )
            for sign, group in ((",", r"\."), (r"\.", ","))
        )
        return cls(orders(texts, date_order), None if commas == points else commas > points)


def value_at(kind: ValueType, text: str, span: Span, conventions: Conventions, unit: str | None = None) -> Value | None:
    """The first of that `kind` that overlaps `span`. A number that cannot be converted to `unit` has no data."""
    if kind == "text":
        return Value(span, " ".join(span.of(text).split()))
    start = max(span.start - _REACH, 0)
    near = without_note_marks(text[start : span.end + _REACH]).translate(_SAME_LENGTH)
    if kind == "date":
        day = _date(near, span.shifted(-start), conventions)
        return day and day._replace(span=day.span.shifted(start))
    near = _FRACTION.sub(_as_decimal, near)
    for figure in figures(near, conventions.has_decimal_comma):
        place = figure.span.stripped(near).shifted(start)
        if place.overlaps(span) and (kind == "number" or figure.written):
            value = _duration(figure, place) if kind == "duration" else _number(figure, text, place, unit)
            return value._replace(doubt=value.doubt or figure.doubt)
    return None


def holds_value(kind: ValueType, text: str) -> bool:
    if kind == "date":
        return any(one.year for one in dates(text, False))
    return kind == "text" or any(kind == "number" or one.written for one in figures(text.translate(_SAME_LENGTH)))


def is_qualified(kind: ValueType, text: str, said: Span, value: Span, question: str) -> bool:
    """Whether its data leaves out words such as "30 days after" a date, or "per week" after a sum."""
    if kind == "text":
        return False
    before, after = text[max(value.start - _REACH, 0) : value.start], text[value.end : value.end + _REACH]
    rest = f"{text[said.start : value.start]} {text[value.end : said.end]}"
    rate = _RATE.match(after) if kind == "number" else None
    is_other_rate = rate and rate[1][:2].lower() not in re.findall(
        r"\b(da|we|mo|ye|an|ho|qu)(?:y|ily|ek|nth|ar|nu|ur|arter)", question.lower().replace("annu", "year")
    )
    is_changed = (
        _RELATIVE.search(before)
        if kind == "date"
        else _AFTER_FIGURE.match(after) or (before[-1:], after[:1], text[value.start]) in _LOSSES
    )
    return bool(is_other_rate or is_changed or re.search(r"\d", rest))


def is_one_step(text: str, value: Span) -> bool:
    """Whether it is the start of a schedule, as 20 mg is in "20 mg for a week, then 10 mg"."""
    own = [one.unit for one in figures(value.of(text)) if one.unit and one.unit != DAYS]
    rest = text[value.end : sentence_of(value, text).end]
    following = _THEN.search(rest) if own else None
    return bool(following and own[0] in (one.unit for one in figures(rest[following.end() :])))


def _as_decimal(fraction: re.Match[str]) -> str:
    """In as many characters, so that offsets hold. One that does not fit stays."""
    value = int(fraction[1] or 0) + int(fraction[2]) / int(fraction[3])
    written = f"{value:.9f}".removeprefix("0")[: len(fraction[0])]
    return written if float(written) == value else fraction[0]


def _date(text: str, span: Span, conventions: Conventions) -> Value | None:
    readings = [
        [one for one in dates(text, order) if one.span.overlaps(span) and one.year and one.day]
        for order in conventions.orders
    ]
    if not all(readings):
        return None
    first, *others = dict.fromkeys(own[0].in_year(0).first.isoformat() for own in readings)
    doubt = f"It could be {first} or {others[0]}; the setting date_order says which." if others else None
    return Value(readings[0][0].span, first, doubt)


def _duration(figure: Quantity, place: Span) -> Value:
    letter = "w" if figure.written == "f" else figure.written
    return Value(place, _entry(figure, TIMES[letter], 1 / Period(1, letter).days))


def _number(figure: Quantity, text: str, place: Span, wanted: str | None) -> Value:
    if figure.unit == DAYS:
        unit, factor = (
            (TIMES.get(figure.written), 1 / Period(1, figure.written).days)
            if figure.written in TIMES
            else ("hours", 24)
        )
    elif not figure.unit and (other := _OTHER_UNIT.match(text, place.end)):
        unit, factor, place = other[1], 1, Span(place.start, other.end())
    else:
        # As the text spells it, with its µ.
        is_measure = figure.unit and figure.unit != "%" and not units.is_money(figure.unit)
        written = (
            re.search(re.escape(figure.unit).replace("u", "[uµμ]").replace(r"\ ", r"\s"), place.of(text))
            if is_measure
            else None
        )
        unit, factor = (written[0] if written else figure.unit) or column_unit(text, place), 1
    if unit == "USD" and (country := re.search(r"\b([A-Z]{1,3}) ?\$?\Z", text[max(place.start - 5, 0) : place.start])):
        unit = _DOLLARS.get(country[1], country[1] if country[1] in _DOLLARS.values() else unit)
    return Value(place, *in_unit(_entry(figure, unit, factor), wanted, place.of(text)))


def in_unit(entry: dict[str, Any], wanted: str | None, words: str) -> tuple[dict[str, Any] | None, str | None]:
    """The entry in the unit that is `wanted`, or None if it cannot be converted; and any doubt."""
    if not wanted:
        return entry, None
    if not (unit := entry["unit"]):
        return entry | {"unit": wanted}, f"The text gives no unit, so {wanted} is assumed."
    changed = {name: units.converted(one, unit, wanted) for name, one in entry.items() if isinstance(one, float)}
    if None in changed.values():
        return None, f"The text gives {words}, which cannot be converted to {wanted}."
    return entry | changed | {"unit": wanted}, None


def column_unit(text: str, place: Span) -> str | None:
    """From the row's column of units, or from brackets in the name of the cell's own column."""
    row = structure(text).row_at(place.start)
    for name, cell in zip(row.table.columns, row.cells, strict=True) if row and row.is_named else ():
        if re.fullmatch(r"units?", name, re.IGNORECASE):
            return cell.of(text) or None
        if cell.overlaps(place) and (named := re.search(r"\(([^()]+)\)$", name)) and units.is_unit(named[1]):
            return named[1]
    return None


def _entry(figure: Quantity, unit: str | None, factor: float) -> dict[str, Any]:
    """A range or a bound, such as "<5", also has `min` and `max`, and `is_open` if it leaves out its end."""
    least, most = (
        float(f"{end * factor:.8g}") if abs(end) < 1e7 else end * factor for end in (figure.least, figure.most)
    )
    # An open end was moved inwards by a hair.
    least, most = (round(end, 7) if least != most and math.isfinite(end) else end for end in (least, most))
    if least == most:
        return {"value": least, "unit": unit}
    ends = {"min": least if math.isfinite(least) else None, "max": most if math.isfinite(most) else None}
    is_open = bool(re.match(r"(?:[<>](?!=)|\w+ than(?! or)|above|over|below|under)", figure.words, re.IGNORECASE))
    return {"value": least if math.isfinite(least) else most, "unit": unit, **ends} | (
        {"is_open": True} if is_open else {}
    )
