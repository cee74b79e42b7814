"""What a record says of a statement: sentence by sentence, and then as a passage, by both models."""

import math
from collections.abc import Callable, Sequence
from itertools import islice
from typing import NamedTuple

from quoth.checklists.brief import Part
from quoth.retrievers.record import Hit
from quoth.tools.calibration import Features, log_odds
from quoth.tools.judge.inquiry import Assessment, Inquiry
from quoth.tools.judge.verifier import SILENT, Chances

_SENTENCES, _PART_SENTENCES, _WINDOWS_OPENED = 5, 3, 3
# For the search's scores.
LEAST_RELATED, _POINTED = 0.3, 0.6
# For the models' chances, which lie above `_PLAIN` for a sentence that says the thing outright.
_NOISE, _POSSIBLE, _PLAIN = 0.05, 0.2, 0.9


class Scored(NamedTuple):
    hit: Hit
    chances: Chances
    # The checklist gives terms for the statement, and the sentence has none of them.
    is_oblique: bool

    @property
    def yes(self) -> float:
        return self.chances.yes * (0.85 if self.is_oblique else 1)

    @property
    def no(self) -> float:
        return self.chances.no * (1 if self.is_pointed else 0.6)

    @property
    def is_pointed(self) -> bool:
        """It is plainly on the statement's subject. A model may find a contradiction in any other sentence."""
        return bool(self.hit.named) or (not self.is_oblique and self.hit.score > _POINTED)


def assess(inquiry: Inquiry, part: Part, *, is_main: bool) -> Assessment:
    """The main statement is also put to all of a record that fits."""
    verifier, count = inquiry.verifier, _SENTENCES if is_main else _PART_SENTENCES
    if not (scored := _scored(inquiry, part, count, LEAST_RELATED if inquiry.fits and not is_main else 0)):
        return Assessment(0, 0)
    whole = verifier.second_opinion([(inquiry.whole(), part.text)])[0] if is_main and inquiry.fits else None
    if whole and whole.silent < _POSSIBLE and min(one.chances.silent for one in scored) > 0.5:
        # The record settles it, by a sentence that the search did not put first.
        scored = _scored(inquiry, part, 3 * count, 0)
    pro, con = max(scored, key=lambda one: one.yes), max(scored, key=lambda one: one.no)
    opposed, opposite = _opposite(inquiry, scored) if is_main else (0, 0)
    first = second = SILENT
    if is_main or pro.yes > _POSSIBLE:
        telling = [one.hit.unit for one in sorted(scored, key=lambda one: -max(one.yes, one.no, _POSSIBLE))]
        shown = telling[:3] if is_main else [pro.hit.unit]
        pair = inquiry.whole() if is_main and inquiry.is_short else inquiry.passage(shown), part.text
        [first], second = verifier.verify([pair]), whole or verifier.second_opinion([pair])[0]
    supporting = {"bias": 1, "oblique": float(pro.is_oblique)}
    supporting |= {"sentence": log_odds(pro.chances.yes), "first": log_odds(first.yes), "second": log_odds(second.yes)}
    if pro.yes > 0.5:
        fact = verifier.is_fact(inquiry.premises.in_context(pro.hit.unit), part.text)
        supporting["second_look"] = min(log_odds(fact), 0)
    if is_main:
        setting = _setting(inquiry, scored, con)
        denying = {"bias": 1, "sentence": log_odds(con.chances.no), "first": _denial(first), "second": _denial(second)}
        yes = inquiry.calibrator.chance("yes", supporting | setting | {"second_no": log_odds(second.no)})
        denial = inquiry.calibrator.chance("no", denying | setting | {"opposite": max(log_odds(opposite), 0)})
    else:
        yes, denial = inquiry.calibrator.chance("part", supporting), con.no
    against = _evidence(scored, lambda one: one.no)
    found = Assessment(
        yes,
        denial,
        _evidence(scored, lambda one: one.yes),
        [opposed, *against] if opposite > max(_PLAIN, con.no) else against,
        [one.hit.unit for one in scored],
        is_denied=max(con.no, opposite) > _PLAIN,
        is_contested=_is_contested(inquiry, pro, con),
        agreed=Chances(*map(min, first, second)),
    )
    return (excused(inquiry, part, found.support) if yes > 0.4 else None) or found


def _evidence(scored: Sequence[Scored], chance: Callable[[Scored], float]) -> list[int]:
    """Where only a passage tells, the sentences' own chances are noise, and the search's order stands."""
    best, *others = sorted(scored, key=lambda one: -max(chance(one), _NOISE))
    return [best.hit.unit, *(one.hit.unit for one in others if chance(one) > 0.5)]


def excused(inquiry: Inquiry, part: Part, support: Sequence[int]) -> Assessment | None:
    """A denial, if one of the part's exceptions holds for every sentence of `support`."""
    chance, unit = min((_exception(inquiry, part, unit) for unit in support if part.unless), default=(0, 0))
    return Assessment(1 - chance, 1, support, [unit, *support], is_denied=True) if chance > _PLAIN else None


def _exception(inquiry: Inquiry, part: Part, unit: int) -> tuple[float, int]:
    """The chance that an exception holds by `unit` or the sentence after it, and which of the two."""
    best = 0.0, unit
    for last in (near for near in inquiry.index.around(unit) if near >= unit and inquiry.selection.counts(near)):
        text = inquiry.premises.passage(range(unit, last + 1))
        best = max(best, (max(c.yes for c in inquiry.verifier.verify([(text, one) for one in part.unless])), last))
        if best[0] > _PLAIN:
            break
    return best


def _scored(inquiry: Inquiry, part: Part, count: int, least: float) -> list[Scored]:
    # A long record holds more sentences that only look relevant.
    best = list(islice(inquiry.search(part), round(count * (1 + math.log10(max(len(inquiry.index.units) / 500, 1))))))
    hits = [*best[:1], *(hit for hit in best[1:] if not least or hit.score >= least)]
    hits += [Hit(unit, 0, ()) for unit in _opened(inquiry, part) if all(unit != hit.unit for hit in hits)]
    chances = inquiry.verifier.verify([(inquiry.premises.sentence(hit.unit), part.text) for hit in hits])
    return [Scored(hit, c, bool(part.terms) and not hit.named) for hit, c in zip(hits, chances, strict=True)]


def _opened(inquiry: Inquiry, part: Part) -> list[int]:
    """With `thorough`, the sentences of the windows that seem to bear the statement out."""
    runs = inquiry.runs()
    chances = inquiry.verifier.second_opinion([(inquiry.premises.passage(run), part.text) for run in runs])
    ranked = sorted(zip(chances, runs, strict=True), reverse=True)[:_WINDOWS_OPENED]
    return list(dict.fromkeys(unit for found, run in ranked if found.yes > 0.5 for unit in run))


def _opposite(inquiry: Inquiry, scored: Sequence[Scored]) -> tuple[int, float]:
    """The sentence that best bears out one of the question's opposites, and the chance."""
    units = [one.hit.unit for one in scored if one.yes < 0.5][:_PART_SENTENCES]
    pairs = [(unit, statement) for unit in units for statement in inquiry.brief.opposites]
    chances = inquiry.verifier.verify([(inquiry.premises.sentence(unit), statement) for unit, statement in pairs])
    found = [(unit, chance.yes) for (unit, _), chance in zip(pairs, chances, strict=True)]
    return max(found, key=lambda pair: pair[1], default=(0, 0))


def _denial(chances: Chances) -> float:
    """Against silence."""
    return log_odds(chances.no) - log_odds(chances.silent)


def _setting(inquiry: Inquiry, scored: Sequence[Scored], con: Scored) -> Features:
    """A model says no of much that a text never mentions. The search's score tells whether it is mentioned."""
    closest, is_long = 5 * min(max(one.hit.score for one in scored), 0.7), float(not inquiry.fits)
    is_denied = con.is_pointed and con.no > 0.5
    return {"denied": float(is_denied), "closest": closest, "long": is_long, "long_closest": closest * is_long}


def _is_contested(inquiry: Inquiry, pro: Scored, con: Scored) -> bool:
    """ "Strength is normal in the arms" denies weakness, but can stand beside a weak foot."""
    if min(pro.yes, con.no) <= _PLAIN:
        return False
    first, second = (inquiry.premises.sentence(one.hit.unit) for one in (pro, con))
    return max(chances.no for chances in inquiry.verifier.verify([(first, second), (second, first)])) > _PLAIN
