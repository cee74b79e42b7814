"""Answer a question by calculation, unless the text states the answer or lacks an operand.

The reader is asked for each operand by itself, and never for the result. Every way to combine the likeliest operands is
an expression, which a conditional logit weighs against the reader's own answer and against there being none. It is
fitted to final answers alone, by maximum marginal likelihood, as in NAQANet (Dua et al., 2019).
"""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from quoth.answers import Usage
from quoth.documents.windows import Passage
from quoth.prompts import Prompt
from quoth.retrievers.selection import Selector
from quoth.tools.arithmetic.expressions import Expression, spelt
from quoth.tools.arithmetic.operands import Operands, tokens
from quoth.tools.arithmetic.plans import OF_A_SET, Plan, plans
from quoth.tools.arithmetic.problem import Means, Problem
from quoth.tools.arithmetic.series import series_of
from quoth.tools.arithmetic.terms import Term
from quoth.tools.calibration import Calibrator
from quoth.tools.findings import Finding
from quoth.tools.quantities.figures import figures
from quoth.tools.quantities.readings import names_a_time
from quoth.tools.reader.candidates import shares
from quoth.tools.reader.extractors import Result, SpanExtractor, Task
from quoth.tools.reader.owners import owner_at
from quoth.tools.reader.query import Query

CALIBRATION = Path(__file__).with_name("calibration.json")
# From this chance up, a stated answer stands unless the wording plainly asks for a calculation.
_STATED = 0.8
_LEAST_CHANCE, _SURE = 0.1, 0.8
_CANNOT = "The text does not state it, and no figures were found to work it out from."
_BY_A_MODEL = "No two figures or dates were found to compare, so this is only how the text reads."
_PARTIAL = "Only a part of the text was searched, so some may be left out."


class Count(NamedTuple):
    number: float
    chance: float
    places: tuple[Passage, ...]
    working: str


class Calculator:
    def __init__(self, reader: SpanExtractor, selector: Selector, prompt: Prompt) -> None:
        self.calibrator, self._means = Calibrator.load(CALIBRATION), Means(reader, selector, prompt, self._score)

    def revised(self, task: Task, read: Result, *, is_settled: bool) -> Result:
        """What the reader has `read`, or else a calculation."""
        stated, usage = read
        if not is_settled and (problem := self.problem(task, stated)):
            stated, usage = _finding(task[0], problem, self.weighed(problem), stated), usage + problem.usage
        rival = None if stated.reasoning or len(stated.quoted) != 1 else self._other_reading(task, stated.quoted[0])
        return stated.contested(rival) if rival else stated, usage

    def _other_reading(self, task: Task, place: Passage) -> Passage | None:
        """Of the same thing at another time, where the question does not say which time it means."""
        query, passages = task
        if query.type == "keyphrases" or not any(figures(place.of(query.texts))) or names_a_time(query.question):
            return None
        index = self._means.selector.index(query.texts)
        units = sorted({unit for one in passages if place.is_within([one]) for unit in index.overlapping(one)})
        given, asked = Operands(index, units).figures, {*tokens(query.question)}
        own = next((one for one in given if one.place.span.overlaps(place.span)), None)
        for series in series_of(given, query.texts) if own else ():
            if series.is_of_dates and own in series.members and asked & {*tokens(series.label)[:1]}:
                others = (one.place for one in series.members if own and one.value != own.value)
                return next((one for one in others if owner_at(query.texts, one) == owner_at(query.texts, place)), None)
        return None

    def counts(self, task: Task) -> tuple[list[Count], Usage]:
        """Each number that may answer a "how many", likeliest first."""
        [(stated, usage)] = self._means.reader.extract([task]) if task[1] else [(Finding(), Usage())]
        if not task[1] or not (own := plans(task[0].question)):
            return [], usage
        problem, found = Problem(self._means, task, own, stated), []
        for (terms, outcome), chance in self.weighed(problem):
            if not isinstance(outcome.value, str):
                places = tuple(term.operand.place for term in terms) or stated.quoted[:1]
                found.append(Count(outcome.value, chance, places, outcome.working or spelt(outcome.value)))
        return found, usage + problem.usage

    def problem(self, task: Task, stated: Finding) -> Problem | None:
        own = _wanted(task[0], stated, len(task[1]))
        return Problem(self._means, task, own, stated) if own and task[1] else None

    def weighed(self, problem: Problem) -> list[tuple[Expression, float]]:
        """For each result, likeliest first, its best expression and the chance that it is right."""
        terms = {id(term): term for expression in problem.expressions for term in expression.terms}
        known = {key: self._score(term) for key, term in terms.items()}
        scores = [
            sum(known[id(term)] for term in own) + self.calibrator.score("expression", outcome.features)
            for own, outcome in problem.expressions
        ]
        by_value = defaultdict[float | str, list[tuple[Expression, float]]](list)
        for pair in zip(problem.expressions, shares(scores), strict=True):
            by_value[pair[0].outcome.value].append(pair)
        found = [(max(own, key=lambda pair: pair[1])[0], sum(chance for _, chance in own)) for own in by_value.values()]
        return sorted(found, key=lambda pair: -pair[1])

    def _score(self, term: Term) -> float:
        return self.calibrator.score("expression", term.features)


def _wanted(query: Query, stated: Finding, windows: int) -> list[Plan]:
    if query.type not in ("free", "spans") or query.value_type in ("text", "date"):
        return []
    found, is_open = list(plans(query.question)), query.type == "free" or bool(query.value_type)
    if not (is_open or query.is_inferred):
        # Spans are the text's own wording.
        found = [plan for plan in found if plan.operation == "extreme"]
    if not is_open and stated.values and not any(figures(stated.values[0])):
        # "What is the highest mountain?" wants no figure.
        found = [plan for plan in found if plan.is_plain and plan.operation in ("sum", "average", "difference")]
    is_stated = stated.values and "conflict" not in stated.flags and (stated.confidence or 1) >= _STATED
    if any(plan.is_plain for plan in found):
        return found
    # The wording only allows a calculation. In a long text, some two dates or figures would always seem to fit.
    if is_stated or query.relevance or (stated.values and query.type != "free"):
        return []
    return [plan for plan in found if windows == 1 or plan.operation == "count"]


def _finding(query: Query, problem: Problem, weighed: list[tuple[Expression, float]], stated: Finding) -> Finding:
    none = next(chance for one, chance in weighed if one.outcome.value == "")
    best, chance = next((pair for pair in weighed if pair[0].outcome.value != ""), (None, 0))
    operation, is_open = problem.plans[0].operation, query.type == "free" or bool(query.value_type)
    if not best or chance < _LEAST_CHANCE or (not is_open and chance < none):
        if query.type != "free" and not any(plan.is_plain and len(plan.parts) > 1 for plan in problem.plans):
            return stated.doubted() if stated.values and best else stated
        # "It does not say" would be wrong of a number that could be worked out.
        return Finding(reason="unsure", retrieved=stated.quoted or stated.retrieved, warnings=(_CANNOT,))
    if not best.terms:
        finding = replace(stated, confidence=chance if stated.confidence is not None else None)
        finding = finding.doubted(_BY_A_MODEL) if operation == "order" else finding
        return finding.doubted() if chance < _SURE and stated.confidence is None else finding
    finding = _computed(query, best, chance)
    doubts = [best.outcome.doubt, *(term.operand.doubt for term in best.terms)]
    is_of_a_set = any(plan.operation in OF_A_SET for plan in problem.plans)
    doubts.append(_PARTIAL if is_of_a_set and (problem.is_partial or query.relevance) else None)
    return finding.doubted(*filter(None, doubts)) if any(doubts) or chance < _SURE else finding


def _computed(query: Query, best: Expression, chance: float) -> Finding:
    (value, measure, working, _, picked, *_), places = best.outcome, tuple(term.operand.place for term in best.terms)
    if picked:
        others = tuple(place for place in places if place != picked.place)
        return Finding((picked.place.of(query.texts),), None, (picked.place,), others, chance, reasoning=working)
    if isinstance(value, str):
        return Finding((value,), None, places, (), chance, reasoning=working, is_computed=True)
    # The question names the unit of "how many".
    unit = "" if not measure or "how many" in query.question.lower() else f"{' ' * (measure != '%')}{measure}"
    data = ({"value": value, "unit": measure},) if query.value_type else ()
    return Finding((spelt(value) + unit,), None, places, (), chance, reasoning=working, data=data, is_computed=True)
