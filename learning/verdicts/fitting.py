"""Fit each candidate verdict model by cross-validation over documents, and keep the one that predicts best."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse
from scipy.special import log_softmax

from quoth.answers import NOT_STATED
from quoth.tools.verdicts.features import Axes, VerdictFeatures
from quoth.tools.verdicts.regression import Regression, flat, places
from quoth.tools.verdicts.sentences import NONE, Array, Sparse

# For each block of features its scale, which is how far its weights may go from 0.
Candidate = Mapping[str, float]
_AXES, _MOST_OUTCOMES, _FEWEST_OFFERS, _MOST_FEATURES = 64, 60, 5, 200_000
_SHARED_SCALE, _IMPOSSIBLE = 2, -1e4


class Fit(NamedTuple):
    """`held_out` has each example's chances from the fit that left its document out, and `loss` their log loss."""

    name: str
    loss: float
    held_out: list[Array]
    sharpness: float


class Table:
    """The examples as arrays, with a slot for each outcome that an example offers."""

    def __init__(self, features: Sequence[VerdictFeatures], labels: Sequence[str], folds: Sequence[int]) -> None:
        self.folds, self.axes = np.array(folds), _axes(features)
        offers = Counter(outcome for one in features for outcome in one.outcomes)
        self.outcomes = [
            name for name, n in offers.most_common(_MOST_OUTCOMES) if n >= _FEWEST_OFFERS or name == NOT_STATED
        ]
        self.names, self.x = _matrix([flat(one.blocks(self.axes)) for one in features])
        self.sizes = [len(one.outcomes) for one in features]
        self.columns = np.full((len(features), max(self.sizes)), NONE)
        self.own, self.barred = np.zeros((*self.columns.shape, 2)), np.full(self.columns.shape, _IMPOSSIBLE)
        for row, (one, size) in enumerate(zip(features, self.sizes, strict=True)):
            self.columns[row, :size], self.own[row, :size] = places(one, self.outcomes), one.by_outcome()
            self.barred[row, :size] = 0
        self.right = np.array([one.outcomes.index(label) for one, label in zip(features, labels, strict=True)])

    def validated(self, name: str, candidate: Candidate) -> Fit:
        x, _, _, shared = self._design(candidate)
        logits = np.zeros(self.columns.shape)
        for fold in np.unique(self.folds):
            held = self.folds == fold
            logits[held] = self._logits(x[held], held, shared, *self._solved(x[~held], ~held, shared))

        def logs(sharpness: float) -> Array:
            found: Array = log_softmax(sharpness * logits + self.barred, axis=1)
            return found

        def loss(sharpness: float) -> float:
            # The second term keeps a few examples that are all right from making the model certain.
            return float(-logs(sharpness)[np.arange(len(logits)), self.right].sum() + 4 * np.log(sharpness) ** 2)

        best = optimize.minimize_scalar(loss, bounds=(0.2, 4), method="bounded")
        held_out = [row[:size] for row, size in zip(np.exp(logs(best.x)), self.sizes, strict=True)]
        return Fit(name, best.fun / len(logits), held_out, float(best.x))

    def regression(self, candidate: Candidate, sharpness: float) -> Regression:
        """Fitted on all the examples."""
        x, kept, scales, shared = self._design(candidate)
        weights, common = self._solved(x, np.ones(len(self.folds), dtype=bool), shared)
        weights = (sharpness * scales[:, None] * weights).astype(np.float32)
        axes = self.axes if "state" in candidate else {}
        return Regression([self.names[n] for n in kept], self.outcomes, weights, sharpness * shared * common, axes)

    def _design(self, candidate: Candidate) -> tuple[Sparse, Array, Array, Array]:
        scales = np.array([candidate.get(name.partition(":")[0], 0) for name in self.names], dtype=float)
        kept = np.flatnonzero(scales)
        shared = _SHARED_SCALE * np.array([block in candidate for block in ("reading", "general")])
        return (self.x[:, kept] @ sparse.diags(scales[kept])).tocsr(), kept, scales[kept], shared

    def _logits(self, x: Sparse, rows: Array, shared: Array, weights: Array, common: Array) -> Array:
        padded = np.column_stack([x @ weights, np.zeros(x.shape[0])])
        found: Array = np.take_along_axis(padded, self.columns[rows], axis=1) + self.own[rows] @ (shared * common)
        return found

    def _solved(self, x: Sparse, rows: Array, shared: Array) -> tuple[Array, Array]:
        """The likeliest weights under a unit Gaussian."""
        each, right, shape = np.arange(x.shape[0]), self.right[rows], (x.shape[1], len(self.outcomes))

        def objective(theta: Array) -> tuple[float, Array]:
            logs = log_softmax(
                self._logits(x, rows, shared, theta[2:].reshape(shape), theta[:2]) + self.barred[rows], 1
            )
            errors = np.exp(logs)
            errors[each, right] -= 1
            by_column = np.zeros((len(each), shape[1] + 1))
            np.put_along_axis(by_column, self.columns[rows], errors, axis=1)
            slopes = shared * np.einsum("nk,nkf->f", errors, self.own[rows]), (x.T @ by_column[:, :-1]).ravel()
            return -logs[each, right].sum() + theta @ theta / 2, np.concatenate(slopes) + theta

        options = {"maxiter": 150, "ftol": 1e-6}
        theta = optimize.minimize(
            objective, np.zeros(2 + shape[0] * shape[1]), jac=True, method="L-BFGS-B", options=options
        ).x
        return theta[2:].reshape(shape), theta[:2]


def _matrix(rows: Sequence[Mapping[str, float]]) -> tuple[list[str], Sparse]:
    """A feature of a single example can tell nothing about another."""
    counts = Counter(name for row in rows for name in row)
    names = sorted(name for name, count in counts.most_common(_MOST_FEATURES) if count > 1)
    columns = {name: column for column, name in enumerate(names)}
    cells = [(n, columns[name], value) for n, row in enumerate(rows) for name, value in row.items() if name in columns]
    at_rows, at_columns, values = zip(*cells, strict=True)
    return names, sparse.csr_matrix((values, (at_rows, at_columns)), shape=(len(rows), len(names)), dtype=float)


def _axes(features: Sequence[VerdictFeatures]) -> Axes:
    """Half whitened: the first axes still weigh most, but do not drown the rest. No label is used."""
    found = {}
    for view in {view for one in features for view in one.reading}:
        states = np.array([one.state(view) for one in features if view in one.reading])
        _, lengths, axes = np.linalg.svd(states - states.mean(axis=0), full_matrices=False)
        spread = np.maximum(lengths[:_AXES] / np.sqrt(len(states)), 1e-3)
        scaled = axes[:_AXES] / np.sqrt(spread * spread.sum())[:, None]
        found[view] = np.vstack([states.mean(axis=0), scaled]).astype(np.float32)
    return found
