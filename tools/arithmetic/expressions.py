"""Each way to put a plan's operands together, with its result and its working."""

import calendar
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from itertools import combinations, product
from types import MappingProxyType
from typing import Any, NamedTuple

from quoth.documents import units
from quoth.documents.dates import Period, Written
from quoth.tools.arithmetic.operands import Operand, Operands
from quoth.tools.arithmetic.plans import Plan
from quoth.tools.arithmetic.terms import Term
from quoth.tools.calibration import Features
from quoth.tools.quantities.rankings import Ranking
from quoth.tools.quantities.readings import ANY_YEAR

# Each further one doubles the sets that are weighed.
_MOST_IN_DOUBT = 8
# For a plan with so many parts, how many operands are tried for each.
_TRIED = {1: 12, 2: 7, 3: 4, 4: 3}


class Outcome(NamedTuple):
    """`value` is a number, or the words of the option that a question of order picks."""

    value: float | str
    measure: str | None
    working: str
    features: Features
    # The operand that is itself the answer.
    picked: Operand | None = None
    doubt: str | None = None
    # Further features, whose weights all operations share.
    shared: Mapping[str, float] = MappingProxyType({})


class Expression(NamedTuple):
    terms: tuple[Term, ...]
    outcome: Outcome


Score = Callable[[Term], float]


def of_parts(plan: Plan, roles: Sequence[Sequence[Term]], score: Score, record: Operands) -> Iterator[Expression]:
    """One operand for each part. A share needs no whole to be taken from."""
    best = [sorted(role, key=score, reverse=True)[: _TRIED.get(len(roles), 2)] for role in roles]
    for terms in (*product(*best), *(product(*best[1:]) if plan.operation == "remainder" else ())):
        given = [term.operand for term in terms]
        is_distinct = len({one.place for one in given}) == len(given)
        if is_distinct and (outcome := (_of_dates if plan.is_of_dates else _of_figures)(plan, given, record)):
            yield Expression(terms, outcome._replace(features=outcome.features | _together(given)))


def of_sets(plan: Plan, members: Sequence[Term], score: Score, record: Operands) -> Iterator[Expression]:
    """Any of the members may belong. Where there are many, those that plainly do or do not are held so."""
    by_doubt = sorted(members, key=lambda term: abs(score(term)))
    held = [term for term in by_doubt[_MOST_IN_DOUBT:] if score(term) > 0]
    times = {term.operand: record.time_of(term.operand) for term in members if plan.ranking and plan.ranking.is_by_date}
    for size in range(_MOST_IN_DOUBT + 1):
        for some in combinations(by_doubt[:_MOST_IN_DOUBT], size):
            terms = tuple(sorted((*held, *some), key=lambda term: term.operand.place))
            if terms and (outcome := _of_set(plan, [term.operand for term in terms], times)):
                yield Expression(terms, outcome)


def of_series(plan: Plan, terms: Sequence[Term], record: Operands) -> Outcome | None:
    """All of them belong."""
    given = [term.operand for term in terms]
    return _of_set(plan, given, {one: record.time_of(one) for one in given if plan.ranking and plan.ranking.is_by_date})


def _day(time: datetime) -> str:
    return f"{time.day} {time:%b}" if time.year == ANY_YEAR else str(time.date())


def spelt(number: float) -> str:
    """Rounded, so that 0.1 and 0.2 make 0.3."""
    return f"{number:.6f}".rstrip("0").rstrip(".")


def _together(given: Sequence[Operand]) -> Features:
    return {
        "one_sentence": float(len({one.unit for one in given}) == 1 < len(given)),
        "one_figure": float(len(given) > 1 and bool(given[0].whole) and given[0].whole == given[-1].whole),
        "in_order": float(given[0].place < given[-1].place),
    }


def _alike(given: Sequence[Operand]) -> tuple[list[float], str | None] | None:
    """In the unit of the first that has one. None if one cannot be converted to it."""
    measure = next((one.measure for one in given if one.measure), None)
    values = [
        units.converted(one.value, one.measure, measure) if one.measure and measure else one.value for one in given
    ]
    known = [value for value in values if value is not None]
    return (known, measure) if len(known) == len(given) else None


def _is_parallel(one: Operand, other: Operand) -> bool:
    """As two cells of one row or column are, or two figures after the same word."""
    return (
        one.after == other.after or one.before == other.before or one.before.split()[-1:] == other.before.split()[-1:]
    )


def _mixed(given: Sequence[Operand]) -> Features:
    following = {next(iter(one.distances[1]), None) for one in given}
    return {
        "mixed_units": float(len({bool(one.measure) for one in given}) > 1),
        "one_noun": float(len(given) > 1 and len(following) == 1),
    }


def _of_figures(plan: Plan, given: Sequence[Operand], record: Operands) -> Outcome | None:
    if not (alike := _alike(given)):
        return None
    (values, measure), features = alike, _mixed(given)
    if plan.operation == "sum":
        return _worked(" + ", values, sum(values), measure, features)
    if plan.operation == "remainder":
        is_share = len(given) < len(plan.parts)
        values, features = [*[100.0] * is_share, *values], features | {"of_a_share": is_share}
        left = values[0] - sum(values[1:])
        return _worked(" − ", values, left, measure, features) if left >= 0 and is_share <= (measure == "%") else None
    first, second = values
    if plan.ranking:
        if first == second:
            return None
        option = plan.parts[(first > second) != plan.ranking.is_top].words
        return Outcome(option, None, f"{spelt(first)} {'>' if first > second else '<'} {spelt(second)}", features)
    is_reversed = plan.sign * (first - second) < 0
    features |= {
        "one_place": _is_parallel(*given),
        "reversed": is_reversed,
        "equal": first == second,
        "far": max(values) > 30 * min(values),
    }
    found = _worked(" − ", sorted(values, reverse=True), abs(first - second), measure, features)
    return found._replace(doubt="It is the other way round than the question has it.") if is_reversed else found


def _worked(sign: str, values: Sequence[float], result: float, measure: str | None, features: Features) -> Outcome:
    return Outcome(float(spelt(result)), measure, f"{sign.join(map(spelt, values))} = {spelt(result)}", features)


def _of_dates(plan: Plan, given: Sequence[Operand], record: Operands) -> Outcome | None:
    first, second = (one.day for one in given)
    assert first
    assert second
    if bool(first.year) != bool(second.year):
        return None
    # Where the text gives no year at all, any will do.
    (one, other), words = (
        (day.in_year(2001) for day in (first, second)),
        [o.place.of(record.index.texts) for o in given],
    )
    is_same_day = one == other and bool(first.day) and given[0].clock != given[1].clock
    is_before = given[0].clock < given[1].clock if is_same_day else one.last < other.first
    if not (is_same_day or is_before or other.last < one.first):
        return None
    early, late = words if is_before else words[::-1]
    if plan.ranking:
        times = sorted(f" {operand.clock:%H:%M}" * is_same_day for operand in given)
        option = plan.parts[is_before == plan.ranking.is_top].words
        return Outcome(option, None, f"{early}{times[0]} is before {late}{times[1]}", {})
    if not (length := _length(*((first, second) if is_before else (second, first)), plan.unit)):
        return None
    count, unit = length
    features = {"forwards": is_before, "forwards_expected": is_before and plan.sign < 0, "none": not count}
    features |= {"unlike": bool(first.day) != bool(second.day), "long": count > 100}
    is_rough = not (first.day and second.day)
    working = f"from {early} to {late} is {'about ' * is_rough}{spelt(count)} {unit[: -1 if count == 1 else None]}"
    return Outcome(float(count), unit, working, {name: float(value) for name, value in features.items()})


def _length(start: Written, end: Written, wanted: str) -> tuple[float, str] | None:
    """Completed months and years between two days, and the difference of the calendar's between rougher dates."""
    first, last = start.in_year(2001).first, end.in_year(2001).first
    has_days, has_months = bool(start.day and end.day), bool(start.month and end.month)
    unit = wanted[:1] or (
        "d" if has_days and (last - first).days < 90 else "m" if has_months and (last - first).days < 730 else "y"
    )
    if unit in "dw":
        days = (last - first).days
        return (round(days / Period(1, unit).days, 1), "days" if unit == "d" else "weeks") if has_days else None
    # From 1 June to 31 May is a year.
    if has_days and first.day == 1 and last.day == calendar.monthrange(last.year, last.month)[1]:
        last += timedelta(1)
    months = 12 * (last.year - first.year) + last.month - first.month - (has_days and last.day < first.day)
    if unit == "m":
        return (months, "months") if has_months else None
    return (months // 12 if has_days else last.year - first.year), "years"


def _of_set(plan: Plan, given: Sequence[Operand], times: dict[Operand, datetime | None]) -> Outcome | None:
    features = {"single": float(len(given) == 1)}
    if plan.operation == "count":
        return Outcome(
            float(len(given)), None, "; ".join(one.words for one in given) + f": {len(given)} counted", features
        )
    if not (alike := _alike(given)):
        return None
    (values, measure), features = alike, features | _mixed(given)
    if plan.ranking:
        found = ranked(plan.ranking, given, times)
        return found and found._replace(features=features | found.features)
    if len(given) == 1:
        return None
    if plan.operation == "range":
        return _worked(" − ", [max(values), min(values)], max(values) - min(values), measure, features)
    total = _worked(" + ", values, sum(values), measure, features)
    if plan.operation == "total":
        return total
    mean = round(sum(values) / len(values), 2)
    return total._replace(value=mean, working=f"{total.working}, over {len(values)} = {spelt(mean)}")


def ranked(ranking: Ranking, given: Sequence[Operand], times: Mapping[Operand, datetime | None]) -> Outcome | None:
    """`given` is in the text's order."""
    is_by_date, is_top, rank, _ = ranking
    if len(given) < rank or not (alike := _alike(given)):
        return None
    days = [day for one in given if is_by_date and (day := times.get(one))]
    is_dated = len(days) == len(given) and len({day.year == ANY_YEAR for day in days}) == 1
    keys: Sequence[Any] = days if is_dated else range(len(given)) if is_by_date else alike[0]
    order = sorted(range(len(given)), key=keys.__getitem__)
    place = order[-rank if is_top else rank - 1]
    word = (("lowest", "highest"), ("earliest", "latest"))[is_by_date][is_top]
    listed = (spelt(value) + (f" ({_day(days[n])})" if is_dated else "") for n, value in enumerate(alike[0]))
    working = f"{'the' if rank == 1 else f'number {rank} from the'} {word} of {', '.join(listed)}"
    is_undated = is_by_date and len(given) > 1 and (not is_dated or days.count(days[place]) > 1)
    doubt = "The figures have no dates that tell them apart, so the text's order was taken." if is_undated else None
    return Outcome(given[place].value, given[place].measure, working, {"undated": is_undated}, given[place], doubt)
