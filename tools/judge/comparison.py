"""A statement with a threshold. T5 says which figure it is about, and code compares the two."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from quoth.checklists.brief import Part
from quoth.tools.calibration import Features, log_odds
from quoth.tools.judge.entailment import exception
from quoth.tools.judge.inquiry import Inquiry
from quoth.tools.judge.lasting import decide_length
from quoth.tools.judge.verdicts import Verdict, decide
from quoth.tools.quantities.figures import Quantity, figures
from quoth.tools.quantities.thresholds import Threshold

_SEARCHED, _WEIGHED, _EVIDENCE = 60, 10, 3
# In log odds: the least for a figure to be in question, and the lead over a figure that is about something else.
_POSSIBLE, _CLEAR_LEAD = -1, 2
_REPEATED = re.compile(r" (?:\w+ )?(?:twice|(?:two|three|four|\d) times|[btq]\.?i\.?d\b|[btq]ds\b|every \d|q\d)", re.I)


class Candidate(NamedTuple):
    unit: int
    quantity: Quantity
    # What tells whether the statement is about this figure, and the chance that it is.
    features: Features
    chance: float


def compared(inquiry: Inquiry, parts: Sequence[Part]) -> Verdict:
    """For a question with a threshold in its own statement, or in the parts of which any one is enough."""
    main, *others = parts
    if not others or (len(Threshold.of(main.text)) == 1 and not inquiry.brief.parts):
        return _decided(inquiry, main)
    verdicts = [_decided(inquiry, part) for part in others]
    whole = [_decided(inquiry, main)] if len(Threshold.of(main.text)) <= 1 else []
    if holding := [verdict for verdict in [*whole, *verdicts] if verdict.value == "yes" and verdict.chance > 0.5]:
        return max(holding, key=lambda verdict: (not (verdict.doubt or verdict.against), verdict.chance))
    # The whole is no more denied than the part that is denied least.
    weakest = min(verdicts, key=lambda v: (not (v.doubt or v.warnings or v.against), v.value == "no", v.chance))
    return replace(weakest, not_yes=min(verdict.not_yes for verdict in verdicts))


def candidates(inquiry: Inquiry, part: Part, threshold: Threshold) -> list[Candidate]:
    """The figures that the statement may be about, likeliest first."""
    premises, verifier = inquiry.premises, inquiry.verifier
    given = _given(inquiry, part, threshold)
    found = list(islice(given, _WEIGHED))
    # Unless figures are left over, none in a short record has gone unweighed.
    premises.read.update(inquiry.selection.units if inquiry.fits and not next(given, None) else dict(found))
    pairs = [(premises.in_context(unit), threshold.stating(quantity)) for unit, quantity in found]
    odds, weighed = [log_odds(chances.yes) for chances in verifier.verify(pairs)], []
    for (unit, quantity), own in zip(found, odds, strict=True):
        if own > _POSSIBLE:
            features = {"bias": 1, "borne_out": own, "behind": max(odds) - own}
            weighed.append(Candidate(unit, quantity, features, inquiry.calibrator.chance("figure", features)))
    return sorted(weighed, key=lambda one: -one.chance)


def _decided(inquiry: Inquiry, part: Part) -> Verdict:
    match Threshold.of(part.text):
        case []:
            return decide(inquiry, [part])
        case [threshold] if threshold.is_length:
            return decide_length(inquiry, part, threshold)
        case [threshold]:
            return _by_figure(inquiry, part, threshold)
    return _uncompared(inquiry, part, "The question has several thresholds. Ask for each by itself.")


def _uncompared(inquiry: Inquiry, part: Part, cause: str) -> Verdict:
    """T5's own comparison counts for nothing, but it can tell that the text is silent on the subject."""
    verdict = decide(inquiry, [part])
    return replace(verdict, value=None, against=(), doubt=cause) if verdict.value else verdict


def _by_figure(inquiry: Inquiry, part: Part, threshold: Threshold) -> Verdict:
    if not (found := [one for one in candidates(inquiry, part, threshold) if one.chance > 0.5]):
        return _uncompared(inquiry, part, f"No figure was found to compare with {threshold.bound.words}.")
    best, *close = [one for one in found if log_odds(found[0].chance) - log_odds(one.chance) < _CLEAR_LEAD]
    for other in close:
        best = other if inquiry.index.timeline.is_later(other.unit, best.unit) else best
    evidence = list(dict.fromkeys(one.unit for one in (best, *found)))[:_EVIDENCE]
    given, asked = best.quantity.words, threshold.bound.words
    if (is_met := threshold.is_met(best.quantity)) is None:
        return Verdict(
            "yes", 0, evidence, warnings=(f"The text gives {given}, which cannot be compared with {asked}.",)
        )
    if is_met and (excuse := exception(inquiry, part, best.unit)) is not None:
        return Verdict("no", best.chance, [excuse, *evidence], doubt="One of the checklist's exceptions seems to hold.")
    against = [one.unit for one in (found[0], *close) if threshold.is_met(one.quantity) is (not is_met)]
    verdict = Verdict(
        "yes" if is_met else "no", best.chance, evidence, against[:1], doubt=_doubt(inquiry, threshold, best)
    )
    reasoning = f'"{given}" is {"" if is_met else "not "}"{asked}".'
    return replace(verdict, reasoning=reasoning, not_yes=1 - best.chance if is_met else best.chance)


def _doubt(inquiry: Inquiry, threshold: Threshold, best: Candidate) -> str | None:
    own, found, sentence = threshold.bound, best.quantity, inquiry.premises.written(best.unit)
    if own.unit and not (found.unit or own.is_age) and own.unit.lower() not in sentence.lower():
        return f"The text gives {found.words} with no unit."
    if _REPEATED.match(sentence, found.span.end):
        return f"{found.words} is given several times over, which is not added up."
    return None


def _given(inquiry: Inquiry, part: Part, threshold: Threshold) -> Iterator[tuple[int, Quantity]]:
    for hit in islice(inquiry.search(part), None if inquiry.fits else _SEARCHED):
        yield from ((hit.unit, one) for one in figures(inquiry.premises.written(hit.unit)) if threshold.admits(one))
