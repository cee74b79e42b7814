"""A record's sentences as numbers. Learned folders rest on these, so they must stay as they are."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from quoth.retrievers.record import RecordIndex

Array = NDArray[Any]
Sparse = Any
# Words fall in the first half of the columns, and pairs of words in the second.
HALF = 2**18
NONE = -1


@dataclass(frozen=True)
class Sentences:
    """A row for each of `index.units`. `before` and `lead` are the rows of its predecessor and its list's opening."""

    index: RecordIndex
    counts: Sparse
    vectors: Array
    before: Array
    lead: Array
    # The logarithm of the length; whether it is a heading; whether it ends in a colon.
    form: Array

    @classmethod
    def of(cls, index: RecordIndex) -> "Sentences":
        texts, units = [unit.of(index.texts) for unit in index.units], range(len(index.units))
        before = [near if (near := index.around(unit)[0]) < unit else NONE for unit in units]
        lead = [NONE if opening is None else opening for opening in map(index.lead_in, units)]
        form = [(np.log1p(len(text)), index.is_heading(unit), text.endswith(":")) for unit, text in enumerate(texts)]
        return cls(index, _counted(texts), index.vectors(), np.array(before), np.array(lead), np.array(form))

    def __len__(self) -> int:
        return len(self.before)

    @property
    def subject(self) -> Array:
        """What the record is about, as a vector of length 1."""
        return unit_rows(self.vectors.mean(axis=0))


def grams(text: str) -> tuple[list[str], list[str]]:
    """Words, and pairs of them. None is dropped: "not", "may" and "any" decide verdicts."""
    words = re.findall(r"\w+", text.casefold())
    return words, [f"{first} {second}" for first, second in pairwise(words)]


def unit_rows(vectors: Array) -> Array:
    scaled: Array = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


def at(values: Array, rows: Array) -> Array:
    """The `rows` of `values`, with zeros for NONE."""
    taken: Array = values[rows]
    taken[rows == NONE] = 0
    return taken


def _counted(texts: Sequence[str]) -> Sparse:
    columns = [
        [half * HALF + zlib.crc32(gram.encode()) % HALF for half, own in enumerate(grams(text)) for gram in own]
        for text in texts
    ]
    flat, starts = [column for own in columns for column in own], np.cumsum([0, *map(len, columns)])
    counts = sparse.csr_matrix((np.ones(len(flat), np.float32), flat, starts), shape=(len(texts), 2 * HALF))
    counts.sum_duplicates()
    counts.data = 1 + np.log(counts.data)
    return counts
