"""A tuned T5's encoder as int8, with the head that marks where answers start, go on and end."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from quoth.models.bert import Int8Encoder
from quoth.models.vectors import Vectors

HEAD = "head.safetensors"


class Tagger:
    def __init__(self, folder: Path, threads: int | None) -> None:
        self._encoder, self._weights = Int8Encoder(folder, threads), load_file(folder / HEAD)

    def logits(self, ids: Sequence[list[int]]) -> list[Vectors]:
        """For each input, a row of three for each token."""
        return self._encoder.states(ids, self._head)

    def _head(self, states: Vectors) -> Vectors:
        weights = self._weights
        normed = (states - states.mean(axis=0)) / np.sqrt(states.var(axis=0) + 1e-5)
        # Not `@`, which would wake BLAS's threads beside CTranslate2's.
        own = np.maximum(np.einsum("ti,oi->to", normed, weights["hidden.weight"]) + weights["hidden.bias"], 0)
        padded = np.pad(own, ((1, 1), (0, 0)))
        beside = np.hstack([padded[:-2], own, padded[2:]])
        logits: Vectors = np.einsum("ti,oi->to", beside, weights["out.weight"]) + weights["out.bias"]
        return logits
