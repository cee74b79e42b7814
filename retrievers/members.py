"""The retrievers over a stored index: BM25, Chroma and ColBERT. Each ranks only what a scope allows."""

from abc import abstractmethod

import numpy as np
from langchain_core.callbacks import CallbackManagerForRetrieverRun
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from numpy.typing import NDArray

from quoth.retrievers.index.entries import Stored
from quoth.retrievers.index.models import Models
from quoth.retrievers.index.snapshot import SearchScope

Ranking = list[tuple[str, float]]
_BLOCK = 256


def as_document(passage: Stored, score: float) -> Document:
    """A page that a loader put in the metadata is kept where the index knows none."""
    place = {"page": passage.page or passage.metadata.get("page"), "start": passage.span.start, "end": passage.span.end}
    return Document(passage.text, id=passage.id, metadata=passage.metadata | place | {"score": score})


class Member(BaseRetriever):
    """Called by the ensemble, as `invoke(query, scope=..., k=...)`."""

    models: Models

    @abstractmethod
    def rank(self, query: str, scope: SearchScope, k: int) -> Ranking:
        """The ids of the best passages, with their scores."""

    def _get_relevant_documents(  # type: ignore[override]
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun, scope: SearchScope, k: int
    ) -> list[Document]:
        return [as_document(scope.snapshot.passage(id), score) for id, score in self.rank(query, scope, k)]


class BM25Retriever(Member):
    def rank(self, query: str, scope: SearchScope, k: int) -> Ranking:
        scores, rows = scope.snapshot.lexical.scores(query), scope.allowed.rows
        rows = np.flatnonzero(scores) if scope.allowed.ids is None else rows[scores[rows] > 0]
        return _best(scope, rows, scores[rows], k)


class ChromaRetriever(Member):
    def rank(self, query: str, scope: SearchScope, k: int) -> Ranking:
        snapshot, vector = scope.snapshot, self.models.embedder.query(query)
        self.models.check(snapshot.manifest, len(vector))
        count = k
        while True:
            # A server may hold vectors of documents that a writer has not announced yet.
            found = snapshot.nearest(vector, count, scope.allowed)
            known = [(id, score) for id, score in found if id.partition(":")[0] in snapshot.numbers]
            if len(known) >= k or len(found) < count:
                return known[:k]
            count *= 4


class ColBERTRetriever(Member):
    """Compares the query with every allowed passage, where the paper's index first prunes by centroids."""

    def rank(self, query: str, scope: SearchScope, k: int) -> Ranking:
        model, snapshot, rows = self.models.colbert(), scope.snapshot, scope.allowed.rows
        asked, scores = model.query(query), list[float]()
        for start in range(0, len(rows), _BLOCK):
            places = map(snapshot.place, rows[start : start + _BLOCK].tolist())
            scores += model.scores(asked, [snapshot.catalog.tokens(*place) or b"" for place in places])
        return _best(scope, rows, np.array(scores, dtype=np.float32), k)


def _best(scope: SearchScope, rows: NDArray[np.intp], scores: NDArray[np.float32], k: int) -> Ranking:
    top = np.argpartition(-scores, k)[:k] if len(scores) > k else np.arange(len(scores))
    top = top[np.lexsort((top, -scores[top]))]
    return [
        (scope.snapshot.id(row), score) for row, score in zip(rows[top].tolist(), scores[top].tolist(), strict=True)
    ]
