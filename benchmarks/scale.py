"""Index 10,000 and 100,000 passages, and search the larger against LangChain's stock ensemble. Linux only.

Usage: python benchmarks/scale.py SQUAD.json.gz [PASSAGES]      (needs the `bench` extra)

A passage is four of the file's sentences, drawn at random, and the queries are its questions. The vectors are
synthetic, so no model's time is in these figures. Both sides give five passages, with no reranker.
"""

import random
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from statistics import median

import numpy as np
from langchain_core.documents import Document
from synthetic import Synthetic, opened

from quoth.documents.sentences import sentences
from quoth.evals import squad
from quoth.evals.samples import sampled
from quoth.retrievers.index.cutting import size

QUERIES, TENANTS = 100, 100


def passages(file: Path, count: int) -> list[Document]:
    every = [" ".join(span.of(text).split()) for _, text in squad.load(file).paragraphs for span in sentences(text)]
    short, draw = [sentence for sentence in every if size(sentence) <= 50], random.Random(0)
    return [
        Document(" ".join(draw.sample(short, 4)), id=str(number), metadata={"tenant": number % TENANTS})
        for number in range(count)
    ]


def build(file: Path, count: int, folder: Path) -> tuple[float, float]:
    """Seconds and peak MB. A first small write keeps the imports out of the time."""
    documents = passages(file, count)
    opened(folder.with_suffix(".warm")).add("warm")
    began = time.perf_counter()
    assert opened(folder).add(documents).passages == count
    return time.perf_counter() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6


def stock(documents: list[Document], folder: Path) -> Callable[[str], object]:
    from langchain_chroma import Chroma
    from langchain_classic.retrievers import EnsembleRetriever
    from langchain_community.retrievers import BM25Retriever

    dense = Chroma.from_documents(documents, Synthetic(), persist_directory=str(folder))
    members = [BM25Retriever.from_documents(documents, k=5), dense.as_retriever(search_kwargs={"k": 5})]
    return EnsembleRetriever(retrievers=members).invoke


def milliseconds(search: Callable[[str], object], queries: Sequence[str]) -> float:
    search("warm")
    began = time.perf_counter()
    for query in queries:
        search(query)
    return 1000 * (time.perf_counter() - began) / len(queries)


def main(file: Path, count: int = 100_000) -> None:
    with tempfile.TemporaryDirectory() as folder:
        costs = []
        for amount in (count // 10, count):
            with ProcessPoolExecutor(1, get_context("spawn")) as own:
                costs.append(own.submit(build, file, amount, Path(folder, str(amount))).result())
            print("{:,} passages: {:.1f} s, {:.0f} MB".format(amount, *costs[-1]), flush=True)
        print("{:.1f} times the time, {:.1f} times the memory".format(*np.divide(costs[1], costs[0])), flush=True)

        queries = [example.question for example in sampled(squad.load(file).questions, QUERIES, seed=0)]
        index, theirs = opened(Path(folder, str(count))), stock(passages(file, count), Path(folder, "stock"))
        began = time.perf_counter()
        index.search("warm")
        print(f"opening: {time.perf_counter() - began:.1f} s")
        rounds = [(milliseconds(index.search, queries), milliseconds(theirs, queries)) for _ in range(3)]
        print("; ".join(f"quoth {ours:.1f} ms, stock {other:.0f} ms" for ours, other in rounds))
        print(f"quoth is {median(other / ours for ours, other in rounds):.1f} times as fast")
        print(f"one tenant in {TENANTS}: {milliseconds(partial(index.search, filter={'tenant': 0}), queries):.1f} ms")
        began = time.perf_counter()
        index.add(Document("One more."))
        print(f"adding one document: {time.perf_counter() - began:.2f} s")
        began = time.perf_counter()
        index.add(Document("Changed.", id="0", metadata={"tenant": 0}))
        print(f"replacing one: {time.perf_counter() - began:.2f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
