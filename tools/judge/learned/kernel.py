"""How alike two sentences are, in their words, their meaning, and what stands before them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from quoth.tools.judge.learned.sentences import HALF, NONE, Array, Sentences, Sparse, at, unit_rows

_OWN, _SETTING = 2, 0.1


@dataclass(frozen=True)
class Encoded:
    """Some sentences. `links` has three rows of `words` and `vectors` for each: its own, its `before`, its `lead`."""

    words: Sparse
    vectors: Array
    links: Array

    @classmethod
    def load(cls, arrays: Mapping[str, Array]) -> "Encoded":
        parts, shape = (arrays["data"], arrays["indices"], arrays["indptr"]), (len(arrays["vectors"]), 2 * HALF)
        return cls(sparse.csr_matrix(parts, shape=shape), arrays["vectors"], arrays["links"])

    def arrays(self) -> dict[str, Array]:
        words = {name: getattr(self.words, name) for name in ("data", "indices", "indptr")}
        return words | {"vectors": self.vectors, "links": self.links}

    def kernel(self, other: "Encoded") -> Array:
        """A row for each of these sentences, and a column for each of the other's."""
        plain = (self.words @ other.words.T).toarray() + self.vectors @ other.vectors.T
        own, before, lead = (at(at(plain, self.links[:, n]).T, other.links[:, n]).T for n in range(3))
        found: Array = _OWN * own**2 + _SETTING * (before + lead)
        return found


@dataclass(frozen=True)
class Vectorizer:
    """How rare each word is in the labelled documents, and the mean of their sentences' vectors."""

    rarity: Array
    centre: Array

    def words(self, record: Sentences, units: Array) -> Sparse:
        """TF-IDF, with length 1 for the words and 1 for the pairs."""
        weighted = record.counts[units].astype(np.float32)
        weighted.data *= self.rarity[weighted.indices]
        halves = 2 * np.repeat(np.arange(len(units)), np.diff(weighted.indptr)) + weighted.indices // HALF
        weighted.data /= np.sqrt(np.bincount(halves, weighted.data**2))[halves]
        return weighted

    def transform(self, record: Sentences, units: Array) -> Encoded:
        links = np.column_stack([units, record.before[units], record.lead[units]])
        rows = np.unique(links[links != NONE])
        words = self.words(record, rows)
        # The words count as much as the pairs and the meaning together, and a sentence's likeness to itself is 1.
        words.data *= np.where(words.indices < HALF, np.sqrt(1 / 2), np.sqrt(1 / 6))
        vectors = (unit_rows(record.vectors[rows] - self.centre) / np.sqrt(3)).astype(np.float32)
        return Encoded(words, vectors, np.where(links == NONE, NONE, np.searchsorted(rows, links)))
