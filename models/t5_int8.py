"""T5 as int8 in CTranslate2, on the CPU."""

import json
import math
import threading
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from weakref import WeakValueDictionary

import ctranslate2
import numpy as np

from quoth.forks import PerProcess

# Small batches keep the activations in the processor's cache, and the workers equally busy.
_BATCH_TOKENS = 1024
_MAX_WORKERS = 4
# A narrow search that goes on after its first replies are finished. It costs less than a wide one, and its
# later replies are the longer ones, which list more.
_PATIENCE = 2.5

LOADED = WeakValueDictionary[tuple[Path, int, int], "Int8Runtime"]()
_loading = threading.Lock()


def shared(folder: Path, threads: int) -> "Int8Runtime":
    """Every Quoth of a process uses one copy of a model's weights."""
    key = folder.resolve(), (folder / "model.bin").stat().st_mtime_ns, threads
    with _loading:
        return LOADED.get(key) or LOADED.setdefault(key, Int8Runtime(folder, threads))


class Int8Runtime:
    def __init__(self, folder: Path, threads: int) -> None:
        self.folder = folder
        self._pieces: list[str] = json.loads((folder / "shared_vocabulary.json").read_bytes())
        self._ids = {piece: index for index, piece in enumerate(self._pieces)}
        # Workers share the weights. One batch a core is much faster than two cores a batch.
        workers = min(threads, _MAX_WORKERS)
        options = {"compute_type": "auto", "inter_threads": workers, "intra_threads": threads // workers}
        self._translator = PerProcess(partial(ctranslate2.Translator, str(folder.absolute()), **options))
        self._translator()

    def generate(self, sources: Sequence[list[int]], beams: int, limit: int) -> list[list[tuple[list[int], float]]]:
        results = self._translator().translate_batch(
            self._spell(sources),
            max_batch_size=_BATCH_TOKENS,
            batch_type="tokens",
            beam_size=math.ceil(beams / _PATIENCE),
            patience=_PATIENCE,
            num_hypotheses=beams,
            length_penalty=0,
            max_input_length=0,
            max_decoding_length=limit,
            return_scores=True,
        )
        return [
            [
                ([self._ids[piece] for piece in pieces], score)
                for pieces, score in zip(r.hypotheses, r.scores, strict=True)
            ]
            for r in results
        ]

    def score(self, sources: Sequence[list[int]], targets: Sequence[list[int]]) -> list[float]:
        results = self._translator().score_batch(
            self._spell(sources),
            self._spell([target[:-1] for target in targets]),  # CTranslate2 adds the end token itself
            max_batch_size=_BATCH_TOKENS,
            batch_type="tokens",
            max_input_length=0,
        )
        return [sum(result.log_probs) for result in results]

    def first_logits(self, sources: Sequence[list[int]], tokens: list[int]) -> list[list[float]]:
        results = self._translator().translate_batch(
            self._spell(sources),
            max_batch_size=_BATCH_TOKENS // 2,
            batch_type="tokens",
            beam_size=1,
            max_input_length=0,
            min_decoding_length=0,
            max_decoding_length=1,
            return_logits_vocab=True,
        )
        return [np.array(result.logits[0][0]).reshape(-1)[tokens].tolist() for result in results]

    def _spell(self, sequences: Sequence[list[int]]) -> list[list[str]]:
        return [[self._pieces[index] for index in ids] for ids in sequences]
