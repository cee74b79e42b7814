"""Put the readings of a question's statements together: yes, no, silence, or passages that disagree."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from quoth.checklists.brief import Part
from quoth.tools.judge.case import Case
from quoth.tools.judge.readings import Reading, Said, exception, read_part, read_whole
from quoth.tools.reader.calibration import Calibration

_EVIDENCE = 3
# A sentence this sure counts against an answer. T5's chances for plain sentences lie above it.
_PLAIN = 0.88
_CONTRADICTS = 0.8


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
    # Some ways to be yes were denied, and the others not mentioned.
    is_partial: bool = False


def decide(case: Case, parts: Sequence[Part], calibration: Calibration) -> Verdict:
    main, others = read_whole(case, parts[0]), [read_part(case, part) for part in parts[1:]]
    readings = [main, *others]
    chances = [calibration.chance("part" if n else "yes", reading.features()) for n, reading in enumerate(readings)]
    excused = []
    for number, reading in enumerate(readings):
        if chances[number] > 0.4 and (unit := _excuse(case, reading)) is not None:
            chances[number] = 1 - _PLAIN
            excused.append(unit)
    yes, best = max(zip(chances, readings, strict=True), key=lambda pair: pair[0])
    denial = 1 if excused else calibration.chance("no", main.features())
    denied = (1 - chances[0]) * denial

    is_later = case.index.timeline.is_later

    if yes > 0.5:
        supporting = [r for chance, r in sorted(zip(chances, readings, strict=True), key=_first) if chance > 0.5]
        evidence = _few([*(_support(reading)[0] for reading in supporting), *_support(best)])
        against = _opposed(case, evidence, best.best_against, best.best_against.no)
        if denied > 0.5 and best is not main and main.best_against.no > _PLAIN:
            against = against or [unit for unit in [main.best_against.unit] if unit != evidence[0]]
        if against and best is main and is_later(against[0], evidence[0]):
            return Verdict("no", yes, against, evidence[:1])
        return Verdict("yes", yes, evidence, against, not_yes=1 - yes)

    evidence = _few([*excused, *_denials(readings), *(said.unit for said in main.sentences)])
    each_denied = bool(others) and all(reading.best_against.no > _PLAIN for reading in others)
    if not each_denied and denial <= 0.5:
        return Verdict(None, (1 - yes) * (1 - denial), evidence, not_yes=1 - yes)
    against = [] if excused else _opposed(case, [main.best_against.unit], main.best_for, main.best_for.yes)
    if against and is_later(against[0], main.best_against.unit):
        return Verdict("yes", 1 - yes, against, [main.best_against.unit])
    is_partial = bool(others) and not each_denied and not case.brief.parts
    chance = (1 - yes) * (max(denial, _PLAIN) if each_denied else denial)
    return Verdict("no", chance, evidence, against, not_yes=1 - yes, is_partial=is_partial)


def _opposed(case: Case, evidence: Sequence[int], other: Said, strength: float) -> list[int]:
    """`other`, if it plainly says the opposite, and also contradicts the best evidence itself.

    "Strength is normal in the arms" denies weakness, but can stand beside a weak foot.
    """
    if strength <= _PLAIN or not evidence or other.unit == evidence[0] or evidence[0] < 0:
        return []
    first, second = case.sentence(evidence[0]), case.sentence(other.unit)
    contradiction = max(chances.no for chances in case.weigh([(first, second), (second, first)]))
    return [other.unit] if contradiction > _CONTRADICTS else []


def _first(pair: tuple[float, Reading]) -> float:
    return -pair[0]


def _excuse(case: Case, reading: Reading) -> int | None:
    """An exception holds only if it covers every sentence that bears the statement out."""
    supporting = [said.unit for said in reading.sentences if said.yes > 0.7] or [reading.best_for.unit]
    excuses = [exception(case, reading.part, unit) for unit in supporting if unit >= 0]
    return excuses[0] if excuses and None not in excuses else None


def _support(reading: Reading) -> list[int]:
    """The sentences that bear the statement out. Of those that plainly do, the search's order stands."""
    ranked = sorted(reading.sentences, key=lambda said: -min(said.yes, _PLAIN))
    return [said.unit for said in ranked] or [-1]


def _denials(readings: Sequence[Reading]) -> list[int]:
    """The sentences that deny most, and those that only seem to say yes."""
    weights: dict[int, float] = defaultdict(float)
    for said in (said for reading in readings for said in reading.sentences):
        weights[said.unit] += 0.5 if said.is_set_aside else said.no * (0.7 if said.is_oblique else 1) * (said.no > 0.3)
    return sorted(filter(weights.get, weights), key=lambda unit: -weights[unit])


def _few(units: Iterable[int]) -> list[int]:
    return [unit for unit in dict.fromkeys(units) if unit >= 0][:_EVIDENCE]
