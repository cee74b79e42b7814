"""What a record says of one statement: sentence by sentence, and as a passage."""

import math
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from quoth.checklists.brief import Part
from quoth.retrievers.record import Hit
from quoth.tools.judge.case import SILENT, Case, Chances
from quoth.tools.reader.calibration import Features, log_odds

# In tokens: the sentences that are weighed one by one, the passage around the best, and a window of `thorough`.
_SENTENCE_TOKENS, _PASSAGE_TOKENS, _WINDOW_TOKENS = 260, 300, 500
_SENTENCES, _UNGUIDED_SENTENCES, _PART_SENTENCES, _FEWEST = 7, 5, 3, 2
_LEAST_RELATED, _RELATED, _POINTED = 0.3, 0.5, 0.6
_WINDOWS_OPENED, _OPPOSED = 3, 3


class Said(NamedTuple):
    unit: int
    chances: Chances
    # The checklist gives terms for the statement, and the sentence has none of them.
    is_oblique: bool
    # It is on the subject, but speaks of a relative or a plan, or is an unticked box.
    is_set_aside: bool = False
    # It is plainly on the statement's subject. T5 may find a contradiction in any other sentence.
    is_pointed: bool = False

    @property
    def yes(self) -> float:
        """T5 leans to yes on anything related, so an oblique sentence counts only if T5 is nearly sure."""
        return 0.85 * self.chances.yes**4 if self.is_oblique else self.chances.yes

    @property
    def no(self) -> float:
        return self.chances.no * (0.6 if self.is_oblique else 1)


@dataclass(frozen=True)
class Reading:
    part: Part
    sentences: list[Said]
    passage: Chances
    # The search's score for the best sentence. T5 says no of what a text never mentions, and this tells the two apart.
    closeness: float = 1

    @property
    def best_for(self) -> Said:
        return max(self.sentences, key=lambda said: said.yes, default=Said(-1, SILENT, False))

    @property
    def best_against(self) -> Said:
        return max(self.sentences, key=lambda said: said.no, default=Said(-1, SILENT, False))

    def features(self) -> Features:
        return {
            "bias": 1,
            "distant": min(max(_RELATED - self.closeness, 0) * 10, 4),
            "passage_yes": log_odds(self.passage.yes),
            "passage_no": max(log_odds(self.passage.no), 0),
            "passage_silent": max(log_odds(self.passage.silent), 0),
            "sentence_yes": log_odds(self.best_for.yes),
            "sentence_no": max(log_odds(self.best_against.no), 0),
        }


def read_whole(case: Case, part: Part) -> Reading:
    """The question's own statement, against all of a record that fits."""
    return replace(_read_whole(case, part), closeness=next(case.search(part)).score)


def _read_whole(case: Case, part: Part) -> Reading:
    if case.fits:
        [whole] = case.weigh([(case.show(case.units, part.text), part.text)])
        # Only a checklist's terms find more than the whole did.
        count = _SENTENCES if part.terms else _FEWEST if whole.silent > 0.8 else _UNGUIDED_SENTENCES
        reading = Reading(part, _weighed(case, part, count, 0), whole)
        best = reading.best_for if whole.yes > whole.no else reading.best_against
        if whole.silent < 0.3 and max(best.yes, best.chances.no) < 0.6:
            # The record settles it, by a sentence that the search did not put first.
            return Reading(part, _weighed(case, part, 3 * count, 0), whole)
        return reading
    sentences = _weighed(case, part, _SENTENCES, 0)
    # The sentences that speak for and against must both be in the passage, whatever their rank.
    telling = sorted(sentences, key=lambda said: -max(said.yes, said.no))
    units = case.gathered([said.unit for said in telling[:4]], _PASSAGE_TOKENS)
    return Reading(part, sentences, case.weigh([(case.show(units, part.text), part.text)])[0])


def read_part(case: Case, part: Part) -> Reading:
    """A part, by its sentences. One that bears it out is read again between its neighbours."""
    reading = Reading(part, _weighed(case, part, _PART_SENTENCES, _LEAST_RELATED if case.fits else 0), SILENT)
    if reading.best_for.yes < 0.3:
        return reading
    units = case.gathered([reading.best_for.unit], _PASSAGE_TOKENS)
    return Reading(part, reading.sentences, case.weigh([(case.show(units, part.text), part.text)])[0])


def opposite(case: Case, reading: Reading) -> Said | None:
    """The sentence that best bears out one of the question's opposites, with that chance as its `no`."""
    units = [said.unit for said in reading.sentences if not said.is_set_aside and said.yes < 0.5][:_OPPOSED]
    pairs = [(unit, statement) for unit in units for statement in case.brief.opposites]
    chances = case.weigh([(case.show([unit], statement), statement) for unit, statement in pairs])
    found = [Said(unit, Chances(c.no, c.yes, c.silent), False) for (unit, _), c in zip(pairs, chances, strict=True)]
    return max(found, key=lambda said: said.no, default=None)


def exception(case: Case, part: Part, unit: int) -> int | None:
    """The sentence, `unit` or the next, by which one of the part's exceptions holds."""
    if not part.unless:
        return None
    for near in (near for near in case.index.around(unit) if near >= unit and case.counts(near)):
        text = case.show(range(unit, near + 1), "")
        if any(chances.yes > 0.8 for chances in case.weigh([(text, excuse) for excuse in part.unless])):
            return near
    return None


def _weighed(case: Case, part: Part, count: int, least: float) -> list[Said]:
    # A long record holds more sentences that only look relevant.
    growth = 1 + max(math.log10(len(case.index.units) / 500), 0)
    tokens, hits, aside = _SENTENCE_TOKENS * growth * max(count / _SENTENCES, 1), list[Hit](), list[Said]()
    for hit in islice(case.search(part), 200):
        if (
            len(hits) >= count * growth
            or (tokens <= 0 and len(hits) >= _FEWEST)
            or (least and hits and hit.score < least)
        ):
            break
        text = case.facts([hit.unit], part.text)
        if text:
            hits.append(hit)
            tokens -= case.model.size(text)
        elif hit.named or not (hits or aside):
            aside.append(Said(hit.unit, SILENT, False, True))
    oblique = {hit.unit: bool(part.terms) and not hit.named for hit in hits}
    if case.thorough:
        oblique = oblique | {unit: bool(part.terms) for unit in _opened(case, part) if unit not in oblique}
    chances = case.weigh([(case.show([unit], part.text), part.text) for unit in oblique])
    pointed = {hit.unit for hit in hits if hit.named or (not part.terms and hit.score > _POINTED)}
    said = [
        Said(unit, found, oblique[unit], False, unit in pointed) for unit, found in zip(oblique, chances, strict=True)
    ]
    return said + aside[:1]


def _opened(case: Case, part: Part) -> list[int]:
    """Read every window, and give the sentences of those that seem to bear the statement out."""
    windows = list(case.windows(_WINDOW_TOKENS))
    chances = case.weigh([(case.show(window, part.text), part.text) for window in windows])
    ranked = sorted(zip(chances, windows, strict=True), reverse=True)[:_WINDOWS_OPENED]
    return [unit for found, window in ranked if found.yes > 0.5 for unit in window]
