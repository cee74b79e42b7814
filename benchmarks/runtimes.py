"""The reader's encoder in each int8 runtime, and the reader against this processor's int8 matrix rate. One thread.

Usage: python benchmarks/runtimes.py MULTISPANQA.json
"""

import math
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import ctranslate2
import numpy as np
import onnxruntime
import torch
from onnxruntime.quantization import quantize_dynamic
from transformers import T5ForConditionalGeneration

from quoth import Quoth
from quoth.evals import multispanqa
from quoth.learning.export import _Encoder
from quoth.models.hub import checkpoint
from quoth.models.t5_int8 import _PATIENCE
from quoth.tools.reader.extractors import BEAMS

PASSAGES, MATRIX = 12, (1024, 768, 2048)


def seconds(work: Callable[[], object], rounds: int = 2) -> float:
    def once() -> float:
        began = time.perf_counter()
        work()
        return time.perf_counter() - began

    return min(once() for _ in range(rounds))


def in_torch(module: torch.nn.Module) -> torch.nn.Module:
    return torch.ao.quantization.quantize_dynamic(module, {torch.nn.Linear}, torch.qint8)


def in_onnx(module: torch.nn.Module, example: torch.Tensor, file: Path) -> Callable[[np.ndarray], object]:
    torch.onnx.export(module, (example,), file, input_names=["x"], dynamic_axes={"x": {1: "length"}}, dynamo=False)
    quantize_dynamic(file, file.with_suffix(".int8"), op_types_to_quantize=["MatMul"])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(file.with_suffix(".int8"), options)
    return lambda given: session.run(None, {"x": given})


class States(torch.nn.Module):
    def __init__(self, encoder: torch.nn.Module) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        return self.encoder(input_ids=ids).last_hidden_state


def matrix_rate(folder: Path) -> float:
    """Operations a second in the faster of two libraries, on a product of the size of T5's largest."""
    layer, rows = torch.nn.Sequential(torch.nn.Linear(*MATRIX[1:], bias=False)), torch.randn(1, *MATRIX[:2])
    own, other = in_torch(layer), in_onnx(layer, rows, folder / "matrix.onnx")
    return 2 * math.prod(MATRIX) / min(seconds(lambda: own(rows), 20), seconds(lambda: other(rows.numpy()), 20))


def weights(module: torch.nn.Module, part: str = "") -> int:
    return sum(one.weight.numel() for n, one in module.named_modules() if part in n and type(one) is torch.nn.Linear)


def main(file: Path, folder: Path) -> None:
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    qa = Quoth(threads=1)
    t5, source = qa.components.reader.model, checkpoint(qa.settings.reader)
    prompts = [f"{one.document}\n\n{one.question}" for one in multispanqa.load(file)[:PASSAGES]]
    ids = [t5.placed(prompt)[0] for prompt in prompts]
    model = T5ForConditionalGeneration.from_pretrained(source, dtype=torch.float32).eval()
    _Encoder(source, model).convert(str(folder / "encoder"), quantization="int8")
    plain, own = States(model.encoder).eval(), ctranslate2.Encoder(str(folder / "encoder"), intra_threads=1)
    dynamic, exported = in_torch(plain), in_onnx(plain, torch.tensor(ids[:1]), folder / "encoder.onnx")
    runtimes = {
        "CTranslate2, int8": lambda row: own.forward_batch([row]).last_hidden_state,
        "ONNX Runtime, int8": lambda row: exported(np.array([row])),
        "torch, dynamic int8": lambda row: dynamic(torch.tensor([row])),
        "torch, fp32": lambda row: plain(torch.tensor([row])),
    }
    times = {name: seconds(lambda run=run: [run(row) for row in ids]) for name, run in runtimes.items()}
    for name, taken in times.items():
        print(f"{name}: {taken:.1f} s, {times['torch, fp32'] / taken:.2f} times as fast as fp32")

    # Keys and values for attending to the passage are computed once for each of its tokens.
    once = weights(model.decoder, "EncDecAttention.k") + weights(model.decoder, "EncDecAttention.v")
    each_step = (weights(model.decoder) - once + model.lm_head.weight.numel()) * math.ceil(BEAMS / _PATIENCE)
    steps = sum(max(t5.size(beam.text) + 1 for beam in beams) for beams in t5.generate(prompts, BEAMS))
    tokens, peak = sum(map(len, ids)), matrix_rate(folder)
    rates = {
        "encoder": 2 * tokens * weights(model.encoder) / times["CTranslate2, int8"],
        "whole reader": 2
        * (tokens * (weights(model.encoder) + once) + steps * each_step)
        / seconds(lambda: t5.generate(prompts, BEAMS), 1),
    }
    print(f"Matrix rate: {peak / 1e9:.0f} billion operations a second")
    for name, rate in rates.items():
        print(f"The {name}: {rate / 1e9:.0f} billion, {rate / peak:.0%} of it")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
