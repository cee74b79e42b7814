"""Recall and time of each retriever over a SQuAD file's paragraphs.

Usage: python benchmarks/retrieval.py SQUAD.json.gz INDEX_DIR [QUESTIONS]

INDEX_DIR is kept, because encoding for ColBERT takes minutes.
"""

import sys
import time
from collections.abc import Sequence
from pathlib import Path

from quoth.config import Settings
from quoth.documents.examples import Example
from quoth.evals import squad, squad_open
from quoth.evals.samples import sampled
from quoth.evals.tallies import total
from quoth.retrievers import Index

SETUPS = [
    ("bm25", "none"),
    ("dense", "none"),
    ("colbert", "none"),
    ("ensemble", "none"),
    ("ensemble", "colbert"),
    ("ensemble", "cross_encoder"),
]


def measure(index: Index, questions: Sequence[Example]) -> tuple[dict[str, float], float]:
    """The recall, and the seconds for one search once the models are loaded."""
    index.search("warm")
    began = time.perf_counter()
    ranks = [squad_open.rank(index, example.question, example.document) for example in questions]
    return total(map(squad_open.recall, ranks)), (time.perf_counter() - began) / len(questions)


def main(file: str, folder: str, count: str = "1000") -> None:
    paragraphs, questions = squad.load(Path(file))
    report = Index(Settings(index=folder, retriever="colbert")).add(squad_open.documents(paragraphs))
    asked = sampled(questions, int(count), seed=0)
    print(f"{report.documents} paragraphs as {report.passages} passages; {len(asked)} questions")
    for retriever, reranker in SETUPS:
        recall, seconds = measure(Index(Settings(index=folder, retriever=retriever, reranker=reranker)), asked)
        found = ", ".join(f"{name} {value:.1f}" for name, value in recall.items())
        print(f"{retriever}, reranked by {reranker}: {found}, {1000 * seconds:.1f} ms", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
