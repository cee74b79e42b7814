"""An index with vectors that cost no model's time. It uses only names that every release has."""

import zlib
from pathlib import Path

import numpy as np
from langchain_core.embeddings import Embeddings

from quoth import Settings
from quoth.retrievers import Index

DIMENSIONS, TOPICS = 384, 1000


class Synthetic(Embeddings):
    """In clusters, as a model's vectors are."""

    def __init__(self) -> None:
        self._topics = np.random.default_rng(0).standard_normal((TOPICS, DIMENSIONS), dtype=np.float32)

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return [self.embed_query(text) for text in texts]

    def embed_query(self, text: str) -> list[float]:
        seed = zlib.crc32(text.encode())
        noise = np.random.default_rng(seed).standard_normal(DIMENSIONS, dtype=np.float32)
        return (self._topics[seed % TOPICS] + noise).tolist()


def opened(folder: Path) -> Index:
    return Index(Settings(index=folder, reranker="none"), Synthetic())
