"""From what a tuned model wrote and tagged, and what the untuned one wrote, to the values of one window."""

import math
from collections.abc import Callable
from functools import cache

from quoth.documents.spans import Span
from quoth.models.t5 import Beam
from quoth.retrievers.terms import content_terms, words
from quoth.tools.calibration import Calibrator, Features, log_odds
from quoth.tools.reader import features, spans
from quoth.tools.reader.alignment import Aligner
from quoth.tools.reader.candidates import Candidate, key, shares
from quoth.tools.reader.enumerations import split
from quoth.tools.reader.extractors import CALIBRATION
from quoth.tools.reader.query import Query
from quoth.tools.reader.tuned.inputs import SEPARATOR
from quoth.tools.reader.tuned.model import Prediction
from quoth.tools.reader.tuned.tags import Tags
from quoth.tools.reader.view import plain

# F1 peaks when a value is listed whose chance is about half the F1.
_LEAST_CHANCE = 0.33
_TEMPERATURE = 3
_UNLIKELY, _WORTH_A_LOOK = 0.01, 0.1


class Window(spans.Window):
    """The untuned reader is a second opinion. It keeps what the user's examples do not teach: when to give one
    value, and when none."""

    def __init__(self, query: Query, seen: Prediction, respell: Callable[[str], str]) -> None:
        super().__init__(query, seen.passage, [beam for beam in seen.beams if features.is_abstention(beam)], respell)
        self._found: dict[str, Candidate] = {}
        beams = [beam for beam in seen.beams if not features.is_abstention(beam)]
        self._sureness = max([-8, *(beam.log_probability for beam in beams)]) / 2
        sharp, flat = (shares([beam.log_probability / heat for beam in beams]) for heat in (1, _TEMPERATURE))
        for rank, beam in enumerate(beams):
            for candidate in self._items(beam):
                if rank not in candidate.beams:
                    candidate.beams.add(rank)
                    candidate.add(item=sharp[rank], flat=flat[rank])
        self._answerable = self._consult(spans.Window(query, seen.passage, seen.untuned, respell))
        self._consult_tags(seen.tags, Aligner(seen.model_input.text, "", respell))
        self.candidates = self._possible(self._found.values())

    def candidate_features(self) -> list[Features]:
        return [self._describe(candidate) for candidate in self.candidates]

    def passage_features(self, chosen: spans.Chosen) -> Features:
        """Few, since there are few examples without an answer to fit them to."""
        return {
            "bias": 1,
            "abstains": log_odds(self.abstains) / 3,
            "values": math.log(len(chosen)),
            "untuned": log_odds(self._answerable) / 3,
        }

    def outcome_features(self, chosen: spans.Chosen, calibration: Calibrator) -> Features:
        left = [
            calibration.chance("value", self._describe(one))
            for one in self.candidates
            if not any(one.span.overlaps(other.span) for other, _ in chosen)
        ]
        return {"left_out": min(sum(left), 3), "sureness": self._sureness}

    def least_chance(self) -> float:
        return math.inf if self._kind else _LEAST_CHANCE

    def _support(self, candidate: Candidate, ranked: spans.Chosen, chosen: spans.Chosen) -> float:
        """Doubt about where a value ends is no reason to leave it out, so its other wordings count for it."""
        return sum(
            chance
            for other, chance in ranked
            if other is not candidate
            and other.span.overlaps(candidate.span)
            and not any(other.span.overlaps(listed.span) for listed, _ in chosen)
        )

    def _repeats(self, one: Candidate, other: Candidate) -> bool:
        return one.span.overlaps(other.span) or (super()._repeats(one, other) and not one.beams & other.beams)

    def _items(self, beam: Beam) -> list[Candidate]:
        beside, found = content_terms(beam.text), []
        for item in beam.text.split(SEPARATOR):
            parts = (self._aligner.find(part.of(item), beside) for part in split(item, Span(0, len(item))))
            found += [whole] if (whole := self._aligner.find(item, beside)) else [span for span in parts if span]
        return [self._candidate(span) for span in found if key(span.of(self._aligner.text))]

    def _candidate(self, span: Span) -> Candidate:
        return self._found.setdefault(key(span.of(self._aligner.text)), Candidate(span))

    def _consult(self, untuned: spans.Window) -> float:
        """Adds the untuned reader's chances to the votes, and gives its chance that there is an answer."""
        for one, described in zip(untuned.candidates, untuned.candidate_features(), strict=True):
            chance = _untuned().chance("value", described)
            if chance > _WORTH_A_LOOK or key(one.span.of(self._aligner.text)) in self._found:
                self._candidate(one.span).add(untuned=chance)
                self._candidate(one.span).in_closed_list = one.in_closed_list
        return max([_UNLIKELY, *(extraction.answerable for extraction in spans.extractions([untuned], _untuned()))])

    def _consult_tags(self, tags: Tags, shown: Aligner) -> None:
        """Adds the tagged spans to the candidates, and to each candidate's votes its strongest tag."""
        for span in tags.proposals(log_odds(_WORTH_A_LOOK)):
            found = self._aligner.find(span.of(shown.text), shown.terms_around(span))
            if found and key(found.of(self._aligner.text)):
                self._candidate(found)
        for one in self._found.values():
            places = shown.occurrences(plain(one.span.of(self._aligner.text))) or [Span(0, 0)]
            one.add(tagged=max(tags.describe(place)["tagged"] for place in places))

    def _describe(self, candidate: Candidate) -> Features:
        votes, value = candidate.votes, candidate.span.of(self._aligner.text)
        rivals = [other for other in self.candidates if other is not candidate and other.span.overlaps(candidate.span)]
        own, asked = content_terms(value), self._aligner.asked
        return {
            "bias": 1,
            "item": votes["item"],
            "flat_log": math.log(votes["flat"] + _UNLIKELY) / 3,
            "untuned": log_odds(max(votes["untuned"], _UNLIKELY)) / 3,
            "rival_untuned": max((other.votes["untuned"] for other in rivals), default=0),
            "tagged": votes["tagged"] / 3,
            "length": math.log(len(words(value)) or 1) / 2,
            "asked": len(own & asked) / len(own) if own else 1,
            "context": len(asked & self._aligner.terms_around(candidate.span)) / max(len(asked), 1),
        }


@cache
def _untuned() -> Calibrator:
    return Calibrator.load(CALIBRATION)
