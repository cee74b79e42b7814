"""The first stage of a search in a long record: sentences are ranked by the vectors of their words.

A record has few distinct words for its length. The encoder reads each once, and then only the likeliest sentences.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import islice

import numpy as np

from quoth.models.vectors import Vectors, normed
from quoth.retrievers.terms import words

_BLOCK = 1000


class Screen:
    """Sentences with the same words, such as a line that each note repeats with other figures, form one group."""

    def __init__(self, sentences: Sequence[str], encode: Callable[[Sequence[str]], Vectors]) -> None:
        known: dict[str, int] = {}
        groups: dict[frozenset[int], list[int]] = defaultdict(list)
        for row, text in enumerate(sentences):
            said = [word for word in words(text) if not any(map(str.isdigit, word))] or [""]
            groups[frozenset(known.setdefault(word, len(known)) for word in said)].append(row)
        self._groups, vectors = list(groups.values()), encode(list(known))
        self._vectors = normed(vectors - vectors.mean(axis=0))
        # Each group's words, one group after another.
        self._words = np.array([word for group in groups for word in group])
        edges = np.cumsum([0, *map(len, groups)])
        self._starts = edges[:-1]
        self._weights = np.log1p(len(groups) / np.bincount(self._words)).astype(np.float32)[self._words]
        for first in range(0, len(groups), _BLOCK):
            block = edges[first : first + _BLOCK + 1]
            own = slice(block[0], block[-1])
            sums = np.add.reduceat(self._vectors[self._words[own]] * self._weights[own, None], block[:-1] - block[0])
            self._weights[own] /= np.repeat(np.maximum(np.linalg.norm(sums, axis=1), 1e-6), np.diff(block))

    def best(self, query: Vectors, scores: Vectors, count: int, allowed: Callable[[int], bool]) -> list[int]:
        """The allowed sentences of the best `count` groups. `scores` are the sentences' own, by their terms."""
        cosines = (self._vectors @ query)[self._words]
        closest = np.maximum.reduceat(cosines, self._starts)
        mean = np.add.reduceat(cosines * self._weights, self._starts)
        own = scores.tolist()
        totals = (closest + mean) / 2 + [max(own[row] for row in rows) for rows in self._groups]
        ranked = (list(filter(allowed, self._groups[group])) for group in np.argsort(-totals, kind="stable"))
        return [row for rows in islice(filter(None, ranked), count) for row in rows]
