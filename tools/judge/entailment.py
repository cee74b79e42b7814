"""What a record says of one statement: sentence by sentence, and as a passage."""

import math
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from quoth.checklists.brief import Part
from quoth.retrievers.record import Hit
from quoth.tools.calibration import Features, log_odds
from quoth.tools.judge.inquiry import Inquiry
from quoth.tools.judge.verifier import SILENT, Chances

# In tokens: the sentences that are weighed one by one, and the passage around the best.
_SENTENCE_TOKENS, _PASSAGE_TOKENS = 260, 300
_SENTENCES, _UNGUIDED_SENTENCES, _PART_SENTENCES, _FEWEST = 7, 5, 3, 2
_LEAST_RELATED, _RELATED, _POINTED = 0.3, 0.5, 0.6
_WINDOWS_OPENED, _OPPOSED, _LOOKED_AT = 3, 3, 2
# The chance of the first look, and the log odds of both together, in which the second counts half.
_SURE, _SURE_TWICE = 0.9, 3


class Scored(NamedTuple):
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
class Assessment:
    part: Part
    sentences: list[Scored]
    passage: Chances
    # The search's score for the best sentence. T5 says no of what a text never mentions, and this tells the two apart.
    closeness: float = 1

    @property
    def best_for(self) -> Scored:
        return max(self.sentences, key=lambda scored: scored.yes, default=Scored(-1, SILENT, False))

    @property
    def best_against(self) -> Scored:
        return max(self.sentences, key=lambda scored: scored.no, default=Scored(-1, SILENT, False))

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


def assess_whole(inquiry: Inquiry, part: Part) -> Assessment:
    """The question's own statement, against all of a record that fits."""
    _look_again(inquiry, part)
    return replace(_assess_whole(inquiry, part), closeness=next(inquiry.search(part)).score)


def _assess_whole(inquiry: Inquiry, part: Part) -> Assessment:
    if inquiry.fits:
        [whole] = inquiry.verifier.verify([(inquiry.premises.show(inquiry.selection.units, part.text), part.text)])
        # Only a checklist's terms find more than the whole did.
        count = _SENTENCES if part.terms else _FEWEST if whole.silent > 0.8 else _UNGUIDED_SENTENCES
        assessment = Assessment(part, _weighed(inquiry, part, count, 0), whole)
        best = assessment.best_for if whole.yes > whole.no else assessment.best_against
        if whole.silent < 0.3 and max(best.yes, best.chances.no) < 0.6:
            # The record settles it, by a sentence that the search did not put first.
            return Assessment(part, _weighed(inquiry, part, 3 * count, 0), whole)
        return assessment
    sentences = _weighed(inquiry, part, _SENTENCES, 0)
    # The sentences that speak for and against must both be in the passage, whatever their rank.
    telling = sorted(sentences, key=lambda scored: -max(scored.yes, scored.no))
    units = inquiry.gathered([scored.unit for scored in telling[:4]], _PASSAGE_TOKENS)
    return Assessment(
        part, sentences, inquiry.verifier.verify([(inquiry.premises.show(units, part.text), part.text)])[0]
    )


def assess_part(inquiry: Inquiry, part: Part) -> Assessment:
    """A part, by its sentences. One that bears it out is read again between its neighbours."""
    _look_again(inquiry, part)
    assessment = Assessment(
        part, _weighed(inquiry, part, _PART_SENTENCES, _LEAST_RELATED if inquiry.fits else 0), SILENT
    )
    if assessment.best_for.yes < 0.3:
        return assessment
    units = inquiry.gathered([assessment.best_for.unit], _PASSAGE_TOKENS)
    return Assessment(
        part, assessment.sentences, inquiry.verifier.verify([(inquiry.premises.show(units, part.text), part.text)])[0]
    )


def opposite(inquiry: Inquiry, assessment: Assessment) -> Scored | None:
    """The sentence that best bears out one of the question's opposites, with that chance as its `no`."""
    units = [scored.unit for scored in assessment.sentences if not scored.is_set_aside and scored.yes < 0.5][:_OPPOSED]
    pairs = [(unit, statement) for unit in units for statement in inquiry.brief.opposites]
    chances = inquiry.verifier.verify(
        [(inquiry.premises.show([unit], statement), statement) for unit, statement in pairs]
    )
    found = [Scored(unit, Chances(c.no, c.yes, c.silent), False) for (unit, _), c in zip(pairs, chances, strict=True)]
    return max(found, key=lambda scored: scored.no, default=None)


def exception(inquiry: Inquiry, part: Part, unit: int) -> int | None:
    """The sentence, `unit` or the next, by which one of the part's exceptions holds."""
    if not part.unless:
        return None
    for near in (near for near in inquiry.index.around(unit) if near >= unit and inquiry.selection.counts(near)):
        text = inquiry.premises.show(range(unit, near + 1), "")
        if any(chances.yes > 0.8 for chances in inquiry.verifier.verify([(text, excuse) for excuse in part.unless])):
            return near
    return None


def _look_again(inquiry: Inquiry, part: Part) -> None:
    """A sentence is shown as written if T5, asked twice, is sure that it states the fact, whatever its cues."""
    premises, verifier = inquiry.premises, inquiry.verifier
    for hit in islice(inquiry.search(part), _LOOKED_AT):
        if (hit.named or not part.terms) and premises.is_altered(hit.unit, part.text):
            written, shown = premises.in_context(hit.unit), premises.facts([hit.unit], part.text)
            as_written, as_shown = verifier.verify([(written, part.text), (shown, part.text)])
            if not as_written.yes > _SURE > as_shown.yes:
                continue
            if log_odds(as_written.yes) + log_odds(verifier.is_fact(written, part.text)) / 2 > _SURE_TWICE:
                premises.vouched.add((hit.unit, part.text))


def _weighed(inquiry: Inquiry, part: Part, count: int, least: float) -> list[Scored]:
    # A long record holds more sentences that only look relevant.
    growth = 1 + max(math.log10(len(inquiry.index.units) / 500), 0)
    tokens, hits, aside = _SENTENCE_TOKENS * growth * max(count / _SENTENCES, 1), list[Hit](), list[Scored]()
    for hit in islice(inquiry.search(part), 200):
        if (
            len(hits) >= count * growth
            or (tokens <= 0 and len(hits) >= _FEWEST)
            or (least and hits and hit.score < least)
        ):
            break
        text = inquiry.premises.facts([hit.unit], part.text)
        if text:
            hits.append(hit)
            tokens -= inquiry.verifier.model.size(text)
        elif hit.named or not (hits or aside):
            aside.append(Scored(hit.unit, SILENT, False, True))
    oblique = {hit.unit: bool(part.terms) and not hit.named for hit in hits}
    if inquiry.selection.is_thorough:
        oblique = oblique | {unit: bool(part.terms) for unit in _opened(inquiry, part) if unit not in oblique}
    chances = inquiry.verifier.verify([(inquiry.premises.show([unit], part.text), part.text) for unit in oblique])
    pointed = {hit.unit for hit in hits if hit.named or (not part.terms and hit.score > _POINTED)}
    scored = [
        Scored(unit, found, oblique[unit], False, unit in pointed) for unit, found in zip(oblique, chances, strict=True)
    ]
    return scored + aside[:1]


def _opened(inquiry: Inquiry, part: Part) -> list[int]:
    """Read every window, and give the sentences of those that seem to bear the statement out."""
    windows = inquiry.runs()
    chances = inquiry.verifier.verify([(inquiry.premises.show(window, part.text), part.text) for window in windows])
    ranked = sorted(zip(chances, windows, strict=True), reverse=True)[:_WINDOWS_OPENED]
    return [unit for found, window in ranked if found.yes > 0.5 for unit in window]
