"""Finding the passages and the labelled examples that bear on a question."""

from quoth.retrievers.bm25 import BM25
from quoth.retrievers.examples import BM25ExampleSelector

__all__ = ["BM25", "BM25ExampleSelector"]
