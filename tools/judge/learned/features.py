"""All that is known about one question on one record, as named features in blocks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.special import log_softmax

from quoth.answers import NOT_STATED
from quoth.checklists.conditions import spelt
from quoth.tools.calibration import Features, log_odds
from quoth.tools.findings import Finding
from quoth.tools.judge.learned.ranker import Columns, Ranker
from quoth.tools.judge.learned.sentences import NONE, Array, Sentences, grams
from quoth.tools.judge.learned.views import REPLIES, Logits, likeliest
from quoth.tools.reader.query import Query

# By view: the mean of T5's states, and then their principal axes, as rows.
Axes = Mapping[str, Array]
_WORDED, _LEAST_WORDED = 4, 0.15


@dataclass(frozen=True)
class VerdictFeatures:
    """`column` is the number of a recurring question. `general` is what the unlearned judge found."""

    query: Query
    column: int | None
    evidence: Features
    wording: Features
    reading: Logits = field(default_factory=dict)
    general: Finding | None = None
    # The encoder's vector of a question that does not recur.
    meaning: Features = field(default_factory=dict)

    @property
    def outcomes(self) -> list[str]:
        return [*map(spelt, self.query.options), NOT_STATED]

    @property
    def silence(self) -> float | None:
        """T5's chance that the text does not settle the question, in the view that is surest that it does."""
        return min((float(np.exp(self._replies(view)[-1])) for view in self.reading), default=None)

    @property
    def reply(self) -> str | None:
        """The outcome that T5 itself gives."""
        for view, outcomes in (("choice", self.outcomes), ("statement", ("yes", "no", NOT_STATED))):
            if view in self.reading:
                return outcomes[self._replies(view).argmax()]
        return None

    @property
    def situation(self) -> str | None:
        """A recurring question together with T5's reply to it."""
        return None if self.column is None or not self.reply else f"{self.column} {self.reply}"

    def named(self, axes: Axes) -> Features:
        """Each name starts with that of its block."""
        asked, opening = self._asked(), dict.fromkeys(grams(self.query.question)[0][:1], 1.0)
        reading: Features = {}
        for view in self.reading.keys() - {"choice"}:
            replies = np.maximum(self._replies(view), -6)
            reading |= _named(f"{view} log", (replies - replies.mean()) / 2) | _named(view, np.exp(replies))
        state: Features = {}
        for view in self.reading.keys() & axes.keys():
            state |= _named(view, axes[view][1:] @ (self.state(view) - axes[view][0]))
        blocks: dict[str, Features] = {
            "bias": {"": 1},
            "question": asked,
            "opening": opening,
            "meaning": self.meaning,
            "evidence": self.evidence,
            "evidence_by_question": _crossed(asked, self.evidence),
            "wording_by_question": _crossed(asked, self.wording),
            "reading": reading,
            "reading_by_question": _crossed(asked, reading),
            "reading_by_opening": _crossed(opening, reading | self.evidence),
            "state": state,
            "general": self._general(),
        }
        return {f"{block}:{name}": value for block, own in blocks.items() for name, value in own.items()}

    def columns(self, outcomes: Sequence[str]) -> Array:
        """The place in `outcomes` of each one that the question offers, or NONE."""
        return np.array([outcomes.index(outcome) if outcome in outcomes else NONE for outcome in self.outcomes])

    def by_outcome(self) -> Array:
        """Two features of each outcome whose weights all outcomes share, and so serve options never seen before."""
        found = np.zeros((len(self.outcomes), 2))
        if "choice" in self.reading:
            found[:, 0] = np.maximum(self._replies("choice"), -8)
        if self.general:
            found[:, 1] = np.array(self.outcomes) == outcome_of(self.general)
        return found

    def state(self, view: str) -> Array:
        return np.array(self.reading[view][len(REPLIES[view]) :])

    def _replies(self, view: str) -> Array:
        count = len(self.outcomes) if view == "choice" else len(REPLIES[view])
        found: Array = log_softmax(self.reading[view][:count])
        return found

    def _asked(self) -> Features:
        return dict.fromkeys(grams(self.query.question)[0] if self.column is None else [str(self.column)], 1.0)

    def _general(self) -> Features:
        if not self.general:
            return {}
        said = f"{outcome_of(self.general)} {self.general.reason or ''} {' '.join(self.general.flags)}"
        return {said: 1, f"{outcome_of(self.general)} sure": log_odds(self.general.confidence or 0.5) / 2}


def features_of(
    query: Query, column: int | None, record: Sentences, described: Columns, chances: Array, ranker: Ranker | None
) -> VerdictFeatures:
    second, first = np.sort(np.append(chances, 0))[-2:].tolist()
    evidence = {"first": log_odds(first) / 2, "second": log_odds(second) / 2 + 1}
    if column is None or not ranker:
        evidence |= {"meaning": 3 * float(described["meaning"][chances > 0].max()) - 1}
        return VerdictFeatures(
            query, None, evidence, {}, meaning=_named("question", record.index.vector(query.question))
        )
    best = np.array(likeliest(chances, _WORDED, _LEAST_WORDED))
    words = ranker.vectorizer.words(record, best).T @ (chances[best] / np.linalg.norm(chances[best]))
    wording = {str(place): float(words[place]) for place in np.flatnonzero(words)}
    return VerdictFeatures(query, column, evidence | {"score": 2 * float(described["score"][best].max())}, wording)


def outcome_of(finding: Finding) -> str:
    return spelt(finding.values[0]) if finding.values else NOT_STATED


def _named(name: str, values: Array) -> Features:
    return {f"{name} {number}": value for number, value in enumerate(values.tolist())}


def _crossed(asked: Features, features: Features) -> Features:
    return {f"{one} {name}": weight * value for one, weight in asked.items() for name, value in features.items()}
