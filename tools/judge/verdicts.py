"""Put the assessments of a question's statements together: yes, no, silence, or passages that disagree."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from quoth.checklists.brief import Part
from quoth.tools.judge.entailment import Assessment, Scored, assess_part, assess_whole, exception, opposite
from quoth.tools.judge.inquiry import Inquiry

_EVIDENCE = 3
# A sentence this sure counts against an answer. T5's chances for plain sentences lie above it.
_PLAIN = 0.88
_CONTRADICTS, _BARELY = 0.8, 0.6
# Enough to answer, and below the default of `min_confidence`.
FOR_REVIEW = 0.57


@dataclass(frozen=True)
class Verdict:
    """`value` is None where the record is silent. `against` holds sentences that say the opposite."""

    value: str | None
    chance: float
    evidence: Sequence[int]
    against: Sequence[int] = ()
    reasoning: str | None = None
    warnings: tuple[str, ...] = ()
    # The chance that the answer is anything but yes, which is all that matters where silence means no.
    not_yes: float = 0
    # A no that no sentence states, or that denies only some of the ways to be yes.
    is_partial: bool = False
    # Why a person should check it, whatever its chance.
    doubt: str | None = None


def decide(inquiry: Inquiry, parts: Sequence[Part]) -> Verdict:
    main, others = assess_whole(inquiry, parts[0]), [assess_part(inquiry, part) for part in parts[1:]]
    assessments = [main, *others]
    chances = [
        inquiry.calibrator.chance("part" if n else "yes", assessment.features())
        for n, assessment in enumerate(assessments)
    ]
    excused = []
    for number, assessment in enumerate(assessments):
        if chances[number] > 0.4 and (unit := _excuse(inquiry, assessment)) is not None:
            chances[number] = 1 - _PLAIN
            excused.append(unit)
    ranked = sorted(zip(chances, assessments, strict=True), key=lambda pair: -pair[0])
    denial = 1 if excused else inquiry.calibrator.chance("no", main.features())
    if ranked[0][0] > 0.5:
        return _borne_out(inquiry, ranked, main, is_denied=(1 - chances[0]) * denial > 0.5)
    return _not_borne_out(inquiry, assessments, 1 - ranked[0][0], denial, excused)


def _borne_out(
    inquiry: Inquiry, ranked: Sequence[tuple[float, Assessment]], main: Assessment, is_denied: bool
) -> Verdict:
    chance, best = ranked[0]
    firsts = [_support(assessment)[0] for found, assessment in ranked if found > 0.5]
    evidence = _few(inquiry, [*firsts, *_support(best)])
    against = _opposed(inquiry, evidence, best.best_against, best.best_against.no)
    if is_denied and best is not main and main.best_against.unit not in evidence[:1]:
        # A part holds although the question as a whole is denied, as with an implant that was cleared for MRI.
        if best.best_for.is_oblique and main.passage.no > _PLAIN:
            return Verdict("no", chance, _denials([main])[:1] or evidence, evidence[:1])
        against = against or [main.best_against.unit] * (main.best_against.no > _PLAIN)
    if against and best is main and inquiry.index.timeline.is_later(against[0], evidence[0]):
        return Verdict("no", chance, against, evidence[:1])
    if best.best_for.is_oblique and best.best_for.yes < _BARELY:
        chance = min(chance, FOR_REVIEW)
    return Verdict("yes", chance, evidence, against, not_yes=1 - chance)


def _not_borne_out(
    inquiry: Inquiry, assessments: Sequence[Assessment], not_yes: float, denial: float, excused: Sequence[int]
) -> Verdict:
    main, *others = assessments
    grounds = [*excused, *_denials(assessments)]
    is_stated = _is_denied(main)
    if main.best_against.no < _PLAIN and (contrary := opposite(inquiry, main)) and contrary.no > _CONTRADICTS:
        is_stated = True
        grounds, denial, not_yes = [contrary.unit, *grounds], max(denial, contrary.no), max(not_yes, _CONTRADICTS)
    pointed = {scored.unit for assessment in assessments for scored in assessment.sentences if scored.is_pointed}
    # Beside a plain denial, a sentence on another subject would only distract.
    plain = (
        [*grounds[:1], *filter(pointed.__contains__, grounds)]
        if is_stated and not pointed.isdisjoint(grounds[:1])
        else []
    )
    evidence = _few(inquiry, plain or [*grounds, *(scored.unit for scored in main.sentences)])
    each_denied = bool(others) and all(map(_is_denied, others))
    if not each_denied and denial <= 0.5:
        return Verdict(None, not_yes * (1 - denial), evidence, not_yes=not_yes)
    against = [] if excused else _opposed(inquiry, [main.best_against.unit], main.best_for, main.best_for.yes)
    if against and inquiry.index.timeline.is_later(against[0], main.best_against.unit):
        return Verdict("yes", not_yes, against, [main.best_against.unit])
    if not inquiry.brief.parts and others:
        is_stated = False
    # T5 says no of much that a text does not mention. That matters once some of the text is unread.
    is_partial = not (is_stated or each_denied) and (inquiry.brief.silence_means_no or bool(others) or not inquiry.fits)
    chance = not_yes * (max(denial, _PLAIN) if each_denied else denial)
    return Verdict("no", chance, evidence, against, not_yes=not_yes, is_partial=is_partial)


def _is_denied(assessment: Assessment) -> bool:
    return any(scored.is_pointed and scored.no > _CONTRADICTS for scored in assessment.sentences)


def _opposed(inquiry: Inquiry, evidence: Sequence[int], other: Scored, strength: float) -> list[int]:
    """`other`, if it plainly says the opposite, and also contradicts the best evidence itself.

    "Strength is normal in the arms" denies weakness, but can stand beside a weak foot.
    """
    if strength <= _PLAIN or not other.is_pointed or not evidence or other.unit == evidence[0] or evidence[0] < 0:
        return []
    first, second = inquiry.premises.sentence(evidence[0]), inquiry.premises.sentence(other.unit)
    contradiction = max(chances.no for chances in inquiry.verifier.verify([(first, second), (second, first)]))
    return [other.unit] if contradiction > _CONTRADICTS else []


def _excuse(inquiry: Inquiry, assessment: Assessment) -> int | None:
    """An exception holds only if it covers every sentence that bears the statement out."""
    supporting = [scored.unit for scored in assessment.sentences if scored.yes > 0.7] or [assessment.best_for.unit]
    excuses = [exception(inquiry, assessment.part, unit) for unit in supporting if unit >= 0]
    return excuses[0] if excuses and None not in excuses else None


def _support(assessment: Assessment) -> list[int]:
    """The sentences that bear the statement out. Of those that plainly do, the search's order stands."""
    ranked = sorted(
        assessment.sentences,
        key=lambda scored: -(min(scored.yes, _PLAIN) if scored.is_pointed else scored.yes * _PLAIN),
    )
    is_enough = assessment.best_for.yes > _PLAIN
    return [scored.unit for scored in ranked if scored.yes > 0.3 or not is_enough] or [-1]


def _denials(assessments: Sequence[Assessment]) -> list[int]:
    """The sentences that deny most, and then those that are on the subject."""
    weights: dict[int, float] = defaultdict(float)
    for scored in (scored for assessment in assessments for scored in assessment.sentences if scored.no > 0.3):
        weights[scored.unit] += scored.no * (0.3 if scored.is_oblique else 1)
    for assessment in assessments:
        for rank, scored in enumerate(assessment.sentences):
            if (scored.is_pointed or scored.is_set_aside) and scored.yes < 0.5:
                weights[scored.unit] = max(weights[scored.unit], (0.3 if scored.is_set_aside else 0.4) - rank / 100)
    return sorted(weights, key=lambda unit: -weights[unit])


def _few(inquiry: Inquiry, units: Iterable[int]) -> list[int]:
    """A heading is evidence only where there is nothing else."""
    distinct = [unit for unit in dict.fromkeys(units) if unit >= 0]
    return ([unit for unit in distinct if not inquiry.index.is_heading(unit)] or distinct)[:_EVIDENCE]
