"""Finding the passages and the labelled examples that bear on a question."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from quoth.retrievers.bm25 import BM25
    from quoth.retrievers.ensemble import EnsembleRetriever
    from quoth.retrievers.index.index import Index
    from quoth.retrievers.selectors.base import FixedExampleSelector, RandomExampleSelector
    from quoth.retrievers.selectors.hybrid import HybridExampleSelector
    from quoth.retrievers.selectors.lexical import BM25ExampleSelector, TfidfExampleSelector
    from quoth.retrievers.selectors.semantic import SemanticExampleSelector
    from quoth.retrievers.selectors.syntactic import OpeningWordsExampleSelector, SyntacticExampleSelector

__all__ = [
    "BM25",
    "BM25ExampleSelector",
    "EnsembleRetriever",
    "FixedExampleSelector",
    "HybridExampleSelector",
    "Index",
    "OpeningWordsExampleSelector",
    "RandomExampleSelector",
    "SemanticExampleSelector",
    "SyntacticExampleSelector",
    "TfidfExampleSelector",
]

# Loaded on first use, so that only a program with an index pays for Chroma.
_HOMES = {
    "BM25": "bm25",
    "BM25ExampleSelector": "selectors.lexical",
    "EnsembleRetriever": "ensemble",
    "HybridExampleSelector": "selectors.hybrid",
    "Index": "index.index",
    "OpeningWordsExampleSelector": "selectors.syntactic",
    "FixedExampleSelector": "selectors.base",
    "RandomExampleSelector": "selectors.base",
    "SemanticExampleSelector": "selectors.semantic",
    "SyntacticExampleSelector": "selectors.syntactic",
    "TfidfExampleSelector": "selectors.lexical",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'quoth.retrievers' has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
