"""The local sentence encoder: a BERT model with mean pooling."""

from collections.abc import Sequence

import numpy as np
from langchain_core.embeddings import Embeddings

from quoth.config import Settings
from quoth.models.bert import Bert
from quoth.models.vectors import Vectors, normed

_LONGEST = 256


class Encoder(Embeddings):
    """Vectors of length 1, so that a dot product is a cosine. Safe to share between threads."""

    def __init__(self, settings: Settings, setting: str = "encoder") -> None:
        self._bert = Bert(settings, setting)
        self._bert.tokenizer.enable_truncation(_LONGEST)

    def encode(self, texts: Sequence[str]) -> Vectors:
        """A row for each text, from its first 256 tokens."""
        ids = [self._bert.tokenizer.encode(text).ids for text in texts]
        return normed(np.array(self._bert.states(ids, lambda states: states.mean(axis=0)), dtype=np.float32))

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return [row.tolist() for row in self.encode(texts)] if texts else []

    def embed_query(self, text: str) -> list[float]:
        return self.embed_documents([text])[0]
