"""ColBERTv2 (Santhanam et al., arXiv 2112.01488): a vector for each token, and late interaction between them.

Unlike in the paper, a query is not padded with [MASK] tokens. CTranslate2 cannot hide them from the other tokens,
and padding that they see does worse than none.
"""

import string
from collections.abc import Sequence

import numpy as np

from quoth.config import Settings
from quoth.models.bert import Bert, head
from quoth.models.vectors import Vectors, normed

DIMENSIONS = 128
_LONGEST, _SCALE = 300, 127


class ColBERT:
    def __init__(self, settings: Settings) -> None:
        self.projection = head(settings.colbert, "colbert", "linear.weight", DIMENSIONS, "128-dimension projection")
        self._bert = Bert(settings, "colbert")
        self._bert.tokenizer.enable_truncation(_LONGEST - 1)
        self._ids: dict[str, int] = self._bert.tokenizer.get_vocab()
        self._marks = [self._ids[mark] for mark in string.punctuation]

    def query(self, text: str) -> Vectors:
        return self._encode([self._marked(text, "[unused0]")])[0]

    def packed(self, passages: Sequence[str]) -> list[bytes]:
        """The vectors of each passage's tokens, less its punctuation, at one byte a dimension."""
        ids = [self._marked(text, "[unused1]") for text in passages]
        kept = (found[~np.isin(own, self._marks)] for own, found in zip(ids, self._encode(ids), strict=True))
        return [np.rint(vectors * _SCALE).astype(np.int8).tobytes() for vectors in kept]

    def scores(self, query: Vectors, packed: Sequence[bytes]) -> list[float]:
        """For each passage, the sum over the query's tokens of the cosine with its best token."""
        tokens = np.frombuffer(b"".join(packed), np.int8).reshape(-1, DIMENSIONS).astype(np.float32)
        starts = np.cumsum([0, *(len(passage) // DIMENSIONS for passage in packed[:-1])])
        return list((np.maximum.reduceat(query @ tokens.T, starts, axis=1).sum(axis=0) / _SCALE).tolist())

    def _marked(self, text: str, marker: str) -> list[int]:
        first, *rest = self._bert.tokenizer.encode(text).ids
        return [first, self._ids[marker], *rest]

    def _encode(self, ids: Sequence[list[int]]) -> list[Vectors]:
        return self._bert.states(ids, lambda states: normed(states @ self.projection.T))
