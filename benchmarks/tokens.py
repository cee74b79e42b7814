"""Input tokens a second for the reader's model: in Quoth, in CTranslate2 alone and in transformers.

Usage: python benchmarks/tokens.py MULTISPANQA.json [QUESTIONS]

The other two decode greedily and do nothing else. The peak is the rate of int8 matrix products of the model's size in
ONNX Runtime, on all cores. A token counts as the products of the encoder and of the decoder's keys and values.
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import ctranslate2
import numpy as np
import onnx
import torch
from processes import seconds
from transformers import AutoTokenizer, T5ForConditionalGeneration

from quoth import Quoth
from quoth.evals import multispanqa
from quoth.models.conversion import converted
from quoth.models.hub import checkpoint
from quoth.models.t5 import usable_cores
from quoth.onnx_runtime import onnx_runtime

GRAPH = """<ir_version: 10, opset_import: ["": 20]>
product (uint8[512, 768] tokens) => (int32[512, 2048] sums) { sums = MatMulInteger(tokens, weights) }"""


def peak(cores: int) -> float:
    """In multiplications a second."""
    runtime, graph = onnx_runtime(), onnx.parser.parse_model(GRAPH)
    graph.graph.initializer.append(onnx.numpy_helper.from_array(np.ones((768, 2048), np.int8), "weights"))
    (options := runtime.SessionOptions()).intra_op_num_threads = 1
    session, given = runtime.InferenceSession(graph.SerializeToString(), options), np.ones((512, 768), np.uint8)
    with ThreadPoolExecutor(cores) as pool:
        taken = min(
            seconds(lambda: [*pool.map(lambda _: session.run(None, {"tokens": given})[0].size, range(100))])
            for _ in range(5)
        )
    return 100 * 512 * 768 * 2048 / taken


def main(file: str, count: str = "48") -> None:
    qa, cores, examples = Quoth(), usable_cores(), multispanqa.load(Path(file))[: int(count)]
    source = checkpoint(qa.settings.reader)
    tokenizer, model = AutoTokenizer.from_pretrained(source), T5ForConditionalGeneration.from_pretrained(source)
    prompts = sorted((f"{one.document}\n\nList all answers: {one.question}" for one in examples), key=len)
    pieces = [tokenizer.convert_ids_to_tokens(ids) for ids in tokenizer(prompts).input_ids]
    folder = converted(qa.settings.reader, qa.settings.cache_dir)
    alone = ctranslate2.Translator(str(folder), compute_type="auto", inter_threads=cores, intra_threads=1)
    qa.invoke({"question": "Who signed?", "document": "Ann signed."})
    answers, batches = [], [prompts[start : start + 8] for start in range(0, len(prompts), 8)]

    def in_transformers() -> None:
        for batch in batches:
            with torch.inference_mode():
                model.generate(**tokenizer(batch, return_tensors="pt", padding=True), max_new_tokens=64)

    own = seconds(
        lambda: answers.extend(qa.batch([{"question": e.question, "document": e.document} for e in examples]))
    )
    tokens, options = sum(map(len, pieces)), {"max_batch_size": 1024, "batch_type": "tokens", "max_decoding_length": 64}
    rates = {
        "Quoth": sum(answer.usage.input_tokens for answer in answers) / own,
        "CTranslate2": tokens / seconds(lambda: alone.translate_batch(pieces, beam_size=1, **options)),
        "transformers": tokens / seconds(in_transformers),
    }
    size, most = model.config, peak(cores)
    products = size.num_layers * size.d_model * (6 * size.d_model + 3 * size.d_ff)
    print(f"the peak is {most / 1e9:.0f} billion multiplications a second")
    for name, rate in rates.items():
        print(f"{name}: {rate:.0f} tokens a second, {rate * products / most:.0%} of the peak")


if __name__ == "__main__":
    main(*sys.argv[1:])
