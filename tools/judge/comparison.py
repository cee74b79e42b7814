"""A statement with a threshold. The models say which figure it is about, and code compares the two."""

import re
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
from quoth.tools.judge.ages import by_birth
from quoth.tools.judge.counts import is_count
from quoth.tools.judge.entailment import LEAST_RELATED, assess, excused
from quoth.tools.judge.inquiry import Assessment, Inquiry
from quoth.tools.judge.readings import Wanted, on_both_sides
from quoth.tools.judge.verifier import Chances
from quoth.tools.quantities.durations import between, durations, ends, period
from quoth.tools.quantities.figures import Quantity, figures
from quoth.tools.quantities.thresholds import Threshold
from quoth.tools.quantities.values import Conventions, column_unit

_SEARCHED, _WEIGHED, _LABEL_LENGTH = 60, 12, 40
# In log odds. Of two figures that the models accept, one that trails by more is about something else.
_CLEAR_LEAD = 2
# For the models' chances that a statement is about a figure.
_HOPELESS, _PLAINLY, _SURE = 0.02, 0.8, 0.9
_OF_AGE = content_terms("age aged")
_PER = re.compile(r" (?:\w+ )?(?:twice|(?:two|three|four|\d) times|[btq]\.?i\.?d\b|[btq]ds\b|every \d|q\d)", re.I)


class Candidate(NamedTuple):
    hit: Hit
    units: tuple[int, ...]
    quantity: Quantity
    # That the statement is about this figure.
    chance: float = 0
    # The lower of the two models' own chances of that.
    agreed: float = 0


def compare(inquiry: Inquiry, part: Part, threshold: Threshold) -> Assessment:
    counted = by_birth(inquiry, threshold)
    # An age that the text states holds for the day on which it was written, so it serves if there is no other day.
    if counted and (counted.reasoning or inquiry.selection.selector.settings.as_of):
        return counted
    stated = _as_stated(inquiry, part, threshold)
    if is_count(threshold) and not stated.reasoning:
        return counts.counted(inquiry, threshold) or stated
    return counted if counted and not stated.reasoning else stated


def _as_stated(inquiry: Inquiry, part: Part, threshold: Threshold) -> Assessment:
    topic = threshold.topic if threshold.is_minimum else None
    happened = assess(inquiry, replace(part, text=topic, unless=()), is_main=True) if topic else None
    wanted = Wanted.of(inquiry.query.question, threshold)
    weighed = _weighed(inquiry, part, wanted.threshold if wanted else threshold, is_of_series=bool(wanted))
    if not (found := [one for one in weighed if one.chance > 0.5]):
        return _without_figure(happened or assess(inquiry, part, is_main=True), weighed, has_topic=bool(happened))
    # "On metformin for eight years" is also treatment, but not the kind that the checklist's terms describe.
    found = [one for one in found if one.hit.named] or found
    accepted = [(one.units[0], one.quantity) for one in found]
    if picked := wanted.among(inquiry, accepted) if wanted else on_both_sides(inquiry, threshold, accepted[0]):
        chance, agreed = found[0].chance, Chances(found[0].agreed, found[0].agreed, 0)
        is_met = bool(picked.support) and not picked.is_denied
        return replace(picked, yes=chance * is_met, denial=chance * picked.is_denied, agreed=agreed)
    met, unmet = ([one for one in found if threshold.is_met(one.quantity) is outcome] for outcome in (True, False))
    # Any one period that is long enough will do, while other figures compete.
    best = (met or found)[0] if threshold.is_length and threshold.is_minimum else _latest(inquiry, found)
    evidence = list(dict.fromkeys(unit for one in (best, *found) for unit in one.units))
    if best not in met and best not in unmet:
        cause = f"The text gives {best.quantity.words}, which cannot be compared with {threshold.bound.words}."
        return Assessment(0, 0, related=evidence, doubt=f"{cause} {best.quantity.note}".strip())
    rivals = [one.units[0] for one in (unmet if best in met else met) if _contradicts(inquiry, threshold, one, best)]
    if best in met and happened and (happened.is_contested or (happened.is_denied and happened.yes < 0.5)):
        rivals += happened.denials[:1]
    verb = "meets" if best in met else "does not meet"
    reasoning = f'{best.quantity.note} "{best.quantity.words}" {verb} "{threshold.bound.words}".'.strip()
    is_oblique = part.terms and not best.hit.named
    doubt = "The figure's sentence has none of the terms." if is_oblique else _doubt(inquiry, threshold, best, unmet)
    doubt = doubt or (None if rivals else _passed_over(threshold, best, weighed))
    agreed = Chances(best.agreed, best.agreed, 0)
    shared = Assessment(0, 0, is_contested=bool(rivals), agreed=agreed, reasoning=reasoning, doubt=doubt)
    if best in unmet:
        return replace(shared, denial=best.chance, support=rivals, denials=evidence, is_denied=True)
    if excuse := excused(inquiry, part, best.units[:1]):
        return replace(excuse, doubt="The figure is enough, but one of the checklist's exceptions seems to hold.")
    return replace(shared, yes=best.chance, support=evidence, denials=rivals)


def _passed_over(threshold: Threshold, best: Candidate, weighed: Sequence[Candidate]) -> str | None:
    """A figure in other words trails the labelled one, although both models take it for the same thing."""
    if threshold.is_length or threshold.bound.is_age:
        return None
    for one in weighed:
        own, is_elsewhere = one.quantity, one.units != best.units and one.chance <= 0.5
        is_alike = own.unit and own.unit == best.quantity.unit and own.least == own.most
        if is_elsewhere and is_alike and one.agreed > 0.5 and threshold.is_met(own) != threshold.is_met(best.quantity):
            return f"The text also gives {own.words}, which may be the same thing."
    return None


def _without_figure(said: Assessment, weighed: Sequence[Candidate], *, has_topic: bool) -> Assessment:
    """ "Had no treatment" settles "had treatment for six weeks". A model's own comparison counts for nothing."""
    if has_topic and said.yes < 0.5:
        return replace(said, yes=0, denial=said.denial * (1 - said.yes))
    silence = (1 - said.yes) * (1 - said.denial) * (1 - (weighed[0].chance if weighed else 0))
    related = [*said.support[:1], *said.related]
    if silence > 0.5:
        return Assessment(0, 1 - silence, related=related)
    return Assessment(0, 0, related=related, doubt="No figure was found to compare.")


def _latest(inquiry: Inquiry, found: Sequence[Candidate]) -> Candidate:
    """The likeliest, unless one that is about as likely is dated later."""
    best = found[0]
    for other in found[1:]:
        if _is_close(other, found[0]) and inquiry.index.timeline.is_later(other.units[0], best.units[0]):
            best = other
    return best


def _is_close(one: Candidate, best: Candidate) -> bool:
    return log_odds(best.chance) - log_odds(one.chance) < _CLEAR_LEAD


def _contradicts(inquiry: Inquiry, threshold: Threshold, other: Candidate, best: Candidate) -> bool:
    """Another kind of treatment may be shorter, and so may the same one in an earlier note."""
    if not threshold.is_length:
        return _is_close(other, best)
    is_same = other.hit.named == best.hit.named or bool({*other.hit.named} & {*best.hit.named})
    is_earlier = inquiry.index.timeline.is_later(best.units[0], other.units[0])
    return is_same and not is_earlier and (not best.hit.named or other.units != best.units) and _is_close(other, best)


def _doubt(inquiry: Inquiry, threshold: Threshold, best: Candidate, unmet: Sequence[Candidate]) -> str | None:
    own, found, sentence = threshold.bound, best.quantity, inquiry.premises.passage(best.units)
    if found.doubt != own.doubt:
        return found.doubt or f"Of {own.words}: {own.doubt}"
    if threshold.is_length and threshold.is_minimum:
        adds_up = best in unmet and sum({one.quantity.most for one in unmet}) >= own.least
        return "Several shorter periods might add up to enough." if adds_up else None
    if own.unit and not (found.unit or own.is_age) and own.unit.lower() not in sentence.lower():
        return f"The text gives {found.words} with no unit."
    if _PER.match(sentence, found.span.end):
        return f"{found.words} is given several times over, which is not added up."
    return None


def _weighed(inquiry: Inquiry, part: Part, threshold: Threshold, *, is_of_series: bool) -> list[Candidate]:
    """The figures that the statement may be about, likeliest first."""
    # The threshold's own number and unit would find other things' figures.
    subject = part if threshold.is_length or threshold.bound.is_age else replace(part, text="".join(threshold.sides()))
    hits = list(islice(inquiry.search(subject), None if inquiry.fits else _SEARCHED))
    given = list(_given(inquiry, hits, threshold))
    if is_count(threshold):
        given = [one for one in given if _may_count(inquiry, one, content_terms(subject.text))]
    if subject is not part:
        given.sort(key=lambda one: -len(content_terms(subject.text) & _label(inquiry, one)))
    found = given[:_WEIGHED]
    if inquiry.fits and not any(content_terms(subject.text) & _label(inquiry, one) for one in given[_WEIGHED:]):
        # Every figure that may be meant is weighed.
        inquiry.premises.read.update(inquiry.selection.units)
    found += _spread(inquiry, hits[: _SEARCHED // 3], part) if threshold.is_length else []
    if threshold.is_length or is_of_series or inquiry.selection.is_thorough:
        return _rated(inquiry, threshold, found)
    return _while_in_doubt(inquiry, threshold, content_terms(subject.text), found)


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
