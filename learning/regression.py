"""The logistic regression behind every filter and calibration.

Its penalty is centred on a prior, so that a few points move the coefficients only a little. scikit-learn's is
always centred on 0.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from quoth.tools.calibration import Features
from quoth.tools.judge.learned.sentences import Array


class Point(NamedTuple):
    features: Features
    target: float
    weight: float = 1


def regress(points: Sequence[Point], prior: Mapping[str, float] | None = None) -> dict[str, float]:
    prior = prior or {}
    if not points:
        return dict(prior)
    names = sorted({name for point in points for name in point.features}.union(prior))
    x = np.array([[point.features.get(name, 0) for name in names] for point in points], dtype=float)
    y, w = np.array([(point.target, point.weight) for point in points], dtype=float).T
    return regress_rows(names, x, y, w, prior)


def regress_rows(names: Sequence[str], x: Array, y: Array, w: Array, prior: Mapping[str, float]) -> dict[str, float]:
    """The same, where `x` has a row for each point and a column for each of `names`."""

    def log_loss(coefficients: Array) -> tuple[float, Array]:
        logits = x @ coefficients
        return w @ (np.logaddexp(0, logits) - y * logits), x.T @ (w * (expit(logits) - y))

    fitted = penalised(log_loss, np.array([prior.get(name, 0) for name in names], dtype=float), ftol=1e-12)
    return {name: round(value, 2) for name, value in zip(names, fitted.tolist(), strict=True) if abs(value) >= 0.005}


def penalised(loss: Callable[[Array], tuple[float, Array]], centre: Array, **options: float) -> Array:
    """The likeliest coefficients under a unit Gaussian around `centre`. `loss` gives its value and its gradient."""

    def objective(offset: Array) -> tuple[float, Array]:
        value, gradient = loss(centre + offset)
        return value + offset @ offset / 2, gradient + offset

    found: Array = centre + minimize(objective, np.zeros_like(centre), jac=True, method="L-BFGS-B", options=options).x
    return found
