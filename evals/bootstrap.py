"""Percentile intervals by the bootstrap (Efron, 1979).

Whole documents are drawn, since the questions on one are not independent. Runs that are given the same draws can be
subtracted draw by draw, which makes the difference a paired one.
"""

from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from quoth.evals.tallies import Tally, scores

DRAWS = 2000
# From a column's name to the scores whose mean it shows.
Columns = Mapping[str, Sequence[str]]


class Estimate(BaseModel):
    """With its 95% interval, unless there is only one document."""

    value: float
    low: float | None = None
    high: float | None = None


def draws(documents: int) -> NDArray[np.float64]:
    """How often each document is taken. The first row takes each once, and so gives the score itself."""
    drawn = np.random.default_rng(0).multinomial(documents, [1 / documents] * documents, DRAWS * (documents > 1))
    return np.vstack([np.ones(documents), drawn])


def resampled(
    by_document: Sequence[Tally], weights: NDArray[np.float64], columns: Columns
) -> dict[str, NDArray[np.float64]]:
    """For each column that the run has, its value in each draw."""
    names = list(dict.fromkeys(name for tally in by_document for name in tally))
    sums = weights @ np.array([[tally.get(name, 0) for name in names] for tally in by_document])
    rows = [values(dict(zip(names, row, strict=True)), columns) for row in sums.tolist()]
    return {column: np.array([row.get(column, np.nan) for row in rows]) for column in rows[0]}


def values(sums: Tally, columns: Columns) -> dict[str, float]:
    """A score to which no question contributes is left out."""
    found = scores({name: value for name, value in sums.items() if sums.get(f"/{name[1:]}", 1)})
    return {name: fmean(map(found.__getitem__, parts)) for name, parts in columns.items() if found.keys() >= {*parts}}


def estimate(drawn: NDArray[np.float64]) -> Estimate:
    low, high = np.nanpercentile(drawn[1:], [2.5, 97.5]).tolist() if len(drawn) > 1 else (None, None)
    return Estimate(value=drawn[0], low=low, high=high)
