"""A DeBERTa that was trained for natural language inference, as int8 in ONNX Runtime."""

import json
import math
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from langchain_core.runnables.config import ContextThreadPoolExecutor
from numpy.typing import NDArray
from tokenizers import Tokenizer

from quoth.config import Settings
from quoth.errors import ConfigError
from quoth.forks import Lazy
from quoth.models.conversion import converted
from quoth.models.t5 import usable_cores
from quoth.onnx_runtime import onnx_runtime

_LABELS = ("entailment", "contradiction", "neutral")
_PRODUCT = """<ir_version: 10, opset_import: ["": 20]>
largest (uint8[16, 64] rows) => (int32[16, 64] sums) { sums = MatMulInteger(rows, matrix) }"""


def load_nli(settings: Settings, name: str) -> "NLI":
    return _shared(converted(name, settings.cache_dir, "verifier").resolve(), settings.threads or usable_cores())()


@lru_cache(maxsize=1)
def _shared(folder: Path, threads: int) -> "Lazy[NLI]":
    """Every Quoth of a process uses one copy of the weights."""
    return Lazy(lambda: NLI(folder, threads))


def _overflows() -> bool:
    """ONNX Runtime's fast int8 sums do on an x86 processor that lacks VNNI."""
    import onnx

    graph = onnx.parser.parse_model(_PRODUCT)
    graph.graph.initializer.append(onnx.numpy_helper.from_array(np.full((64, 64), 127, np.int8), "matrix"))
    runtime = onnx_runtime()
    (options := runtime.SessionOptions()).intra_op_num_threads = 1
    session = runtime.InferenceSession(graph.SerializeToString(), options, ["CPUExecutionProvider"])
    [sums] = session.run(None, {"rows": np.full((16, 64), 255, np.uint8)})
    return bool((sums != 64 * 127 * 255).any())


class NLI:
    """Safe to share between threads, and across a fork: the session has no threads of its own."""

    def __init__(self, folder: Path, threads: int) -> None:
        onnxruntime = onnx_runtime()
        self._config, self._threads = json.loads((folder / "config.json").read_bytes()), threads
        places = {label.lower(): int(place) for place, label in self._config["id2label"].items()}
        if places.keys() != {*_LABELS}:
            raise ConfigError(f"verifier: the model's labels must be {', '.join(_LABELS)}.")
        self._order = [places[label] for label in _LABELS]
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        # "[SEP]" in a document is text.
        self._tokenizer.encode_special_tokens = True
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # An arena would keep the memory of the longest input for good.
        options.enable_cpu_mem_arena = False
        # The safe products give the same results in half as much time again, even where they are not needed.
        options.add_session_config_entry("session.x64quantprecision", "1" if _overflows() else "0")
        self._session = onnxruntime.InferenceSession(folder / "model.onnx", options, ["CPUExecutionProvider"])

    def size(self, text: str) -> int:
        return len(self._tokenizer.encode(text, add_special_tokens=False))

    def chances(self, pairs: Sequence[tuple[str, str]]) -> list[list[float]]:
        """For each premise and hypothesis, those of entailment, contradiction and neither."""
        with ContextThreadPoolExecutor(self._threads) as pool:
            return list(pool.map(self._chances, pairs))

    def _chances(self, pair: tuple[str, str]) -> list[float]:
        ids = np.array(self._tokenizer.encode(*pair).ids)
        rows = self._distances(len(ids))
        inputs = {
            "ids": ids,
            "distances": np.tile(rows - rows.min(), (self._config["num_attention_heads"], 1, 1)),
            "nearest": np.array([rows.min()]),
            "farthest": np.array([rows.max() + 1]),
        }
        [[logits]] = self._session.run(None, inputs)
        weights = np.exp(logits[self._order] - logits.max())
        return list(map(float, weights / weights.sum()))

    def _distances(self, length: int) -> NDArray[np.int64]:
        """For each two tokens, their row in the table of distances. Far ones share rows, on a log scale."""
        rows, longest = self._config["position_buckets"], self._config["max_position_embeddings"] - 1
        apart, exact = np.arange(length)[:, None] - np.arange(length), rows // 2
        far = np.ceil(np.log(np.maximum(abs(apart), 1) / exact) / math.log(longest / exact) * (exact - 1)) + exact
        signed = np.where(abs(apart) <= exact, apart, np.sign(apart) * far)
        return np.array(np.clip(signed + rows, 0, 2 * rows - 1), dtype=np.int64)
