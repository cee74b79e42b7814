"""The logistic regression behind the reader's and the judge's calibrations."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from quoth.tools.reader.calibration import Features


class Point(NamedTuple):
    features: Features
    target: float
    weight: float = 1


def regress(points: Sequence[Point]) -> dict[str, float]:
    """Logistic regression with a unit Gaussian prior, by Newton's method."""
    names = sorted({name for point in points for name in point.features})
    x = np.array([[point.features.get(name, 0) for name in names] for point in points], dtype=float)
    y, w = np.array([(point.target, point.weight) for point in points], dtype=float).T
    beta = np.zeros(len(names))
    for _ in range(20):
        p = 1 / (1 + np.exp(-x @ beta))
        beta -= np.linalg.solve((x.T * (w * p * (1 - p))) @ x + np.eye(len(names)), x.T @ (w * (p - y)) + beta)
    return {name: round(value, 2) for name, value in zip(names, beta.tolist(), strict=True) if abs(value) >= 0.005}
