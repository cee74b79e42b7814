"""The plain way to run the reader's model: transformers, fp32, greedy, batches of 8.

Usage: python benchmarks/baseline.py QUESTIONS.jsonl
"""

import json
import sys
from pathlib import Path

import torch
from transformers import AutoTokenizer, T5ForConditionalGeneration

MODEL = "google/flan-t5-base"


def main(file: Path) -> None:
    rows = [json.loads(line) for line in file.read_text().split("\n") if line]
    tokenizer = AutoTokenizer.from_pretrained(MODEL, local_files_only=True)
    model = T5ForConditionalGeneration.from_pretrained(MODEL, dtype=torch.float32, local_files_only=True)
    for start in range(0, len(rows), 8):
        prompts = [f"{row['document']}\n\nList all answers: {row['question']}" for row in rows[start : start + 8]]
        with torch.inference_mode():
            output = model.generate(**tokenizer(prompts, return_tensors="pt", padding=True), max_new_tokens=64)
        for reply in tokenizer.batch_decode(output, skip_special_tokens=True):
            print(json.dumps(reply))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
