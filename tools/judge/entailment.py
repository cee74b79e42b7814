"""What a record says of a statement: sentence by sentence, as a passage, and on a second look at the best."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from quoth.checklists.brief import Part
from quoth.retrievers.record import Hit
from quoth.tools.calibration import Features, log_odds
from quoth.tools.judge.inquiry import Assessment, Inquiry
from quoth.tools.judge.verifier import Chances

_SENTENCES, _GUIDED_SENTENCES, _PART_SENTENCES, _LOOKED_AT = 4, 6, 3, 3
_PASSAGE_TOKENS, _WINDOWS_OPENED = 300, 3
# For the search's scores.
_LEAST_RELATED, _RELATED, _POINTED = 0.3, 0.5, 0.6
# For T5's chances, which lie above `_PLAIN` for a sentence that says the thing outright.
_POSSIBLE, _PLAIN = 0.3, 0.8
_REFERS_BACK = re.compile(r"(?:He|She|They|It|His|Her|Their|This|That|These|Such)\b")


class Scored(NamedTuple):
    hit: Hit
    chances: Chances
    # The checklist gives terms for the statement, and the sentence has none of them.
    is_oblique: bool = False
    # That what it bears out is a fact about the subject, and no plan or relative's.
    fact: float = 1

    @property
    def yes(self) -> float:
        """For ranking only. T5 leans to yes on anything related."""
        return self.chances.yes ** (4 if self.is_oblique else 1) * math.sqrt(self.fact) * (1 - 0.15 * self.is_oblique)

    @property
    def no(self) -> float:
        return self.chances.no * (1 if self.is_pointed else 0.6)

    @property
    def is_pointed(self) -> bool:
        """It is plainly on the statement's subject. T5 may find a contradiction in any other sentence."""
        return bool(self.hit.named) or (not self.is_oblique and self.hit.score > _POINTED)


def assess(inquiry: Inquiry, part: Part, *, is_main: bool) -> Assessment:
    """The main statement is also put to all of a record that fits."""
    is_whole = is_main and inquiry.fits
    whole = _verified(inquiry, inquiry.premises.passage(inquiry.selection.units), part) if is_whole else None
    count = _PART_SENTENCES if not is_main else _GUIDED_SENTENCES if part.terms else _SENTENCES
    if not (scored := _scored(inquiry, part, count, _LEAST_RELATED if inquiry.fits and not is_main else 0)):
        return Assessment(0, 0)
    if whole and whole.silent < _POSSIBLE and max(max(one.chances[:2]) for one in scored) < 0.6:
        # The record settles it, by a sentence that the search did not put first.
        scored = _scored(inquiry, part, 3 * count, 0)
    support, denials = sorted(scored, key=lambda one: -one.yes), sorted(scored, key=lambda one: -one.no)
    pro, con = support[0], denials[0]
    telling = [one.hit.unit for one in sorted(scored, key=lambda one: -max(one.yes, one.no))]
    if is_main or pro.yes > _POSSIBLE:
        shown = telling[:4] if is_main else [pro.hit.unit]
        passage = whole or _verified(inquiry, inquiry.passage(shown, _PASSAGE_TOKENS), part)
    else:
        passage = pro.chances
    opposed, opposite = _opposite(inquiry, scored) if is_main else (None, 0)
    features = _features(inquiry, part, scored, passage, pro, con) | {
        "part": float(not is_main),
        "opposite": max(log_odds(opposite), 0),
    }
    yes, denial = inquiry.calibrator.chance("yes", features), inquiry.calibrator.chance("no", features)
    against = [one.hit.unit for one in denials if (one.no > _POSSIBLE and one is not pro) or one is con]
    found = Assessment(
        yes,
        denial,
        [one.hit.unit for one in support if one is pro or one.yes > 0.5],
        [opposed, *against] if opposed is not None and opposite > max(_PLAIN, con.no) else against,
        [one.hit.unit for one in scored],
        is_denied=con.no > _PLAIN or opposite > _PLAIN,
        is_contested=_is_contested(inquiry, pro, con),
    )
    supporting = [one.hit.unit for one in support if one is pro or one.yes > 0.7]
    return excused(inquiry, part, supporting) or found if yes > 0.4 else found


def excused(inquiry: Inquiry, part: Part, support: Sequence[int]) -> Assessment | None:
    """A denial, if one of the part's exceptions holds for every sentence of `support`."""
    excuses = [_exception(inquiry, part, unit) for unit in support] if part.unless else []
    chance, unit = min(excuses, default=(0, 0))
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


def _verified(inquiry: Inquiry, premise: str, part: Part) -> Chances:
    return inquiry.verifier.verify([(premise, part.text)])[0]


def _scored(inquiry: Inquiry, part: Part, count: int, least: float) -> list[Scored]:
    # A long record holds more sentences that only look relevant.
    best = inquiry.best(part, round(count * (1 + max(math.log10(len(inquiry.index.units) / 500), 0))))
    hits = [*best[:1], *(hit for hit in best[1:] if not least or hit.score >= least)]
    hits += [Hit(unit, 0, ()) for unit in _opened(inquiry, part) if all(unit != hit.unit for hit in best)]
    chances = inquiry.verifier.verify([(inquiry.premises.sentence(hit.unit), part.text) for hit in hits])
    scored = [Scored(hit, c, bool(part.terms) and not hit.named) for hit, c in zip(hits, chances, strict=True)]
    # From the likeliest down, until one stands the second look.
    for place in sorted(range(len(scored)), key=lambda place: -scored[place].yes)[:_LOOKED_AT]:
        if scored[place].yes > _POSSIBLE:
            fact = inquiry.verifier.standing(_in_context(inquiry, scored[place].hit.unit), part.text)[0]
            scored[place] = scored[place]._replace(fact=fact)
            if fact > _PLAIN:
                break
    return scored


def _opened(inquiry: Inquiry, part: Part) -> list[int]:
    """With `thorough`, the sentences of the windows that seem to bear the statement out."""
    runs = inquiry.runs()
    chances = inquiry.verifier.verify([(inquiry.premises.passage(run), part.text) for run in runs])
    ranked = sorted(zip(chances, runs, strict=True), reverse=True)[:_WINDOWS_OPENED]
    return list(dict.fromkeys(unit for found, run in ranked if found.yes > 0.5 for unit in run))


def _in_context(inquiry: Inquiry, unit: int) -> str:
    before = inquiry.index.around(unit)[0]
    if before < unit and inquiry.selection.counts(before) and _REFERS_BACK.match(inquiry.selection.text(unit)):
        return inquiry.premises.passage([before, unit])
    return inquiry.premises.sentence(unit)


def _opposite(inquiry: Inquiry, scored: Sequence[Scored]) -> tuple[int | None, float]:
    """The sentence that best bears out one of the question's opposites, and the chance."""
    units = [one.hit.unit for one in scored if one.yes < 0.5][:_LOOKED_AT]
    pairs = [(unit, statement) for unit in units for statement in inquiry.brief.opposites]
    chances = inquiry.verifier.verify([(inquiry.premises.sentence(unit), statement) for unit, statement in pairs])
    found = [(unit, chance.yes) for (unit, _), chance in zip(pairs, chances, strict=True)]
    return max(found, key=lambda pair: pair[1], default=(None, 0))


def _features(
    inquiry: Inquiry, part: Part, scored: Sequence[Scored], passage: Chances, pro: Scored, con: Scored
) -> Features:
    is_long = not inquiry.fits
    features = {
        "bias": 1,
        "passage_yes": log_odds(passage.yes),
        "passage_no": log_odds(passage.no),
        "passage_silent": log_odds(passage.silent),
        "sentence_yes": log_odds(pro.yes),
        "sentence_no": log_odds(con.no),
        "oblique": float(pro.is_oblique),
        "named": float(bool(pro.hit.named)),
        "distant": min(max(_RELATED - max(one.hit.score for one in scored), 0) * 10, 4),
        "long": float(is_long),
        "relevance": max(min(max(one.hit.relevance for one in scored), 6), -6) / 3,
        "relevance_for": max(min(pro.hit.relevance, 6), -6) / 3,
    }
    for side, one, chance in (("for", pro, pro.yes), ("against", con, con.no)):
        if chance > _POSSIBLE or (side == "for" and one.chances.yes > 0.5):
            second = inquiry.verifier.second_look(_in_context(inquiry, one.hit.unit), part.text)
            features |= {side: 1} | {f"{side}_{name}": value for name, value in second.items()}
    return features


def _is_contested(inquiry: Inquiry, pro: Scored, con: Scored) -> bool:
    """ "Strength is normal in the arms" denies weakness, but can stand beside a weak foot."""
    if pro is con or min(pro.yes, con.no) <= _PLAIN:
        return False
    first, second = (inquiry.premises.sentence(one.hit.unit) for one in (pro, con))
    return max(chances.no for chances in inquiry.verifier.verify([(first, second), (second, first)])) > _PLAIN
