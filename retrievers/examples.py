"""The example selector that the settings name."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import TYPE_CHECKING, Any

from quoth.config import Settings
from quoth.documents.examples import Example
from quoth.retrievers.selectors.base import ExampleSelector, FixedExampleSelector, RandomExampleSelector
from quoth.retrievers.selectors.hybrid import HybridExampleSelector
from quoth.retrievers.selectors.lexical import BM25ExampleSelector, TfidfExampleSelector
from quoth.retrievers.selectors.semantic import SemanticExampleSelector, local_encoder
from quoth.retrievers.selectors.syntactic import OpeningWordsExampleSelector, SyntacticExampleSelector

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings

_SELECTORS: dict[str, type[ExampleSelector]] = {
    "bm25": BM25ExampleSelector,
    "tfidf": TfidfExampleSelector,
    "syntactic": SyntacticExampleSelector,
    "opening_words": OpeningWordsExampleSelector,
    "semantic": SemanticExampleSelector,
    "hybrid": HybridExampleSelector,
    "fixed": FixedExampleSelector,
    "random": RandomExampleSelector,
}


def selector_maker(settings: Settings) -> Callable[[Iterable[Example]], ExampleSelector]:
    """The selectors that it makes share one encoder."""

    @cache
    def encoder() -> "Embeddings":
        return local_encoder(settings)

    def make(examples: Iterable[Example]) -> ExampleSelector:
        options: dict[str, Any] = {"order": settings.example_order, "seed": settings.seed}
        if settings.example_selector in ("semantic", "hybrid"):
            options["embeddings"] = encoder()
        return _SELECTORS[settings.example_selector](examples, settings.example_count, **options)

    return make
