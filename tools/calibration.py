"""Logistic regressions that turn features into probabilities. benchmarks/fit_*.py fit them."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

Features = dict[str, float]


@dataclass(frozen=True)
class Calibrator:
    model: str
    prompt: str
    coefficients: Mapping[str, Mapping[str, float]]

    @classmethod
    def load(cls, file: Path) -> "Calibrator":
        return cls(**json.loads(file.read_bytes()))

    def chance(self, of: str, features: Features) -> float:
        return (1 + math.tanh(self.score(of, features) / 2)) / 2

    def score(self, of: str, features: Features) -> float:
        weights = self.coefficients[of]
        return sum(weights.get(name, 0) * value for name, value in features.items())


def among(windows: int, chance: float) -> float:
    """A window's chance, discounted: the more windows were read, the likelier one looks right by accident."""
    return chance / (chance + (1 - chance) * math.cbrt(windows))


def log_odds(probability: float) -> float:
    held = min(max(probability, 0.002), 0.998)
    return math.log(held / (1 - held))
