"""Decision rules in Kleene's three-valued logic, with None for unknown."""

import math
import operator
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

from quoth.documents import units

COMPARISONS = {"gt": "above", "gte": "at least", "lt": "below", "lte": "at most"}
_NOTHING = {"none", "nil", "n/a", "no one", "nobody", "nothing", "none known"}
# The data of the answers that may be relied on, by question id: a list for spans. Any other is unknown.
Known = Mapping[str, Any]


@dataclass(frozen=True)
class Is:
    id: str
    values: tuple[str, ...] = ("yes",)

    def holds(self, known: Known) -> bool | None:
        return known[self.id] in self.values if self.id in known else None

    def ids(self) -> Iterator[str]:
        yield self.id

    def __str__(self) -> str:
        return f"{self.id} is {' or '.join(self.values)}"


@dataclass(frozen=True)
class Compare:
    """A number, a date, a length of time or a count against a threshold."""

    id: str
    comparison: str
    threshold: float | date
    unit: str | None = None
    is_count: bool = False

    def holds(self, known: Known) -> bool | None:
        """None too if the units differ in kind, or if a range such as "<5" lies on both sides."""
        if (data := known.get(self.id)) is None:
            return None
        if data == "not_applicable":
            return False
        test = getattr(operator, self.comparison.replace("te", "e"))
        if isinstance(self.threshold, date):
            return bool(test(date.fromisoformat(data), self.threshold))
        ends = [float(len({one.casefold() for one in data} - _NOTHING))] if self.is_count else self._ends(data)
        results = {None if end is None else bool(test(end, self.threshold)) for end in ends}
        return results.pop() if len(results) == 1 else None

    def _ends(self, entry: Mapping[str, Any]) -> list[float | None]:
        source, target, ends = entry["unit"], self.unit, list[float | None]()
        # Months differ in length, so a count of days or weeks that is close to one of months decides nothing.
        is_rough = {source, target} & {"days", "weeks"} and {source, target} & {"months", "years"}
        for name, outwards in (("min", -1), ("max", 1)):
            if (end := entry.get(name, entry["value"])) is None:
                ends.append(outwards * math.inf)
            elif (end := units.converted(end, source or "", target) if target else end) is None:
                return [None]
            else:
                end *= 1 + outwards * 0.02 * bool(is_rough)
                ends.append(math.nextafter(end, -outwards * math.inf) if entry.get("is_open") else end)
        return ends

    def ids(self) -> Iterator[str]:
        yield self.id

    def __str__(self) -> str:
        threshold = self.threshold if isinstance(self.threshold, date) else f"{self.threshold:.15g}"
        subject = f"the count of {self.id}" if self.is_count else self.id
        return f"{subject} is {COMPARISONS[self.comparison]} {threshold} {self.unit or ''}".rstrip()


@dataclass(frozen=True)
class Not:
    rule: "Rule"

    def holds(self, known: Known) -> bool | None:
        inner = self.rule.holds(known)
        return None if inner is None else not inner

    def ids(self) -> Iterator[str]:
        return self.rule.ids()

    def __str__(self) -> str:
        return f"not ({self.rule})"


@dataclass(frozen=True)
class AtLeast:
    """Also `any`, which is at least one, and `all`, which is at least every one."""

    count: int
    rules: tuple["Rule", ...]

    def holds(self, known: Known) -> bool | None:
        results = [rule.holds(known) for rule in self.rules]
        if results.count(True) >= self.count:
            return True
        return None if len(results) - results.count(False) >= self.count else False

    def ids(self) -> Iterator[str]:
        return (id for rule in self.rules for id in rule.ids())

    def __str__(self) -> str:
        parts = [f"({rule})" if isinstance(rule, AtLeast) else str(rule) for rule in self.rules]
        if self.count in (1, len(parts)):
            return (" or " if self.count == 1 else " and ").join(parts)
        return f"at least {self.count} of: {'; '.join(parts)}"


Rule = Is | Compare | Not | AtLeast


def open_parts(rule: Rule, known: Known) -> Iterator[Is | Compare]:
    """The conditions that leave `rule` open. A comparison may do so although its value is known."""
    if rule.holds(known) is not None:
        return
    if isinstance(rule, Is | Compare):
        yield rule
    for inner in (rule.rule,) if isinstance(rule, Not) else rule.rules if isinstance(rule, AtLeast) else ():
        yield from open_parts(inner, known)
