"""The logistic regression behind every filter and calibration."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from quoth.tools.calibration import Features

_LONGEST_STEP = 1


class Point(NamedTuple):
    features: Features
    target: float
    weight: float = 1


def regress(points: Sequence[Point], prior: Mapping[str, float] | None = None) -> dict[str, float]:
    """By Newton's method, with a unit Gaussian around `prior`. So a few points move the coefficients only a little."""
    prior = prior or {}
    if not points:
        return dict(prior)
    names = sorted({name for point in points for name in point.features}.union(prior))
    x = np.array([[point.features.get(name, 0) for name in names] for point in points], dtype=float)
    y, w = np.array([(point.target, point.weight) for point in points], dtype=float).T
    return regress_rows(names, x, y, w, prior)


def regress_rows(
    names: Sequence[str], x: NDArray[Any], y: NDArray[Any], w: NDArray[Any], prior: Mapping[str, float]
) -> dict[str, float]:
    """The same, where `x` has a row for each point and a column for each of `names`."""
    centre = np.array([prior.get(name, 0) for name in names], dtype=float)
    beta = centre.copy()
    for _ in range(40):
        p = (1 + np.tanh(x @ beta / 2)) / 2
        step = np.linalg.solve((x.T * (w * p * (1 - p))) @ x + np.eye(len(names)), x.T @ (w * (p - y)) + beta - centre)
        # From a prior that is far off, a whole step overshoots.
        beta -= step / max(np.abs(step).max() / _LONGEST_STEP, 1)
    return {name: round(value, 2) for name, value in zip(names, beta.tolist(), strict=True) if abs(value) >= 0.005}
