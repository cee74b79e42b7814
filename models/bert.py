"""An encoder as int8 in CTranslate2: BERT for embeddings and reranking, and a tuned T5's for tagging."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
from langchain_core.runnables.config import ContextThreadPoolExecutor
from safetensors import safe_open
from tokenizers import Tokenizer

from quoth.cancellation import raise_if_cancelled
from quoth.config import Settings
from quoth.errors import ConfigError
from quoth.forks import PerProcess
from quoth.models.conversion import converted
from quoth.models.hub import checkpoint
from quoth.models.t5 import usable_cores
from quoth.models.vectors import Vectors

# Small batches keep the activations in the processor's cache, and the workers equally busy.
_BATCH_TOKENS = 512


class Int8Encoder:
    """Safe to share between threads."""

    def __init__(self, folder: Path, threads: int | None) -> None:
        self._workers = threads or usable_cores()
        options = {"compute_type": "auto", "inter_threads": self._workers, "intra_threads": 1}
        self._model = PerProcess(partial(ctranslate2.Encoder, str(folder.absolute()), **options))
        self._model()

    def states(self, ids: Sequence[list[int]], reduce: Callable[[Vectors], Vectors]) -> list[Vectors]:
        """For each input, `reduce` of its tokens' last hidden states."""

        def run(rows: list[int]) -> list[Vectors]:
            hidden = np.array(self._model().forward_batch([ids[row] for row in rows]).last_hidden_state)
            return [reduce(state[: len(ids[row])]) for state, row in zip(hidden, rows, strict=True)]

        return self._batched(ids, run)

    def pooled(self, ids: Sequence[list[int]], segments: Sequence[list[int]]) -> list[Vectors]:
        """For each input, the pooler's output. `segments` tells the two texts of a pair apart."""

        def run(rows: list[int]) -> list[Vectors]:
            output = self._model().forward_batch([ids[r] for r in rows], token_type_ids=[segments[r] for r in rows])
            return list(np.array(output.pooler_output))

        return self._batched(ids, run)

    def _batched(self, ids: Sequence[list[int]], run: Callable[[list[int]], list[Vectors]]) -> list[Vectors]:
        def if_awaited(rows: list[int]) -> list[Vectors]:
            raise_if_cancelled()
            return run(rows)

        batches: list[list[int]] = []
        for row in sorted(range(len(ids)), key=lambda row: -len(ids[row])):
            if not batches or (len(batches[-1]) + 1) * len(ids[batches[-1][0]]) > _BATCH_TOKENS:
                batches.append([])
            batches[-1].append(row)
        if len(batches) == 1:
            outputs = [run(batches[0])]
        else:
            with ContextThreadPoolExecutor(self._workers) as pool:
                outputs = list(pool.map(if_awaited, batches))
        found = {
            row: out for rows, outs in zip(batches, outputs, strict=True) for row, out in zip(rows, outs, strict=True)
        }
        return [found[row] for row in range(len(ids))]


class Bert(Int8Encoder):
    """The model that `setting` names."""

    def __init__(self, settings: Settings, setting: str, name: str | None = None) -> None:
        folder = converted(name or getattr(settings, setting), settings.cache_dir, setting)
        super().__init__(folder, settings.threads)
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        # "[SEP]" in a document is text.
        self.tokenizer.encode_special_tokens = True


def head(name: str, setting: str, tensor: str, rows: int, what: str) -> Vectors:
    """A layer on top of BERT, which the conversion leaves out. A model without it would rank at random."""
    for file in checkpoint(name, setting).glob("*.safetensors"):
        weights: Any = safe_open(file, "np")
        if tensor in weights.keys() and len(found := weights.get_tensor(tensor)) == rows:  # noqa: SIM118
            return np.asarray(found, dtype=np.float32)
    raise ConfigError(f"{setting}: {name} has no {what} ({tensor}), so it is not such a model.")
