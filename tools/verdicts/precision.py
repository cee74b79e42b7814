"""The confidence above which answers reach a chosen precision, with allowance for sampling error."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel
from scipy.special import betaincinv

from quoth.tools.verdicts.sentences import Array

# The chance that is allowed for the true precision to lie below the bound.
_RISK = 0.05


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
    """The lowest threshold at which the one-sided Clopper-Pearson bound of the accepted answers reaches `precision`."""
    if not precision:
        return Acceptance(precision=0, threshold=0, share=1, reached=np.mean([one.is_right for one in held]), needed=0)
    needed = math.ceil(math.log(_RISK) / math.log(precision))
    confidences, right, documents = (np.array(column) for column in zip(*sorted(held, reverse=True), strict=True))
    for count in range(len(held), needed - 1, -1):
        is_tied = count < len(held) and confidences[count] == confidences[count - 1]
        reached = float(right[:count].mean())
        if not is_tied and reached > precision and _bound(right[:count], documents[:count]) >= precision:
            threshold, share = float(confidences[count - 1]), count / len(held)
            return Acceptance(precision=precision, threshold=threshold, share=share, reached=reached, needed=needed)
    return Acceptance(precision=precision, needed=needed)


def _bound(right: Array, documents: Array) -> float:
    """Mistakes that cluster in documents tell less than as many apart, so the count is divided by the design effect."""
    mean = right.mean()
    clustered, independent = (np.bincount(documents, right - mean) ** 2).sum(), len(right) * mean * (1 - mean)
    count = len(right) / max(clustered / (independent or 1), 1)
    return float(betaincinv(count * mean, count * (1 - mean) + 1, _RISK))
