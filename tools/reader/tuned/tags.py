"""What the tagging head says of the spans of one passage."""

from collections.abc import Iterator, Mapping

import numpy as np

from quoth.documents.spans import Span
from quoth.models.vectors import Vectors
from quoth.tools.calibration import Features
from quoth.tools.quotes import is_inside

_EDGES, _LEAST_LOGIT, _LONGEST, _MOST = 40, -4, 64, 40
_FLOOR = -7


class Tags:
    def __init__(self, text: str, tokens: Mapping[int, Span], logits: Vectors) -> None:
        self._text, self._tokens = text, list(tokens.values())
        self._starts, self._inside, self._ends = np.clip(logits[list(tokens)], _FLOOR, -_FLOOR).T

    def proposals(self, least_logit: float = _LEAST_LOGIT) -> list[Span]:
        """The likeliest spans, best first."""
        scored = sorted(((self._logit(first, last), first, last) for first, last in self._pairs()), reverse=True)
        spans = [Span(self._tokens[i].start, self._tokens[j].end) for logit, i, j in scored if logit > least_logit]
        return [span for span in spans if not any(is_inside(self._text, edge) for edge in span)][:_MOST]

    def describe(self, span: Span) -> Features:
        """`tagged` is the log odds of the weakest link. The span may leave out punctuation that a label has."""
        held = [number for number, token in enumerate(self._tokens) if token.overlaps(span)]
        if not held:
            return dict.fromkeys(("tagged", "edges", "inside"), _FLOOR)
        first, last = held[0], held[-1]
        first -= first > 0 and self._is_sign(first - 1) and bool(self._starts[first - 1] > self._starts[first])
        last += (
            last + 1 < len(self._tokens) and self._is_sign(last + 1) and bool(self._ends[last + 1] > self._ends[last])
        )
        return {
            "tagged": self._logit(first, last),
            "edges": float(self._starts[first] + self._ends[last]) / 2,
            "inside": float(self._inside[first : last + 1].mean()),
        }

    def _is_sign(self, number: int) -> bool:
        return not any(map(str.isalnum, self._tokens[number].of(self._text)))

    def _pairs(self) -> Iterator[tuple[int, int]]:
        firsts, lasts = (np.argsort(-logits)[:_EDGES].tolist() for logits in (self._starts, self._ends))
        for first in firsts:
            for last in lasts:
                if 0 <= last - first < _LONGEST and min(self._starts[first], self._ends[last]) > _LEAST_LOGIT:
                    yield first, last

    def _logit(self, first: int, last: int) -> float:
        breaks = np.concatenate([self._starts[first + 1 : last + 1], self._ends[first:last], [_FLOOR]])
        return float(min(self._starts[first], self._ends[last], self._inside[first : last + 1].min(), -breaks.max()))


UNTAGGED = Tags("", {}, np.zeros((0, 3), np.float32))
