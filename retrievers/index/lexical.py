"""BM25 over the stored passages, by bm25s."""

import logging
import math
from collections.abc import Iterable, Sequence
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


def write(passages: Iterable[list[str]], segment: Path) -> None:
    vocabulary: dict[str, int] = {}
    ids = [[vocabulary.setdefault(term, len(vocabulary)) for term in terms] for terms in passages]
    if ids:
        # Lucene's idf is positive however few the passages are.
        model = bm25s.BM25(k1=_K1, method="lucene")
        model.index((ids, vocabulary), show_progress=False)
        model.save(segment / _FOLDER, show_progress=False)


class Postings:
    """Of one segment."""

    def __init__(self, segment: Path) -> None:
        model = bm25s.BM25.load(segment / _FOLDER, show_progress=False)
        self._vocabulary, self._matrix = model.vocab_dict, model.scores
        self.count: int = self._matrix["num_docs"]

    def of(self, term: str) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
        """The passages that hold `term`, and its score in each."""
        column = self._vocabulary.get(term)
        start, end = (0, 0) if column is None else self._matrix["indptr"][column : column + 2]
        return self._matrix["indices"][start:end], self._matrix["data"][start:end]


class Lexical:
    """A term is as rare as it is in all the segments. A passage is as long as it is among those of its own."""

    def __init__(self, segments: Sequence[Postings]) -> None:
        self._segments, self._starts = segments, np.cumsum([0, *(one.count for one in segments)]).tolist()

    def scores(self, query: str) -> NDArray[np.float32]:
        """For each passage: positive if it shares a term of substance with the query, or else 0."""
        every = set(search_terms(query))
        content = query_terms(query) or every
        scores = self.sum(content)
        return scores + np.float32(_FUNCTION_WORDS_WEIGHT) * self.sum(every - content) * (scores > 0)

    def sum(self, terms: Iterable[str]) -> NDArray[np.float32]:
        total = np.zeros(self._starts[-1], dtype=np.float32)
        for term in sorted(terms):
            found = [segment.of(term) for segment in self._segments]
            rarity = _idf(sum(len(rows) for rows, _ in found), len(total))
            for segment, start, (rows, scores) in zip(self._segments, self._starts, found, strict=False):
                total[start + rows] += scores * np.float32(rarity / _idf(len(rows), segment.count))
        return total


def _idf(holding: int, count: int) -> float:
    return math.log(1 + (count - holding + 0.5) / (holding + 0.5))
