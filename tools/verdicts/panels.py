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
from quoth.tools.verdicts.readings import REPLIES
from quoth.tools.verdicts.sentences import Array
from quoth.tools.verdicts.weighing import Weighing


class Terms(BaseModel):
    """`consults`: it needs the unlearned judge's verdict."""

    types: list[AnswerType]
    finder: dict[str, float]
    consults: bool
    # Beyond these, a record or its silence is unlike any that was labelled.
    least_likeness: float
    most_silence: float
    # By `Clues.situation`, the labels that went with it.
    precedents: dict[str, list[str]]
    held_out: list[HeldOut]


class _Stored(BaseModel):
    terms: Terms
    features: list[str]
    outcomes: list[str]


@dataclass(frozen=True)
class Panel:
    """`subject` is the mean subject of the labelled records. Only recurring questions have a `ranker`."""

    terms: Terms
    subject: Array
    ranker: Ranker | None
    weighing: Weighing

    @classmethod
    def load(cls, folder: Path, group: Group) -> "Panel":
        stored = _Stored.model_validate_json((folder / f"{group}.json").read_bytes())
        arrays = load((folder / f"{group}.safetensors").read_bytes())
        axes = {view: arrays[view] for view in REPLIES if view in arrays}
        weighing = Weighing(stored.features, stored.outcomes, arrays["weights"], arrays["shared"], axes)
        return cls(stored.terms, arrays["subject"], Ranker.load(arrays) if group == "recurring" else None, weighing)

    def save(self, folder: Path, group: Group) -> None:
        own = self.weighing
        stored = _Stored(terms=self.terms, features=list(own.features), outcomes=list(own.outcomes))
        arrays = {"subject": self.subject, "weights": own.weights, "shared": own.shared, **own.axes}
        arrays |= self.ranker.arrays() if self.ranker else {}
        write_whole(folder / f"{group}.json", stored.model_dump_json().encode())
        write_whole(folder / f"{group}.safetensors", save({k: np.ascontiguousarray(v) for k, v in arrays.items()}))
