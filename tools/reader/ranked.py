"""Choose among an index's passages. They were retrieved for looking like an answer, so T5 finds one in most."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from quoth.tools.calibration import Calibrator, Features, log_odds
from quoth.tools.findings import LEAST_CONFIDENCE, Finding
from quoth.tools.questions import expected_number
from quoth.tools.reader import spans
from quoth.tools.reader.candidates import key
from quoth.tools.reader.query import Query
from quoth.tools.reader.spans import Extraction, Window

FILE = Path(__file__).with_name("ranked.json")
# In the cross-encoder's logits. A passage this far behind the best is so seldom right that it is not read.
FAR_BEHIND = 5
# Only a high score says much. A passage of a letter or a lease that does answer often scores below 0.
_HIGH = 3
# At the first of these, the reader declines about as many unanswerable questions as it does on one document.
_ANSWERABLE, _LIKELY, _RIVAL = 0.35, 0.5, 0.6
_DOUBT = "The passage may be about something else than was asked, so check the evidence."


def features(query: Query, extractions: Sequence[Extraction]) -> list[Features]:
    """For each extraction, what tells whether its passage answers the question."""
    said = [key(next(iter(extraction.values)).of(query.texts)) for extraction in extractions]
    scores = [score for score in query.relevance if score is not None]
    found = []
    for extraction, own in zip(extractions, said, strict=True):
        described: Features = {
            "bias": 1,
            "answerable": log_odds(extraction.answerable),
            "value": log_odds(max(extraction.values.values())),
            "agreed": said.count(own) > 1,
        }
        if scores:
            score = scores[extraction.document]
            described |= {"high": max(score - _HIGH, 0) / _HIGH, "behind": max(scores) - score}
        else:
            described |= {"later": extraction.document > 0}
        found.append(described)
    return found


def conclude(
    query: Query, windows: Sequence[Window], calibration: Calibrator, checked: Sequence[Extraction] = ()
) -> Finding:
    if not (extractions := checked or spans.extractions(windows, calibration)):
        return spans.without_values(windows)
    kind = "unscored" if query.relevance[0] is None else "scored"
    weighed = [
        replace(extraction, answerable=_fitted().chance(kind, described))
        for extraction, described in zip(extractions, features(query, extractions), strict=True)
    ]
    best, *others = sorted(weighed, key=lambda extraction: -extraction.promise)
    if best.answerable < _ANSWERABLE:
        return Finding(reason="unsure", retrieved=tuple(best.values)[:1], confidence=1 - best.answerable)
    rivals = [extraction for extraction in others if extraction.answerable > _RIVAL]
    lists = expected_number(query.question) == "several"
    finding = spans.answered(query, best, rivals, calibration, lists_rivals=lists)
    if finding.values[1:] and (finding.confidence or 0) < LEAST_CONFIDENCE:
        finding = _likeliest(query, best, finding)
    return replace(finding, warnings=(*finding.warnings, _DOUBT)) if best.answerable < _LIKELY else finding


def _likeliest(query: Query, best: Extraction, listed: Finding) -> Finding:
    """A list that is almost surely not right as a whole may still hold values that are."""
    ranked = sorted(best.values, key=lambda place: -best.values[place])
    kept = [place for place in ranked if best.values[place] >= _LIKELY] or ranked[:1]
    chance = best.answerable * math.prod(best.values[place] for place in kept)
    finding = Finding(tuple(place.of(query.texts) for place in sorted(kept)), quoted=tuple(kept), confidence=chance)
    others = spans.listed([place for place in listed.quoted if place not in kept], query)
    return finding.doubted(
        f"This may be incomplete. The text also gives: {others}." if others else "This may be incomplete."
    )


@cache
def _fitted() -> Calibrator:
    return Calibrator.load(FILE)
