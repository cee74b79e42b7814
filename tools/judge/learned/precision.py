"""The confidence above which answers reach a chosen precision, with allowance for sampling error.

Each threshold is a hypothesis, and the risk is spent over all that are tried, as in Learn then Test (Angelopoulos et
al., arXiv 2110.01052). Which are tried, and in what order, depends on the confidences and never on the labels.
"""

import math
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel
from scipy.special import betaincinv

from quoth.tools.judge.learned.sentences import Array

# The chance that is allowed for the true precision at the threshold to lie below the chosen one.
_RISK = 0.05
_STEP, _ROOM = 0.6, 1.2


class HeldOut(NamedTuple):
    """One answer of a model that had not seen its document."""

    confidence: float
    is_right: bool
    document: int


class Acceptance(BaseModel):
    """With no `threshold`, nothing is accepted. `share` and `reached` are those of the held-out answers."""

    precision: float
    threshold: float | None = None
    share: float = 0
    reached: float | None = None
    # The fewest answers that could show the precision, if all were right.
    needed: int

    def accepts(self, confidence: float) -> bool:
        return self.threshold is not None and confidence >= self.threshold


def acceptance(held: Sequence[HeldOut], precision: float) -> Acceptance:
    """Fixed-sequence testing from several starts, among which the risk is divided.

    From each start the threshold is lowered until a one-sided Clopper-Pearson bound falls short of `precision`. A walk
    that gets to the next start hands on its share of the risk.
    """
    if not precision:
        return Acceptance(precision=0, threshold=0, share=1, reached=np.mean([one.is_right for one in held]), needed=0)
    ranked = sorted(held, key=lambda one: -one.confidence)
    confidences, right, documents = (np.array(column) for column in zip(*ranked, strict=True))
    # Answers of one confidence are accepted together or not at all.
    counts = [*(np.flatnonzero(np.diff(confidences)) + 1).tolist(), len(held)]
    starts, risk, best = _starts(counts, precision), 0.0, 0
    for count in counts:
        risk += _RISK * starts.count(count) / len(starts)
        if risk and _bound(right[:count], documents[:count], risk) >= precision:
            best = count
        else:
            risk = 0
    found = Acceptance(precision=precision, needed=_fewest(precision, _RISK))
    if best:
        found.threshold, found.share = float(confidences[best - 1]), best / len(held)
        found.reached = float(right[:best].mean())
    return found


def _fewest(precision: float, risk: float) -> int:
    return math.ceil(math.log(risk) / math.log(precision))


def _starts(counts: Sequence[int], precision: float) -> list[int]:
    """All the answers, then ever fewer of the surest, while so few could still show the precision."""
    sizes = [counts[-1]]
    while (size := sizes[-1] * _STEP) >= _ROOM * _fewest(precision, _RISK / (len(sizes) + 1)):
        sizes.append(int(size))
    return [counts[bisect_left(counts, size)] for size in sizes]


def _bound(right: Array, documents: Array, risk: float) -> float:
    """Mistakes that cluster in documents tell less than as many apart, so the count is divided by the design effect."""
    mean = right.mean()
    clustered, independent = (np.bincount(documents, right - mean) ** 2).sum(), len(right) * mean * (1 - mean)
    count = len(right) / max(clustered / (independent or 1), 1)
    return float(betaincinv(count * mean, count * (1 - mean) + 1, risk)) if mean else 0
