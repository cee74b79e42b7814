"""A learned model for one group of questions, and its two files."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from pydantic import BaseModel
from safetensors.numpy import load, save
from scipy.special import softmax

from quoth.answers import AnswerType
from quoth.models.learned import Group
from quoth.storage import write_whole
from quoth.tools.judge.learned.features import Axes, VerdictFeatures
from quoth.tools.judge.learned.precision import HeldOut
from quoth.tools.judge.learned.ranker import Ranker
from quoth.tools.judge.learned.sentences import Array, at
from quoth.tools.judge.learned.views import REPLIES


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
        own = {self._rows[name]: value for name, value in features.named(self.axes).items() if name in self._rows}
        logits = np.append(np.array(list(own.values())) @ self.weights[list(own)], 0)
        found: Array = softmax(at(logits, features.columns(self.outcomes)) + features.by_outcome() @ self.shared)
        return found

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.features)}


class Metadata(BaseModel):
    """`finder` has the ranker's coefficients. `consults`: it needs the unlearned judge's verdict."""

    types: list[AnswerType]
    finder: dict[str, float]
    consults: bool
    # Beyond these, a record or its silence is unlike any that was labelled.
    least_likeness: float
    most_silence: float
    # By `VerdictFeatures.situation`, the labels that went with it.
    precedents: dict[str, list[str]]
    held_out: list[HeldOut]


class _Stored(BaseModel):
    terms: Metadata
    features: list[str]
    outcomes: list[str]


@dataclass(frozen=True)
class Classifier:
    """`subject` is the mean subject of the labelled records. Only recurring questions have a `ranker`."""

    terms: Metadata
    subject: Array
    ranker: Ranker | None
    regression: Regression

    @classmethod
    def load(cls, folder: Path, group: Group) -> "Classifier":
        stored = _Stored.model_validate_json((folder / f"{group}.json").read_bytes())
        arrays = load((folder / f"{group}.safetensors").read_bytes())
        axes = {view: arrays[view] for view in REPLIES if view in arrays}
        regression = Regression(stored.features, stored.outcomes, arrays["weights"], arrays["shared"], axes)
        return cls(stored.terms, arrays["subject"], Ranker.load(arrays) if group == "recurring" else None, regression)

    def save(self, folder: Path, group: Group) -> None:
        own = self.regression
        stored = _Stored(terms=self.terms, features=list(own.features), outcomes=list(own.outcomes))
        arrays = {"subject": self.subject, "weights": own.weights, "shared": own.shared, **own.axes}
        arrays |= self.ranker.arrays() if self.ranker else {}
        write_whole(folder / f"{group}.json", stored.model_dump_json().encode())
        write_whole(folder / f"{group}.safetensors", save({k: np.ascontiguousarray(v) for k, v in arrays.items()}))
