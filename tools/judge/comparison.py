"""A statement with a threshold. The models say which figure it is about, and code compares the two."""

import re
from collections.abc import Sequence
from dataclasses import replace

from quoth.checklists.brief import Part
from quoth.tools.calibration import log_odds
from quoth.tools.judge import counts
from quoth.tools.judge.ages import by_birth
from quoth.tools.judge.counts import is_count
from quoth.tools.judge.entailment import assess, excused
from quoth.tools.judge.inquiry import Assessment, Inquiry
from quoth.tools.judge.readings import Wanted, on_both_sides
from quoth.tools.judge.verifier import Chances
from quoth.tools.judge.weighing import Candidate, weigh
from quoth.tools.quantities.thresholds import Threshold

# In log odds. Of two figures that the models accept, one that trails by more is about something else.
_CLEAR_LEAD = 2
_PER = re.compile(r" (?:\w+ )?(?:twice|(?:two|three|four|\d) times|[btq]\.?i\.?d\b|[btq]ds\b|every \d|q\d)", re.I)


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
    weighed = weigh(inquiry, part, wanted.threshold if wanted else threshold, is_of_series=bool(wanted))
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
