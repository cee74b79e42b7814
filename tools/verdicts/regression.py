"""The verdict model: a multinomial logistic regression over the outcomes that a question offers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import softmax

from quoth.tools.calibration import Features
from quoth.tools.verdicts.features import Axes, VerdictFeatures
from quoth.tools.verdicts.sentences import NONE, Array, at


@dataclass(frozen=True)
class Regression:
    """`weights` has a row for each of `features` and a column for each of `outcomes`. `shared` is for any outcome."""

    features: Sequence[str]
    outcomes: Sequence[str]
    weights: Array
    shared: Array
    axes: Axes

    def chances(self, features: VerdictFeatures) -> Array:
        """For each of `features.outcomes`."""
        own = {
            self._rows[name]: value for name, value in flat(features.blocks(self.axes)).items() if name in self._rows
        }
        logits = np.append(np.array(list(own.values())) @ self.weights[list(own)], 0)
        found: Array = softmax(at(logits, places(features, self.outcomes)) + features.by_outcome() @ self.shared)
        return found

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.features)}


def flat(blocks: Mapping[str, Features]) -> Features:
    return {f"{block}:{name}": value for block, own in blocks.items() for name, value in own.items()}


def places(features: VerdictFeatures, outcomes: Sequence[str]) -> Array:
    """The column of each outcome that the question offers, or NONE for one that has no weights of its own."""
    return np.array([outcomes.index(outcome) if outcome in outcomes else NONE for outcome in features.outcomes])
