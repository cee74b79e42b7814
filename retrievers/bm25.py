"""BM25 over texts that are in memory."""

from collections.abc import Collection, Sequence

from rank_bm25 import BM25Plus

from quoth.retrievers.terms import query_terms, search_terms


class BM25:
    """Scores are positive for a text that shares a term with the query, and 0 for any other."""

    def __init__(self, texts: Sequence[str]) -> None:
        # Okapi's idf is 0 or less for a term in half the texts. BM25Plus has a positive one, and with
        # delta 0 gives nothing for an absent term. The blank term keeps the mean length above 0.
        self._index = BM25Plus([search_terms(text) or [""] for text in texts], delta=0) if texts else None

    def scores(self, query: Collection[str]) -> list[float]:
        return self._index.get_scores(sorted(query)).tolist() if self._index else []

    def rank(self, query: str, *, content_only: bool = True) -> list[int]:
        """The position of every text, best first. Ties keep their order."""
        scores = self.scores(query_terms(query) if content_only else search_terms(query))
        return sorted(range(len(scores)), key=lambda index: -scores[index])
