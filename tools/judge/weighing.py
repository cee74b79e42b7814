"""Which of a record's figures a statement with a threshold is about. The models say that."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from quoth.checklists.brief import Part
from quoth.documents.spans import Span
from quoth.documents.units import converted, is_unit
from quoth.retrievers.record import Hit
from quoth.retrievers.terms import content_terms
from quoth.tools.calibration import log_odds
from quoth.tools.judge import counts
from quoth.tools.judge.counts import is_count
from quoth.tools.judge.entailment import LEAST_RELATED
from quoth.tools.judge.inquiry import Inquiry
from quoth.tools.quantities.durations import between, durations, ends, period
from quoth.tools.quantities.figures import Quantity, figures
from quoth.tools.quantities.thresholds import Threshold
from quoth.tools.quantities.values import Conventions, column_unit

_SEARCHED, _WEIGHED, _LABEL_LENGTH = 60, 12, 40
# For the models' chances that a statement is about a figure.
_HOPELESS, _PLAINLY, _SURE = 0.02, 0.8, 0.9
_OF_AGE = content_terms("age aged")


class Candidate(NamedTuple):
    hit: Hit
    units: tuple[int, ...]
    quantity: Quantity
    # That the statement is about this figure.
    chance: float = 0
    # The lower of the two models' own chances of that.
    agreed: float = 0


def weigh(inquiry: Inquiry, part: Part, threshold: Threshold, *, is_of_series: bool) -> list[Candidate]:
    """The figures that the statement may be about, likeliest first."""
    # The threshold's own number and unit would find other things' figures.
    subject = part if threshold.is_length or threshold.bound.is_age else replace(part, text="".join(threshold.sides()))
    terms = content_terms(subject.text)
    hits = list(islice(inquiry.search(subject), None if inquiry.fits else _SEARCHED))
    given = list(_given(inquiry, hits, threshold))
    if is_count(threshold):
        given = [one for one in given if _may_count(inquiry, one, terms)]
    if subject is not part:
        given.sort(key=lambda one: -len(terms & _label(inquiry, one)))
    found = given[:_WEIGHED]
    if inquiry.fits and not any(terms & _label(inquiry, one) for one in given[_WEIGHED:]):
        # Every figure that may be meant is weighed.
        inquiry.premises.read.update(inquiry.selection.units)
    found += _spread(inquiry, hits[: _SEARCHED // 3], part) if threshold.is_length else []
    if threshold.is_length or is_of_series or inquiry.selection.is_thorough:
        return _rated(inquiry, threshold, found)
    return _while_in_doubt(inquiry, threshold, terms, found)


def _while_in_doubt(inquiry: Inquiry, threshold: Threshold, terms: set[str], found: list[Candidate]) -> list[Candidate]:
    """First the figures that are labelled as the subject. If one is plainly it, only what could overturn it follows."""
    shared = [len(terms & _label(inquiry, one)) for one in found]
    if threshold.bound.is_age:
        shared = [one.quantity.is_age or bool(_OF_AGE & _label(inquiry, one)) for one in found]
    labelled = [one for one, count in zip(found, shared, strict=True) if count == max(shared) > 0]
    first = _rated(inquiry, threshold, labelled)
    outcomes = {threshold.is_met(one.quantity) for one in first if one.chance > 0.5}
    if outcomes not in ({True}, {False}) or first[0].agreed < _PLAINLY:
        return _rated(inquiry, threshold, found)
    near = {one.units[0] + step for one in labelled for step in (0, 1)}
    rivals = [
        one
        for one in found
        if one not in labelled and threshold.is_met(one.quantity) not in {*outcomes, None}
        if one.units[0] in near or (not threshold.bound.is_age and _is_like(one, first[0]))
    ]
    second = _rated(inquiry, threshold, labelled + rivals)
    is_settled = {threshold.is_met(one.quantity) for one in second if one.chance > 0.5} == outcomes
    return second if is_settled else _rated(inquiry, threshold, found)


def _is_like(one: Candidate, best: Candidate) -> bool:
    return one.hit.score >= LEAST_RELATED or (bool(one.quantity.unit) and one.quantity.unit == best.quantity.unit)


def _rated(inquiry: Inquiry, threshold: Threshold, found: Sequence[Candidate]) -> list[Candidate]:
    """The verifier remembers its pairs, so none is read twice. T5 is not asked of one that is far behind already."""
    pairs = [(_premise(inquiry, one), threshold.stating(one.quantity)) for one in found]
    firsts = inquiry.verifier.verify(pairs)
    least = _HOPELESS if any(first.yes > _SURE for first in firsts) else 0
    seconds = inquiry.verifier.second_opinion(
        [(text if first.yes >= least else "", claim) for (text, claim), first in zip(pairs, firsts, strict=True)]
    )
    odds = [log_odds(first.yes) + log_odds(second.yes) for first, second in zip(firsts, seconds, strict=True)]
    weighed = []
    for one, first, second, own in zip(found, firsts, seconds, odds, strict=True):
        features = {"bias": 1, "first": log_odds(first.yes), "second": log_odds(second.yes), "behind": max(odds) - own}
        chance = inquiry.calibrator.chance("figure", features)
        weighed.append(one._replace(chance=chance, agreed=min(first.yes, second.yes)))
    return sorted(weighed, key=lambda one: -one.chance)


def _may_count(inquiry: Inquiry, one: Candidate, terms: set[str]) -> bool:
    """A count is a word, stands before a plural or has a label. A dose or a telephone number is none."""
    found, text = one.quantity, inquiry.premises.prose(one.units[0])
    is_said = found.figure[0].isalpha() or counts.PLURAL.match(text, found.span.end)
    return not found.unit and bool(is_said or terms & content_terms(text))


def _label(inquiry: Inquiry, one: Candidate) -> set[str]:
    """The terms just before a figure, which in a list of results say what it is."""
    return content_terms(inquiry.premises.prose(one.units[0])[: one.quantity.span.start][-_LABEL_LENGTH:])


def _premise(inquiry: Inquiry, one: Candidate) -> str:
    return inquiry.premises.sentence(one.units[0]) if len(one.units) == 1 else inquiry.premises.passage(one.units)


def _given(inquiry: Inquiry, hits: Sequence[Hit], threshold: Threshold) -> Iterator[Candidate]:
    timeline, window = inquiry.index.timeline, inquiry.selection.period
    has_comma = Conventions.of(inquiry.query.texts).has_decimal_comma
    for hit in hits:
        text, written = inquiry.premises.prose(hit.unit), timeline.written(hit.unit) or (window and window.last)
        found = durations(text, timeline.orders, written) if threshold.is_length else figures(text, has_comma)
        in_units = (_with_unit(inquiry, hit.unit, one) if threshold.bound.unit else one for one in found)
        yield from (Candidate(hit, (hit.unit,), one) for one in in_units if threshold.admits(one))


def _with_unit(inquiry: Inquiry, row: int, found: Quantity) -> Quantity:
    """A table may give it in a column of its own, or in the header."""
    document, span = inquiry.index.units[row]
    text = inquiry.index.texts[document]
    start = -1 if found.unit else text.find(found.figure, *span)
    unit = column_unit(text, Span(start, start + len(found.figure))) if start >= 0 else None
    if not unit or not is_unit(unit) or converted(1, unit, "day"):
        return found
    return found._replace(unit=unit, note=f"The table's unit is {unit}.")


def _spread(inquiry: Inquiry, hits: Sequence[Hit], part: Part) -> Iterator[Candidate]:
    """A start in one sentence, and an end in another."""
    timeline = inquiry.index.timeline
    texts = {hit.unit: inquiry.premises.prose(hit.unit) for hit in hits}
    dated = [
        {unit: ends(text, order, timeline.written(unit)) for unit, text in texts.items()} for order in timeline.orders
    ]
    for start in [hit for hit in hits if dated[0][hit.unit][0]][:2]:
        related = (hit.unit for hit in hits if hit.named or not part.terms or hit.unit == start.unit + 1)
        for end in [unit for unit in related if dated[0][unit][1]][:2]:
            pairs = [(dates[start.unit][0], dates[end][1]) for dates in dated]
            periods = [days for a, b in pairs if a and b and (days := period(a, b, timeline.written(end)))]
            if periods and (first := pairs[0][0]) and (last := pairs[0][1]):
                began, ended = first.span.of(texts[start.unit]) or "today", last.span.of(texts[end]) or "today"
                yield Candidate(start, (start.unit, end), between(periods, f"from {began} to {ended}"))
