"""BM25 over the stored passages, by bm25s."""

import logging
from collections.abc import Iterable
from pathlib import Path

import bm25s
import numpy as np
from numpy.typing import NDArray

from quoth.retrievers.terms import query_terms, search_terms

_FOLDER = "bm25"
# Passages are short, so a repeated term adds little.
_K1 = 0.9
# Function words tell vitamin A from vitamin D, but at full weight "what" finds whatever holds a question.
_FUNCTION_WORDS_WEIGHT = 0.3

# bm25s sets its logger to DEBUG, which would fill the log of a program that embeds Quoth.
logging.getLogger("bm25s").setLevel(logging.NOTSET)


def write(passages: Iterable[list[str]], generation: Path) -> None:
    vocabulary: dict[str, int] = {}
    ids = [[vocabulary.setdefault(term, len(vocabulary)) for term in terms] for terms in passages]
    if ids:
        # Lucene's idf is positive however few the passages are.
        model = bm25s.BM25(k1=_K1, method="lucene")
        model.index((ids, vocabulary), show_progress=False)
        model.save(generation / _FOLDER, show_progress=False)


class Lexical:
    def __init__(self, generation: Path) -> None:
        self._model = bm25s.BM25.load(generation / _FOLDER, show_progress=False)

    def scores(self, query: str) -> NDArray[np.float32]:
        """For each passage: positive if it shares a term of substance with the query, or else 0."""
        every = set(search_terms(query))
        content = query_terms(query) or every
        scores = self._sum(content)
        return scores + np.float32(_FUNCTION_WORDS_WEIGHT) * self._sum(every - content) * (scores > 0)

    def _sum(self, terms: set[str]) -> NDArray[np.float32]:
        found: NDArray[np.float32] = self._model.get_scores_from_ids(self._model.get_tokens_ids(sorted(terms)))
        return found
