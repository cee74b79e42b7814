"""Verdicts and choices, by the probability that T5 gives to each option."""

import math
from collections.abc import Sequence

from quoth.documents.windows import Passage
from quoth.prompts import Prompt
from quoth.retrievers.passages import best_sentences
from quoth.retrievers.terms import content_terms
from quoth.tools.findings import DISAGREE, Finding
from quoth.tools.reader.calibration import Calibration, Features, among, log_odds
from quoth.tools.reader.query import Query
from quoth.tools.reader.view import plain

_STATED, _ABSENT = 0.55, 0.35
_LEAST_CONFIDENCE = 0.5
_CONFLICT = 0.75


def pairs(query: Query, passage: Passage, prompt: Prompt) -> list[tuple[str, str]]:
    """The prompts and replies to score. The last reply means that the passage does not say."""
    if query.type == "verdict":
        asked = query.prompt(prompt, "verdict", passage)
        return [(asked, reply) for reply in ("yes", "no", "it is not possible to tell")]
    asked = query.prompt(prompt, "choice", passage)
    declined = query.prompt(prompt, "answerable", passage), "unanswerable"
    return [*((asked, plain(choice)) for choice in query.choices), declined]


class Scores:
    """The log probabilities of `pairs` for one passage."""

    def __init__(self, query: Query, passage: Passage, scores: Sequence[float]) -> None:
        self.passage, self._query = passage, query
        *self._scores, self._silent = scores
        self.best = max(range(len(self._scores)), key=self._scores.__getitem__)

    def stated_features(self) -> Features:
        """What tells whether the passage settles the question."""
        query, lead = self._query, self.option_features()["margin"]
        topic = f"{query.question} {query.choices[self.best]}" if query.type == "choice" else query.question
        asked = content_terms(topic)
        missing = len(asked - content_terms(self.passage.of(query.texts))) / max(len(asked), 1)
        described = {"bias": 1, "margin": abs(lead), "silent": log_odds(math.exp(self._silent)), "missing": missing}
        # T5 says "no" of whatever the text does not mention.
        return described | ({"lean": lead, "unmentioned": missing * (lead < 0)} if query.type == "verdict" else {})

    def option_features(self) -> Features:
        """For a verdict, how far yes leads no. For a choice, how far the best leads the next."""
        first, second, *_ = self._scores if self._query.type == "verdict" else sorted(self._scores, reverse=True)
        return {"bias": 1, "margin": max(min(first - second, 8), -8)}

    def option(self, calibration: Calibration) -> tuple[str, float]:
        """The likelier option, and its chance if the passage settles the question."""
        if self._query.type == "choice":
            return self._query.choices[self.best], calibration.chance("choice_right", self.option_features())
        yes = calibration.chance("verdict_yes", self.option_features())
        return ("yes", yes) if yes > 0.5 else ("no", 1 - yes)


def conclude(query: Query, windows: Sequence[Scores], calibration: Calibration) -> Finding:
    readings = [
        (
            calibration.chance(f"{query.type}_stated", w.stated_features()),
            *w.option(calibration),
            w.passage,
        )
        for w in windows
    ]
    stated, value, chance, passage = max(readings, key=lambda reading: reading[0] * reading[2])
    if stated < _ABSENT:
        return Finding(reason="absent", confidence=1 - stated)
    stated = among(len(windows), stated)

    def evidence(*passages: Passage) -> tuple[Passage, ...]:
        wanted = f"{query.question} {value if query.type == 'choice' else ''}"
        return tuple(s for p in passages for s in best_sentences(wanted, [p], query.texts, count=3) or [p])

    if against := [other for s, v, c, other in readings if v != value and among(len(windows), s) * c > _CONFLICT]:
        return Finding(
            reason="unsure",
            retrieved=evidence(passage, against[0]),
            warnings=(DISAGREE,),
        )
    if stated < _STATED or stated * chance < _LEAST_CONFIDENCE or value not in query.options:
        return Finding(reason="unsure", retrieved=evidence(passage))
    return Finding((value,), retrieved=evidence(passage), confidence=stated * chance)
