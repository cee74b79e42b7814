"""The local sentence encoder: a BERT model as int8 in CTranslate2, with mean pooling."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import ctranslate2
import numpy as np
from langchain_core.embeddings import Embeddings
from numpy.typing import NDArray
from tokenizers import Tokenizer

from quoth.config import Settings
from quoth.models.conversion import converted
from quoth.models.t5 import usable_cores

Vectors = NDArray[np.float32]
_LONGEST, _BATCH_TOKENS = 256, 1024


class Encoder(Embeddings):
    """Vectors of length 1, so that a dot product is a cosine. Safe to share between threads."""

    def __init__(self, settings: Settings) -> None:
        folder = converted(settings.encoder, settings.cache_dir, "encoder")
        self._workers = settings.threads or usable_cores()
        self._model = ctranslate2.Encoder(
            str(folder), compute_type="auto", inter_threads=self._workers, intra_threads=1
        )
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_LONGEST)

    def encode(self, texts: Sequence[str]) -> Vectors:
        """A row for each text, from its first 256 tokens."""
        ids = [self._tokenizer.encode(text).ids for text in texts]
        order = sorted(range(len(ids)), key=lambda index: len(ids[index]))
        batches: list[list[list[int]]] = []
        for index in order:
            if not batches or (len(batches[-1]) + 1) * len(ids[index]) > _BATCH_TOKENS:
                batches.append([])
            batches[-1].append(ids[index])
        with ThreadPoolExecutor(self._workers) as pool:
            rows = [row for batch in pool.map(self._pooled, batches) for row in batch]
        return np.array(rows, dtype=np.float32)[np.argsort(order)]

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return [row.tolist() for row in self.encode(texts)] if texts else []

    def embed_query(self, text: str) -> list[float]:
        return self.embed_documents([text])[0]

    def _pooled(self, batch: list[list[int]]) -> Vectors:
        states = np.array(self._model.forward_batch(batch).last_hidden_state)
        means = np.array([state[: len(ids)].mean(axis=0) for state, ids in zip(states, batch, strict=True)])
        pooled: Vectors = means / np.linalg.norm(means, axis=1, keepdims=True)
        return pooled
