"""A learned model for one group of questions, and its two files."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import BaseModel
from safetensors.numpy import load, save

from quoth.answers import AnswerType
from quoth.models.learned import Group
from quoth.storage import write_whole
from quoth.tools.verdicts.precision import HeldOut
from quoth.tools.verdicts.ranker import Ranker
from quoth.tools.verdicts.regression import Regression
from quoth.tools.verdicts.sentences import Array
from quoth.tools.verdicts.views import REPLIES


class Terms(BaseModel):
    """`consults`: it needs the unlearned judge's verdict."""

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
    terms: Terms
    features: list[str]
    outcomes: list[str]


@dataclass(frozen=True)
class Classifier:
    """`subject` is the mean subject of the labelled records. Only recurring questions have a `ranker`."""

    terms: Terms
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
