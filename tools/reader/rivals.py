"""One value from a long text. Many of its windows offer something, so the rank of each one's sentence counts too."""

import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from quoth.documents.windows import Passage
from quoth.tools.calibration import Calibrator, Features, log_odds
from quoth.tools.findings import Finding
from quoth.tools.quantities.values import Conventions, value_at
from quoth.tools.reader.candidates import key
from quoth.tools.reader.query import Query
from quoth.tools.reader.spans import Extraction, listed

CALIBRATION = Path(__file__).with_name("rivals.json")
_ABSENT, _ANSWERED, _RIVAL = 0.1, 0.3, 0.4
# In characters. A document's own date, parties and subject stand there.
_OPENING = 1500
# A window is read at once if it has one of the first so many best sentences, and in doubt if one of the second.
_BEST, _NEAR, _MOST_WINDOWS = 3, 20, 3
# The chance that ends the search after the first round, and after the second.
_SETTLED = 0.8, 0.5


def rounds(query: Query, passages: Sequence[Passage]) -> list[list[Passage]]:
    """The passages as they are read: the best, the next best, and in a text too long to screen the rest."""
    if not query.rank or query.is_thorough:
        return [list(passages)]
    ranks = {passage: query.rank(passage) for passage in passages}
    order = sorted(passages, key=ranks.__getitem__)
    best = [one for one in order if one == order[0] or ranks[one] < _BEST]
    near = [one for one in order[len(best) : _MOST_WINDOWS] if ranks[one] < _NEAR]
    rest = [] if query.is_screened else order[len(best) + len(near) :]
    return [sorted(own) for own in (best, near, rest)]


def is_settled(finding: Finding, round: int) -> bool:
    return bool(finding.values) and (finding.confidence or 0) >= _SETTLED[round]


def described(query: Query, found: Sequence[Extraction]) -> dict[Passage, Features]:
    """For the best value of each window."""
    assert query.rank
    best = {max(one.values, key=one.values.__getitem__): one for one in sorted(found, key=lambda one: one.promise)}
    return {
        place: {
            "bias": 1,
            "answerable": log_odds(one.answerable),
            "value": log_odds(one.values[place]),
            "rank": math.log1p(query.rank(place)),
            "opening": float(place.span.start < _OPENING),
            "behind": max(log_odds(other.answerable) for other in found) - log_odds(one.answerable),
        }
        for place, one in best.items()
    }


def conclude(query: Query, found: Sequence[Extraction]) -> Finding:
    chances = {place: _fitted().chance("right", features) for place, features in described(query, found).items()}
    best, *others = sorted(chances, key=lambda place: -chances[place])
    if chances[best] < _ANSWERED:
        is_absent = chances[best] < _ABSENT
        return Finding(
            reason="absent" if is_absent else "unsure", retrieved=(best,)[is_absent:], confidence=1 - chances[best]
        )
    finding = Finding((best.of(query.texts),), quoted=(best,), confidence=chances[best])
    if rivals := [one for one in others if chances[one] > _RIVAL and not _agree(query, best, one)]:
        return finding.doubted(f"Another part of the text gives: {listed(rivals, query)}.")
    return finding


def _agree(query: Query, *places: Passage) -> bool:
    if query.value_type not in (None, "text"):
        one, other = (value_at(query.value_type, query.texts[number], span, Conventions()) for number, span in places)
        return bool(one and other and one.data == other.data)
    shorter, longer = sorted((f" {key(place.of(query.texts))} " for place in places), key=len)
    return shorter in longer


@cache
def _fitted() -> Calibrator:
    return Calibrator.load(CALIBRATION)
