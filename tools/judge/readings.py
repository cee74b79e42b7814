"""A threshold on the latest, the highest, any or all of several readings."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from quoth.documents.structure import structure
from quoth.tools.arithmetic.expressions import ranked
from quoth.tools.arithmetic.operands import Operand, Operands
from quoth.tools.arithmetic.series import readings_with, series_of
from quoth.tools.judge.inquiry import Assessment, Inquiry
from quoth.tools.quantities.figures import Quantity
from quoth.tools.quantities.rankings import Ranking, rankings
from quoth.tools.quantities.readings import names_a_time
from quoth.tools.quantities.thresholds import Threshold

_ANY = re.compile(r"\b(?:ever|any(?: of)?|at (?:any|some) (?:time|point)|at least once)\b ?", re.IGNORECASE)
_ALL = re.compile(
    r"\b(?:all(?: of)?|every|each|always|consistently|throughout)\b ?(?!(?:other )?(?:\d|day|week|month))", re.I
)
_MOST_SENTENCES = 2000


class Wanted(NamedTuple):
    """`threshold` is that of the statement about any one reading. With no `ranking`, any or all must meet it."""

    threshold: Threshold
    ranking: Ranking | None
    needs_all: bool

    @classmethod
    def of(cls, question: str, threshold: Threshold) -> "Wanted | None":
        statement, bound = threshold.statement, threshold.bound.span
        ranking = next((one for one in rankings(statement) if not one.span.overlaps(bound)), None)
        if (
            threshold.is_length
            or threshold.bound.is_age
            or not (ranking or _ANY.search(question) or _ALL.search(question))
        ):
            return None
        plain = Threshold.of(_ALL.sub("", _ANY.sub("", ranking.without(statement) if ranking else statement)))
        return cls(plain[0], ranking, bool(_ALL.search(question))) if len(plain) == 1 else None

    def among(self, inquiry: Inquiry, accepted: Sequence[tuple[int, Quantity]]) -> Assessment | None:
        """The models have `accepted` some figures, and the rest of their series counts too. It gives no chances."""
        record, readings = _series(inquiry, accepted)
        doubt = self._overturned(readings, record)
        if len(readings) < 2 and not doubt:
            return None
        if not self.ranking:
            return self._of_all(readings, doubt)
        outcome = ranked(self.ranking, readings, {one: record.time_of(one) for one in readings})
        if outcome and (picked := outcome.picked):
            is_met = self.threshold.is_met(picked.quantity)
            return self._assessed(is_met, [picked], f"{outcome.working} is", outcome.doubt or doubt)
        is_met = self.threshold.is_met(readings[0].quantity)
        return self._assessed(is_met, readings[:1], "one is", doubt) if doubt else None

    def _overturned(self, readings: Sequence[Operand], record: Operands) -> str | None:
        """Prose need not name the thing at each reading, so another figure in the same unit may be one too."""
        results, units = {self.threshold.is_met(one.quantity) for one in readings}, {one.measure for one in readings}
        for one in record.figures:
            layout, start = structure(record.index.texts[one.place.document]), one.place.span.start
            is_alike = one.measure in units - {None} and not (layout.row_at(start) or layout.field_at(start))
            if is_alike and self.threshold.is_met(one.quantity) not in results:
                return f"The text also gives {one.words}, which was not taken for one of the readings."
        return None

    def _of_all(self, readings: Sequence[Operand], doubt: str | None) -> Assessment:
        results = [self.threshold.is_met(one.quantity) for one in readings]
        if telling := [one for one, result in zip(readings, results, strict=True) if result is (not self.needs_all)]:
            return self._assessed(not self.needs_all, telling[:1], f"of {len(readings)} readings, one is", None)
        return self._assessed(None if None in results else self.needs_all, readings, "the readings are", doubt)

    def _assessed(
        self, is_met: bool | None, readings: Sequence[Operand], working: str, doubt: str | None
    ) -> Assessment:
        units, words = list(dict.fromkeys(one.unit for one in readings)), ", ".join(one.words for one in readings)
        bound, doubt = self.threshold.bound.words, doubt or next((one.doubt for one in readings if one.doubt), None)
        if is_met is None:
            return Assessment(
                0, 0, related=units, doubt=f"The text gives {words}, which cannot be compared with {bound}."
            )
        reasoning = f"{working} {words}; {'not ' * (not is_met)}{bound}"
        return Assessment(
            0, 0, units * is_met, units * (not is_met), is_denied=not is_met, reasoning=reasoning, doubt=doubt
        )


def on_both_sides(inquiry: Inquiry, threshold: Threshold, figure: tuple[int, Quantity]) -> Assessment | None:
    """A table's readings that disagree, where the question means none in particular. The latest leads."""
    document, span = inquiry.index.units[figure[0]]
    if names_a_time(inquiry.query.question) or not structure(inquiry.index.texts[document]).row_at(span.start):
        return None
    record, readings = _series(inquiry, [figure])
    readings.sort(key=lambda one: record.time_of(one) or datetime.min, reverse=True)
    met, unmet = ([one for one in readings if threshold.is_met(one.quantity) is side] for side in (True, False))
    if not (met and unmet):
        return None
    is_met, words = readings[0] in met, ", ".join(one.words for one in readings)
    reasoning = f"the readings are {words}; only some are {threshold.bound.words}"
    return Assessment(
        0, 0, [met[0].unit], [unmet[0].unit], is_denied=not is_met, is_contested=True, reasoning=reasoning
    )


def _series(inquiry: Inquiry, accepted: Sequence[tuple[int, Quantity]]) -> tuple[Operands, list[Operand]]:
    units = inquiry.selection.units
    record = Operands(inquiry.index, units if len(units) <= _MOST_SENTENCES else sorted({unit for unit, _ in accepted}))
    known = {(unit, own.least) for unit, own in accepted}
    series = series_of(record.figures, inquiry.query.texts)
    found = (readings_with(one, series) for one in record.figures if (one.unit, one.quantity.least) in known)
    return record, sorted({one for readings in found for one in readings}, key=lambda one: one.place)
