"""Fit each candidate verdict model by cross-validation over documents, and keep the one that predicts best.

Each is a conditional logit (McFadden, 1974), since the outcomes on offer differ from question to question.
scikit-learn's logistic regression needs the same classes in every row.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse
from scipy.special import log_softmax, softmax
from sklearn.feature_extraction import DictVectorizer
from sklearn.model_selection import PredefinedSplit

from quoth.answers import NOT_STATED
from quoth.learning.regression import penalised
from quoth.learning.verdicts.samples import Sample
from quoth.models.learned import Group
from quoth.progress import counted
from quoth.tools.judge.learned.classifiers import Regression
from quoth.tools.judge.learned.features import Axes, VerdictFeatures
from quoth.tools.judge.learned.sentences import NONE, Array, Sparse

# For each block of features its scale, which is how far its weights may go from 0.
Candidate = Mapping[str, float]
_BY_EVIDENCE: dict[Group, Candidate] = {
    "recurring": {"bias": 2, "question": 1.4}
    | {"evidence": 1, "evidence_by_question": 0.3, "wording_by_question": 2}
    | {"reading": 0.7, "reading_by_question": 0.25},
    "varied": {"bias": 2, "question": 0.15, "opening": 2, "meaning": 0.7, "evidence": 0.5}
    | {"reading": 0.5, "reading_by_question": 0.05, "reading_by_opening": 0.3},
}
# In log loss. A candidate that needs the unlearned judge too is slower, and must be better by this much.
_MARGIN = 0.01
_AXES, _MOST_OUTCOMES, _FEWEST_OFFERS, _MOST_FEATURES = 64, 60, 5, 200_000
_SHARED_SCALE, _IMPOSSIBLE = 2, -1e4


class Fit(NamedTuple):
    """The best candidate, with each example's chances from the fit that left its document out."""

    name: str
    consults: bool
    regression: Regression
    held_out: dict[Sample, Array]
    losses: dict[str, float]


def select(group: Group, features: Mapping[Sample, VerdictFeatures]) -> Fit:
    """Every candidate has T5's answer. Words alone may fit the labels as well, and would then miss a new "not"."""
    candidates: dict[str, Candidate] = {
        "T5's answer": {"bias": 2, "reading": 1},
        "evidence and T5's answer": _BY_EVIDENCE[group],
        "T5's output layer, tuned": {"bias": 2, "reading": 1, "state": 1},
        "evidence and T5's output layer, tuned": {**_BY_EVIDENCE[group], "state": 0.6},
    }
    if all(own.general for own in features.values()):
        candidates |= {f"{name}, with the unlearned judge": {**own, "general": 2} for name, own in candidates.items()}
    data = _Dataset(features)
    fits = {n: data.cross_validated(candidates[n]) for n in counted(candidates, len(candidates), "Comparing models")}
    losses = {name: loss for name, (loss, _, _) in fits.items()}
    best = min(losses, key=lambda name: losses[name] + _MARGIN * ("general" in candidates[name]))
    _, sharpness, chances = fits[best]
    held_out = {sample: row[: len(own.outcomes)] for (sample, own), row in zip(features.items(), chances, strict=True)}
    return Fit(best, "general" in candidates[best], data.regression(candidates[best], sharpness), held_out, losses)


class _Dataset:
    """The examples as arrays, with a slot for each outcome that an example offers."""

    def __init__(self, examples: Mapping[Sample, VerdictFeatures]) -> None:
        features = list(examples.values())
        self.folds, self.axes = PredefinedSplit([sample.fold for sample in examples]), _axes(features)
        offers = Counter(outcome for one in features for outcome in one.outcomes).most_common(_MOST_OUTCOMES)
        self.outcomes = [name for name, count in offers if count >= _FEWEST_OFFERS or name == NOT_STATED]
        rows = [one.named(self.axes) for one in features]
        # A feature of a single example can tell nothing about another.
        counts = Counter(name for row in rows for name in row).most_common(_MOST_FEATURES)
        vectorizer = DictVectorizer().fit([{name: 1 for name, count in counts if count > 1}])
        self.names, self.x = vectorizer.feature_names_, vectorizer.transform(rows)
        self.columns = np.full((len(features), max(len(one.outcomes) for one in features)), NONE)
        self.own, self.barred = np.zeros((*self.columns.shape, 2)), np.full(self.columns.shape, _IMPOSSIBLE)
        for row, one in enumerate(features):
            slots = row, slice(len(one.outcomes))
            self.columns[slots], self.own[slots], self.barred[slots] = one.columns(self.outcomes), one.by_outcome(), 0
        self.right = np.array([own.outcomes.index(sample.label) for sample, own in examples.items()])

    def cross_validated(self, candidate: Candidate) -> tuple[float, float, Array]:
        """The held-out log loss, the inverse temperature that gives it, and the held-out chances."""
        x, _, shared = self._scaled(candidate)
        logits = np.zeros(self.columns.shape)
        for rows, held in self.folds.split():
            logits[held] = self._logits(x[held], held, shared, *self._solved(x[rows], rows, shared))

        def loss(sharpness: float) -> float:
            logs = log_softmax(sharpness * logits + self.barred, axis=1)
            # The second term keeps a few examples that are all right from making the model certain.
            return float(-logs[np.arange(len(logits)), self.right].sum() + 4 * np.log(sharpness) ** 2)

        best = optimize.minimize_scalar(loss, bounds=(0.2, 4), method="bounded")
        return best.fun / len(logits), float(best.x), softmax(best.x * logits + self.barred, axis=1)

    def regression(self, candidate: Candidate, sharpness: float) -> Regression:
        """Fitted on all the examples."""
        x, scales, shared = self._scaled(candidate)
        weights, common = self._solved(x, np.arange(x.shape[0]), shared)
        weights = (sharpness * scales[scales > 0, None] * weights).astype(np.float32)
        names, axes = [self.names[n] for n in np.flatnonzero(scales)], self.axes if "state" in candidate else {}
        return Regression(names, self.outcomes, weights, sharpness * shared * common, axes)

    def _scaled(self, candidate: Candidate) -> tuple[Sparse, Array, Array]:
        """The candidate's columns; the scale of every column; and those of the two features that outcomes share."""
        scales = np.array([candidate.get(name.partition(":")[0], 0) for name in self.names], dtype=float)
        shared = _SHARED_SCALE * np.array([block in candidate for block in ("reading", "general")])
        return (self.x[:, scales > 0] @ sparse.diags(scales[scales > 0])).tocsr(), scales, shared

    def _logits(self, x: Sparse, rows: Array, shared: Array, weights: Array, common: Array) -> Array:
        padded = np.column_stack([x @ weights, np.zeros(x.shape[0])])
        found: Array = np.take_along_axis(padded, self.columns[rows], axis=1) + self.own[rows] @ (shared * common)
        return found

    def _solved(self, x: Sparse, rows: Array, shared: Array) -> tuple[Array, Array]:
        right, shape = (np.arange(len(rows)), self.right[rows]), (x.shape[1], len(self.outcomes))

        def log_loss(theta: Array) -> tuple[float, Array]:
            logits = self._logits(x, rows, shared, theta[2:].reshape(shape), theta[:2])
            logs = log_softmax(logits + self.barred[rows], axis=1)
            errors, by_column = np.exp(logs), np.zeros((len(rows), shape[1] + 1))
            errors[right] -= 1
            np.put_along_axis(by_column, self.columns[rows], errors, axis=1)
            slopes = shared * np.einsum("nk,nkf->f", errors, self.own[rows]), (x.T @ by_column[:, :-1]).ravel()
            return -logs[right].sum(), np.concatenate(slopes)

        theta = penalised(log_loss, np.zeros(2 + shape[0] * shape[1]), maxiter=150, ftol=1e-6)
        return theta[2:].reshape(shape), theta[:2]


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
