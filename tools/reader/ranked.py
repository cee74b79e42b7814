"""Choose among an index's passages. They were retrieved for looking like an answer, so T5 finds one in most."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from quoth.tools.findings import Finding
from quoth.tools.questions import expected_number
from quoth.tools.reader import spans
from quoth.tools.reader.calibration import Calibration, Features, log_odds
from quoth.tools.reader.candidates import key
from quoth.tools.reader.query import Query
from quoth.tools.reader.spans import Reading, Window

FILE = Path(__file__).with_name("ranked.json")
# In the cross-encoder's logits. A passage this far behind the best is so seldom right that it is not read.
FAR_BEHIND = 5
# Only a high score says much. A passage of a letter or a lease that does answer often scores below 0.
_HIGH = 3
# At the first of these, the reader declines about as many unanswerable questions as it does on one document.
_ANSWERABLE, _LIKELY, _RIVAL = 0.35, 0.5, 0.6
_DOUBT = "The passage may be about something else than was asked, so check the evidence."


def features(query: Query, readings: Sequence[Reading]) -> list[Features]:
    """For each reading, what tells whether its passage answers the question."""
    said = [key(next(iter(reading.values)).of(query.texts)) for reading in readings]
    scores = [score for score in query.relevance if score is not None]
    found = []
    for reading, own in zip(readings, said, strict=True):
        described: Features = {
            "bias": 1,
            "answerable": log_odds(reading.answerable),
            "value": log_odds(max(reading.values.values())),
            "agreed": said.count(own) > 1,
        }
        if scores:
            score = scores[reading.document]
            described |= {"high": max(score - _HIGH, 0) / _HIGH, "behind": max(scores) - score}
        else:
            described |= {"later": reading.document > 0}
        found.append(described)
    return found


def conclude(query: Query, windows: Sequence[Window], calibration: Calibration) -> Finding:
    if not (readings := spans.readings(windows, calibration)):
        return spans.without_values(windows)
    kind = "unscored" if query.relevance[0] is None else "scored"
    weighed = [
        replace(reading, answerable=_fitted().chance(kind, described))
        for reading, described in zip(readings, features(query, readings), strict=True)
    ]
    best, *others = sorted(weighed, key=lambda reading: -reading.promise)
    if best.answerable < _ANSWERABLE:
        return Finding(reason="unsure", retrieved=tuple(best.values)[:1], confidence=1 - best.answerable)
    rivals = [reading for reading in others if reading.answerable > _RIVAL]
    lists = expected_number(query.question) == "several"
    finding = spans.answered(query, best, rivals, calibration, lists_rivals=lists)
    return replace(finding, warnings=(*finding.warnings, _DOUBT)) if best.answerable < _LIKELY else finding


@cache
def _fitted() -> Calibration:
    return Calibration.load(FILE)
