"""The "six weeks or more" of a statement, and whether a figure meets it."""

import re
from typing import NamedTuple

from quoth.documents.dates import Period
from quoth.documents.units import converted, is_money
from quoth.tools.quantities.figures import DAYS, Quantity, figures

_YEAR = Period(1, "y").days
# Months differ in length, so a count of days within this share of a threshold in months decides nothing.
_CALENDAR = 0.02
_AGE = re.compile(r"\bage[ds]?\b", re.IGNORECASE)


class Threshold(NamedTuple):
    statement: str
    bound: Quantity

    @classmethod
    def of(cls, statement: str) -> list["Threshold"]:
        """ "At least one" asks only whether a thing happened, and "six weeks ago" is a time and no length."""
        return [
            cls(statement, one._replace(is_age=one.is_age or bool(_AGE.search(statement))))
            for one in figures(statement)
            if one.is_bound and not statement.startswith(" ago", one.span.end)
            if one.unit or (one.least, one.most) != (1, float("inf"))
        ]

    @property
    def is_length(self) -> bool:
        return self.bound.unit == DAYS and not self.bound.is_age

    @property
    def is_minimum(self) -> bool:
        return self.bound.most == float("inf")

    @property
    def topic(self) -> str | None:
        """ "She had therapy." for "She had therapy for six weeks or more."."""
        before, after = self.sides()
        return before.removesuffix(" for ") + after if self.is_length and before.endswith(" for ") else None

    def admits(self, found: Quantity) -> bool:
        """Whether `found` is of a kind that the statement may be about. A bare number takes any unit but time."""
        own = self.bound
        if own.is_age or found.is_age:
            return {own.unit, found.unit} <= {DAYS, ""}
        if DAYS in (own.unit, found.unit):
            return found.unit == own.unit
        return not (own.unit and found.unit) or is_money(own.unit) == is_money(found.unit)

    def stating(self, found: Quantity) -> str:
        """The statement with `found` in the place of the threshold, which leaves a model nothing to compare."""
        (before, after), words, own = self.sides(), found.words, self.bound.words.lower()
        if found.is_age or self.bound.is_age:
            words = re.sub(r"-(?=[a-z])| ?y/?o$| of age", " ", found.figure).strip().removesuffix(" old")
            words = re.sub(r"\b(year|month|week|day)$", r"\1s", words) + ("" if found.unit else " years")
            words += "" if _AGE.search(before + after) else " old"
        elif re.match(r"(?:from|since|between) ", words):
            before = before.removesuffix("for ")
        elif re.search(
            r"\b(?:drop(?:ped)?|f[ae]ll(?:en)?|r[io]se|risen|go(?:ne)?|went|climb(?:ed)?|dip(?:ped)?) $", before
        ):
            words = f"to {words}"
        elif own.startswith("within"):
            words = f"within {found.figure}"
        elif own.startswith("exceed"):
            words = f"amount{'' if own[6] == ' ' else 's'} to {words}"
        return before + words + after

    def is_met(self, found: Quantity) -> bool | None:
        """None if the range of `found` lies across the threshold, or its unit cannot be converted."""
        if not (ends := self._converted(found)):
            return None
        least, most = ends
        if self.bound.least <= least and most <= self.bound.most:
            return True
        return False if most < self.bound.least or least > self.bound.most else None

    def _converted(self, found: Quantity) -> tuple[float, float] | None:
        own, ends = self.bound, (found.least, found.most)
        if DAYS in (own.unit, found.unit):
            if own.unit != found.unit:
                # A bare age is in years.
                return (ends[0] * _YEAR, ends[1] * _YEAR) if own.unit else (ends[0] / _YEAR, ends[1] / _YEAR)
            slack = _CALENDAR * ((own.written in ("m", "y")) != (found.written in ("m", "y")))
            return ends[0] * (1 - slack), ends[1] * (1 + slack)
        if not (own.unit and found.unit) or own.unit.lower() == found.unit.lower():
            return ends
        least, most = (converted(end, found.unit, own.unit) for end in ends)
        return None if least is None or most is None else (least, most)

    def sides(self) -> tuple[str, str]:
        return self.statement[: self.bound.span.start], self.statement[self.bound.span.end :]
