"""From T5's beams on each window to the values of one answer."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from quoth.documents.sentences import unwrapped
from quoth.documents.spans import Span
from quoth.documents.windows import Passage
from quoth.models.t5 import Beam
from quoth.retrievers.terms import content_terms
from quoth.tools.calibration import Calibrator, Features, among, log_odds
from quoth.tools.findings import Finding
from quoth.tools.quantities.values import Conventions, value_at
from quoth.tools.questions import expected_number
from quoth.tools.reader import features
from quoth.tools.reader.alignment import Aligner
from quoth.tools.reader.candidates import Candidate, gather, key
from quoth.tools.reader.query import Query

# The chance above which a further value is listed. F1 peaks well below a half, because a missed value
# costs as much as a wrong one, but a question in the singular gets a second value only on good grounds.
_LEAST_CHANCE = {"several": 0.2, "any": 0.2, "one": 0.4}
DOUBTFUL = 0.4
_ANSWERABLE, _ABSENT, _CLEARLY_ANSWERABLE = 0.5, 0.35, 0.75
_MOSTLY_INVENTED = 0.9
_OFF_TOPIC = "None of the question's words is in the passage, so check that this is what was asked."

Chosen = list[tuple[Candidate, float]]


class Window:
    """What T5 made of one passage."""

    def __init__(self, query: Query, passage: Passage, beams: Sequence[Beam], respell: Callable[[str], str]) -> None:
        self.passage, self._question, self._focus = passage, query.question, query.focus(passage.document)
        self._aligner = Aligner(unwrapped(passage.of(query.texts)), query.question, respell, self._is_barred)
        replies = [(beam, self._aligner.align(beam.text)) for beam in beams if not features.is_abstention(beam)]
        self._aligned = [(beam.log_probability, spans) for beam, spans in replies if spans]
        self._kind = query.value_type
        self.candidates = self._possible(gather(self._aligned, self._aligner))
        self.abstains = sum(math.exp(beam.log_probability) for beam in beams if features.is_abstention(beam))
        said = sum(math.exp(beam.log_probability) for beam, _ in replies)
        self.invented = sum(math.exp(beam.log_probability) for beam, spans in replies if not spans) / (said or 1)

    @property
    def on_topic(self) -> bool:
        asked = self._aligner.asked
        return not asked or bool(asked & content_terms(self._aligner.text))

    def probability(self, place: Passage) -> float:
        """Of the replies that name `place`, or a part of it."""
        span = place.span.shifted(-self.passage.span.start)
        return sum(math.exp(score) for score, spans in self._aligned if any(map(span.overlaps, spans)))

    def candidate_features(self) -> list[Features]:
        return features.of_candidates(self.candidates, self._aligner, self._question)

    def passage_features(self, chosen: Chosen) -> Features:
        return features.of_passage(self.abstains, [c for c, _ in chosen], self._aligner, self._question)

    def outcome_features(self, chosen: Chosen, calibration: Calibrator) -> Features:
        """What tells whether `chosen` is right as a whole, beside the values' own chances."""
        return {}

    def least_chance(self) -> float:
        return math.inf if self._kind else _LEAST_CHANCE[expected_number(self._question)]

    def choose(self, calibration: Calibrator) -> Chosen:
        """The likeliest candidate, and then each that is likely enough and repeats none before it."""
        chances = [calibration.chance("value", described) for described in self.candidate_features()]
        least = self.least_chance()
        chosen: Chosen = []
        ranked = sorted(zip(self.candidates, chances, strict=True), key=lambda pair: -pair[1])
        for candidate, chance in ranked:
            is_new = not any(self._repeats(candidate, other) for other, _ in chosen)
            if is_new and (not chosen or chance + self._support(candidate, ranked, chosen) > least):
                chosen.append((candidate, chance))
        return chosen if self.invented < _MOSTLY_INVENTED else []

    def place(self, candidate: Candidate) -> Passage:
        return Passage(self.passage.document, candidate.span.shifted(self.passage.span.start))

    def _possible(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        """Those that the structure allows, and that are of the type that is wanted."""
        allowed = (one for one in candidates if not self._is_barred(one.span))
        return [
            one
            for one in allowed
            if not self._kind or value_at(self._kind, self._aligner.text, one.span, Conventions())
        ]

    def _is_barred(self, span: Span) -> bool:
        return self._focus.bars(span.shifted(self.passage.span.start))

    def _support(self, candidate: Candidate, ranked: Chosen, chosen: Chosen) -> float:
        """What other candidates add to the case for listing this one."""
        return 0

    def _repeats(self, one: Candidate, other: Candidate) -> bool:
        """ "Lee" repeats "Ann Lee", unless both are items of a list, as "Guinea" and "New Guinea" may be."""
        shorter, longer = sorted((f" {key(c.span.of(self._aligner.text))} " for c in (one, other)), key=len)
        return one.span.overlaps(other.span) or (
            shorter in longer and not (one.in_closed_list and other.in_closed_list)
        )


@dataclass(frozen=True)
class Extraction:
    """A window's values with their chances, best first, and the chance that it holds an answer at all."""

    window: Window
    answerable: float
    values: dict[Passage, float]
    outcome: Features

    @property
    def document(self) -> int:
        return self.window.passage.document

    @property
    def promise(self) -> float:
        return self.answerable * math.sqrt(max(self.values.values()))


def outcome_features(chances: Sequence[float]) -> Features:
    """What tells whether a list of values is right as a whole, if the passage holds an answer."""
    return {"bias": 1, "best": log_odds(max(chances)), "all": sum(map(math.log, chances))}


def extractions(windows: Sequence[Window], calibration: Calibrator) -> list[Extraction]:
    """Of the windows in which T5 found something."""
    return [
        Extraction(
            window,
            calibration.chance("answerable", window.passage_features(chosen)),
            {window.place(candidate): chance for candidate, chance in chosen},
            window.outcome_features(chosen, calibration),
        )
        for window in windows
        if (chosen := window.choose(calibration))
    ]


def conclude(
    query: Query, windows: Sequence[Window], calibration: Calibrator, checked: Sequence[Extraction] = ()
) -> Finding:
    """`checked` holds the windows' extractions, if they have had a second look."""
    if not (found := checked or extractions(windows, calibration)):
        return without_values(windows)
    best, *others = sorted(found, key=lambda extraction: -extraction.promise)
    answerable, likeliest = among(len(windows), best.answerable), max(extraction.answerable for extraction in found)
    if likeliest < _ABSENT:
        closest = tuple(best.values)[:1] if query.focus(best.document).clauses else ()
        return Finding(reason="absent", retrieved=closest, confidence=1 - likeliest)
    if answerable < _ANSWERABLE:
        return Finding(reason="unsure", retrieved=tuple(best.values)[:1], confidence=1 - answerable)
    rivals = [extraction for extraction in others if among(len(windows), extraction.answerable) > _CLEARLY_ANSWERABLE]
    lists = expected_number(query.question) != "one" and not query.value_type
    return answered(query, replace(best, answerable=answerable), rivals, calibration, lists_rivals=lists)


def without_values(windows: Sequence[Window]) -> Finding:
    if all(window.abstains > 0.5 for window in windows):
        return Finding(reason="absent")
    return Finding(reason="unverified", warnings=("The reader's answer is not in the text, and was dropped.",))


def answered(
    query: Query, best: Extraction, rivals: Sequence[Extraction], calibration: Calibrator, *, lists_rivals: bool
) -> Finding:
    """What the `rivals` say otherwise is either listed too, or left to a person."""
    elsewhere = _further_values(best, rivals, query)
    values = best.values | elsewhere if lists_rivals else best.values
    outcome = outcome_features(list(values.values())) | best.outcome
    finding = Finding(
        values=tuple(place.of(query.texts) for place in sorted(values)),
        quoted=tuple(sorted(values, key=lambda place: (-values[place], place))),
        confidence=best.answerable * calibration.chance("spans_right", outcome),
        warnings=() if best.window.on_topic else (_OFF_TOPIC,),
    )
    if elsewhere and not lists_rivals:
        finding = finding.doubted(f"Another part of the text gives: {listed(elsewhere, query)}.")
    if len(values) > 1 and (doubtful := [place for place, chance in values.items() if chance < DOUBTFUL]):
        finding = finding.doubted(f"Less certain, so check the evidence: {listed(doubtful, query)}.")
    return finding


def _further_values(best: Extraction, others: Sequence[Extraction], query: Query) -> dict[Passage, float]:
    """What other windows are sure of, less what is already there."""
    known, found = list(best.values), {}
    for extraction in others:
        for place, chance in extraction.values.items():
            spelt = key(place.of(query.texts))
            repeats = any(
                spelt == key(other.of(query.texts))
                or (place.document == other.document and place.span.overlaps(other.span))
                for other in known
            )
            if chance > DOUBTFUL and not repeats:
                known.append(place)
                found[place] = chance * extraction.answerable
    return found


def listed(places: Iterable[Passage], query: Query) -> str:
    return "; ".join(" ".join(place.of(query.texts).split()) for place in places)
