"""KATE (Liu et al., arXiv 2101.06804): the examples whose questions are nearest by embedding."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from langchain_core.embeddings import Embeddings

from quoth.config import Settings, load_settings
from quoth.documents.examples import Example
from quoth.retrievers.selectors.base import ExampleSelector, Ranker, best_first


class SemanticExampleSelector(ExampleSelector):
    """`embeddings` is any of LangChain's. Without it, the local encoder that the settings name is used."""

    def __init__(
        self,
        examples: Iterable[Example | Mapping[str, Any]],
        k: int = 3,
        *,
        embeddings: Embeddings | None = None,
        **options: Any,
    ) -> None:
        super().__init__(examples, k, **options)
        self._embeddings = embeddings or local_encoder(load_settings())
        self._vectors: dict[str, Any] = {}

    def fit(self, questions: Sequence[str]) -> Ranker:
        if new := [question for question in dict.fromkeys(questions) if question not in self._vectors]:
            vectors = np.array(self._embeddings.embed_documents(new), dtype=np.float32)
            self._vectors.update(
                zip(new, vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12), strict=True)
            )
        known = np.array([self._vectors[question] for question in questions])
        return lambda question: best_first((known @ np.array(self._embeddings.embed_query(question))).tolist())


def local_encoder(settings: Settings) -> Embeddings:
    """Never the index's `embeddings`: a provider that was given passages was not thereby given the examples."""
    from quoth.models.encoder import Encoder

    return Encoder(settings, "example_encoder" if settings.example_encoder else "encoder")
