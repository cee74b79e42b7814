"""Whether something lasted long enough. T5 says what a length of time belongs to, and arithmetic does the rest."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from quoth.checklists.brief import Part
from quoth.retrievers.record import Hit
from quoth.tools.judge.cues import is_only_ordered
from quoth.tools.judge.entailment import exception
from quoth.tools.judge.inquiry import Inquiry
from quoth.tools.judge.verdicts import FOR_REVIEW, Verdict, decide
from quoth.tools.quantities.durations import Duration, between, durations, ends, period
from quoth.tools.quantities.thresholds import Threshold

_SEARCHED, _WEIGHED = 60, 8
_BELONGS = 0.5


class Found(NamedTuple):
    units: tuple[int, ...]
    named: tuple[str, ...]
    duration: Duration
    chance: float = 0


def decide_length(inquiry: Inquiry, part: Part, threshold: Threshold) -> Verdict:
    found = _belonging(inquiry, part, threshold)
    # "Had treatment for six weeks" is settled by "had no treatment".
    happened = decide(inquiry, [replace(part, text=threshold.topic, unless=())]) if threshold.topic else None
    met = [one for one in found if threshold.is_met(one.duration.length)]
    if happened and happened.value == "no" and threshold.is_minimum and happened.chance > 0.5:
        return replace(happened, against=met[0].units[:1] if met else happened.against)
    if not found and not happened:
        verdict = decide(inquiry, [part])
        return replace(verdict, chance=min(verdict.chance, FOR_REVIEW)) if verdict.value else verdict
    if not found and happened:
        sure = FOR_REVIEW if happened.value == "yes" else happened.not_yes
        evidence = [*happened.against, *happened.evidence][:3]
        return Verdict(None, min(sure, happened.chance), evidence, not_yes=sure)

    unmet = [one for one in found if threshold.is_met(one.duration.length) is False]
    best = (met or [one for one in found if one not in unmet] or unmet)[0]
    evidence = list(dict.fromkeys(unit for one in (best, *found) for unit in one.units))[:3]
    note = best.duration.note or None
    if not met and best not in unmet:
        return Verdict(
            "yes", 0, evidence, warnings=(f"The length of time is too vague to compare. {note or ''}".strip(),)
        )
    if met and (excuse := exception(inquiry, part, best.units[0])) is not None:
        return Verdict("no", FOR_REVIEW, [excuse, *(unit for unit in evidence if unit != excuse)][:3])
    if met and all(is_only_ordered(one.duration.sentence) for one in met):
        return Verdict("yes", 0, evidence, warnings=("That long was ordered, but no passage says that it took place.",))
    if met:
        against = [one.units[0] for one in unmet if _contradicts(inquiry, one, best)]
        return Verdict("yes", best.chance, evidence, (against or (happened.against if happened else ()))[:1], note)
    if threshold.is_minimum and sum({one.duration.length.most for one in unmet}) >= threshold.bound.least:
        return Verdict("no", FOR_REVIEW, evidence, (), note, ("Several shorter periods might add up to enough.",))
    return Verdict("no", best.chance, evidence, (), note, not_yes=best.chance)


def _contradicts(inquiry: Inquiry, shorter: Found, longer: Found) -> bool:
    """Another kind of treatment may be shorter, and so may the same one in an earlier note."""
    is_same = shorter.named == longer.named or bool(set(shorter.named) & set(longer.named))
    is_earlier = inquiry.index.timeline.is_later(longer.units[0], shorter.units[0])
    return is_same and not is_earlier and not set(shorter.units) & set(longer.units)


def _belonging(inquiry: Inquiry, part: Part, threshold: Threshold) -> list[Found]:
    """The lengths of time of which the statement holds, surest first."""
    hits = list(islice(inquiry.search(part), _SEARCHED))
    found = [*islice(_given(inquiry, hits, part), _WEIGHED), *_spread(inquiry, hits, part)]
    inquiry.premises.read.update(unit for one in found for unit in one.units)
    chances = inquiry.verifier.verify(
        [(one.duration.sentence, threshold.stating(one.duration.length)) for one in found]
    )
    weighed = [
        one._replace(chance=c.yes * (0.9 if len(one.units) > 1 else 1)) for one, c in zip(found, chances, strict=True)
    ]
    belonging = sorted((one for one in weighed if one.chance > _BELONGS), key=lambda one: -one.chance)
    # "On metformin for eight years" is also treatment, but not the kind that the checklist's terms describe.
    named = [one for one in belonging if one.named or not part.terms]
    return named or [one._replace(chance=FOR_REVIEW) for one in belonging if one.chance > 0.9]


def _given(inquiry: Inquiry, hits: list[Hit], part: Part) -> Iterator[Found]:
    timeline = inquiry.index.timeline
    for hit in hits:
        written = timeline.written(hit.unit) or (inquiry.selection.period and inquiry.selection.period.last)
        for duration in durations(inquiry.premises.facts([hit.unit], part.text), timeline.orders, written):
            yield Found((hit.unit,), hit.named, duration)


def _spread(inquiry: Inquiry, hits: list[Hit], part: Part) -> Iterator[Found]:
    """A start in one sentence, and an end in another."""
    timeline = inquiry.index.timeline
    texts = {hit.unit: inquiry.premises.facts([hit.unit], part.text) for hit in hits[: _SEARCHED // 3]}
    dated = {
        order: {unit: ends(text, order, timeline.written(unit)) for unit, text in texts.items()}
        for order in timeline.orders
    }
    any_order = dated[timeline.orders[0]]
    starts = [hit for hit in hits if hit.unit in texts and any_order[hit.unit][0]]
    for start in starts[:2]:
        closing = [
            hit.unit
            for hit in hits
            if hit.unit in texts
            and any_order[hit.unit][1]
            and (hit.named or not part.terms or hit.unit == start.unit + 1)
        ]
        for end in closing[:2]:
            pairs = [(dates[start.unit][0], dates[end][1]) for dates in dated.values()]
            periods = [days for a, b in pairs if a and b and (days := period(a, b, timeline.written(end)))]
            if periods and (first := pairs[0][0]) and (last := pairs[0][1]):
                began = texts[start.unit].rstrip(". ")
                quoted = f"{first.span.of(texts[start.unit]) or first.in_year(0).first} to "
                quoted += f"{last.span.of(texts[end]) or last.in_year(0).first}"
                yield Found(
                    (start.unit, end), start.named, between(periods, f"{began}, and it went on for {{}}.", quoted)
                )
