"""Put together what a record says of a question's statements: yes, no, silence, or passages that disagree."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from quoth.checklists.brief import Part
from quoth.tools.calibration import log_odds
from quoth.tools.judge.amendments import amendments, endings
from quoth.tools.judge.bystanders import is_of_a_bystander
from quoth.tools.judge.comparison import compare
from quoth.tools.judge.entailment import assess
from quoth.tools.judge.inquiry import Assessment, Inquiry
from quoth.tools.judge.recency import Recency, within
from quoth.tools.quantities.figures import figures
from quoth.tools.quantities.thresholds import Threshold

_EVIDENCE = 3
_SEVERAL = "The question has several thresholds. Ask for each by itself, to have it compared."


@dataclass(frozen=True)
class Verdict:
    """`value` is None where the record is silent. `against` holds a sentence that says the opposite."""

    value: str | None
    chance: float
    evidence: Sequence[int]
    against: Sequence[int] = ()
    reasoning: str | None = None
    doubt: str | None = None
    # A no that no sentence states, or that denies only some of the ways to be yes.
    is_silence: bool = False


def decide(inquiry: Inquiry, parts: Sequence[Part]) -> Verdict:
    """`parts` are the whole question, and then the statements of which any one is enough."""
    main, *others = found = [_assessed(inquiry, part, is_main=part is parts[0]) for part in parts]
    best = max(found, key=lambda one: one.yes)
    verdict = (
        _borne_out(inquiry, best, found) if best.yes > 0.5 else _not_borne_out(inquiry, main, others, 1 - best.yes)
    )
    if verdict.value and not (verdict.against or verdict.is_silence):
        verdict = _unless_taken_back(inquiry, verdict)
        if is_of_a_bystander(inquiry.premises.prose(verdict.evidence[0]), " ".join(part.text for part in parts)):
            verdict = replace(verdict, doubt=verdict.doubt or "The evidence seems to be about someone else.")
    outcome = "silent" if verdict.value is None else "unstated" if verdict.is_silence else verdict.value
    agreed = (best if outcome == "yes" else main).agreed
    features = {
        "bias": 1,
        "chance": log_odds(verdict.chance),
        outcome: 1,
        f"{outcome}_long": float(not inquiry.fits),
        "dissent": min(log_odds(getattr(agreed, outcome)), 2) - 2 if agreed and outcome in ("yes", "no") else 0,
        "contested": float(bool(verdict.against)),
        "doubt": float(bool(verdict.doubt)),
    }
    return replace(verdict, chance=inquiry.calibrator.chance("right", features))


def _unless_taken_back(inquiry: Inquiry, verdict: Verdict) -> Verdict:
    index, first, counts = inquiry.index, verdict.evidence[0], inquiry.selection.counts
    if verdict.value == "yes" and (ended := endings(index, first, inquiry.query.question, counts)):
        return Verdict("no", verdict.chance, ended[-1:], [first])
    return replace(verdict, against=[unit for unit in amendments(index, first, counts) if unit not in verdict.evidence])


def _assessed(inquiry: Inquiry, part: Part, *, is_main: bool) -> Assessment:
    if recency := Recency.of(part.text):
        found = within(inquiry, part, recency)
        return replace(found, doubt=_SEVERAL) if Threshold.of(recency.topic) else found
    thresholds = Threshold.of(part.text)
    if len(thresholds) == 1:
        return compare(inquiry, part, thresholds[0])
    found = assess(inquiry, part, is_main=is_main)
    if thresholds:
        return replace(found, doubt=_SEVERAL)
    return replace(found, doubt=_other_figure(inquiry, part, found))


def _other_figure(inquiry: Inquiry, part: Part, found: Assessment) -> str | None:
    """A model cannot tell whether a duty to pay "within 21 days" allows 10."""
    evidence = found.support if found.yes > 0.5 else found.denials
    given = [one for unit in (*evidence[:1], *found.related[:3]) for one in figures(inquiry.premises.prose(unit))]
    for asked in figures(part.text):
        alike = [one for one in given if asked.unit and one.unit == asked.unit]
        is_equal = any(asked.least in (one.least, one.most) for one in alike)
        if alike and not is_equal and (found.yes > 0.5 or any(one.is_bound for one in alike)):
            return f"The question says {asked.words}, and the text {alike[0].words}."
    return None


def _borne_out(inquiry: Inquiry, best: Assessment, found: Sequence[Assessment]) -> Verdict:
    main, holding = found[0], sorted((one for one in found if one.yes > 0.5), key=lambda one: -one.yes)
    evidence = _few(inquiry, [*(one.support[0] for one in holding), *best.support])
    against = best.denials[:1] if best.is_contested else ()
    if main.is_denied and (1 - main.yes) * main.denial > 0.5 and main.denials[0] != evidence[0]:
        # A part holds although the question as a whole is denied.
        against = against or main.denials[:1]
    if against and best is main and inquiry.index.timeline.is_later(against[0], evidence[0]):
        return Verdict("no", best.yes, against, evidence[:1])
    return Verdict("yes", best.yes, evidence, against, best.reasoning, best.doubt)


def _not_borne_out(inquiry: Inquiry, main: Assessment, others: Sequence[Assessment], not_yes: float) -> Verdict:
    found = [main, *others]
    is_each_denied = bool(others) and all(one.is_denied for one in others)
    denial = max(main.denial, min(one.denial for one in others)) if is_each_denied else main.denial
    stated = [one.denials[0] for one in found if one.is_denied]
    evidence = _few(inquiry, stated or [*main.denials[: denial > 0.5], *main.related])
    doubt = next((one.doubt for one in found if one.doubt), None)
    if denial <= 0.5 and not inquiry.brief.silence_means_no:
        return Verdict(None, not_yes * (1 - denial), evidence, doubt=doubt)
    against = main.support[:1] if main.is_contested else ()
    if against and inquiry.index.timeline.is_later(against[0], main.denials[0]):
        return Verdict("yes", not_yes, against, main.denials[:1])
    # "No gout" does not deny "gout or asthma", and a model says no of much that a text does not mention.
    is_stated = is_each_denied or (main.is_denied and denial > 0.5 and (bool(inquiry.brief.parts) or not others))
    is_silence = not is_stated and (inquiry.brief.silence_means_no or bool(others) or not inquiry.fits)
    chance = not_yes if inquiry.brief.silence_means_no else not_yes * denial
    return Verdict("no", chance, evidence, against, main.reasoning, doubt, is_silence)


def _few(inquiry: Inquiry, units: Iterable[int]) -> list[int]:
    """A heading is evidence only where there is nothing else."""
    distinct = list(dict.fromkeys(units))
    return ([unit for unit in distinct if not inquiry.index.is_heading(unit)] or distinct)[:_EVIDENCE]
