"""Write a training split as labelled examples for `quoth learn`, less the documents that the scored file has too.

Usage: python benchmarks/labelled.py TRAIN SCORED [COUNT] > labelled.jsonl

The files are MultiSpanQA's (.json) or Inspec's (.jsonl). COUNT takes a seeded sample.
"""

import json
import sys
from pathlib import Path

from quoth.evals import inspec, multispanqa
from quoth.evals.samples import sampled


def main(train: str, scored: str, count: str | None = None) -> None:
    load = inspec.load if train.endswith(".jsonl") else multispanqa.load
    shared = {example.document for example in load(Path(scored))}
    examples = [example for example in load(Path(train)) if example.document not in shared]
    for one in sampled(examples, count and int(count), seed=0):
        print(json.dumps({name: getattr(one, name) for name in ("id", "question", "document", "answers", "type")}))


if __name__ == "__main__":
    main(*sys.argv[1:])
