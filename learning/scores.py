"""What the reports on spans and on verdicts share."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from quoth.evals.bootstrap import Estimate, estimate


class Change(BaseModel):
    before: Estimate
    after: Estimate
    difference: Estimate

    @classmethod
    def of(cls, before: NDArray[np.float64], after: NDArray[np.float64]) -> "Change":
        """From the same draws of the bootstrap."""
        return cls(before=estimate(before), after=estimate(after), difference=estimate(after - before))


class Band(BaseModel):
    """The answers within a range of confidence: their mean confidence, and the share that was right."""

    answers: int
    confidence: float
    right: float


class Mistake(BaseModel):
    place: str
    question: str
    labels: list[str]
    said: list[str]
    confidence: float


def bands(pairs: Iterable[tuple[float, float]], count: int) -> list[Band]:
    """Of `count` equal ranges, those that hold any of the `pairs` of a confidence and how right its answer was."""
    ranges = defaultdict(list)
    for confidence, right in pairs:
        ranges[min(int(confidence * count), count - 1)].append((confidence, right))
    return [
        Band(answers=len(own), confidence=fmean(c for c, _ in own), right=fmean(r for _, r in own))
        for _, own in sorted(ranges.items())
    ]
