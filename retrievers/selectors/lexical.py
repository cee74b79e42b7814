"""Examples whose questions share words with the one asked, filled up in file order if few do."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from quoth.retrievers.bm25 import BM25
from quoth.retrievers.selectors.base import ExampleSelector, Ranker, best_first
from quoth.retrievers.terms import search_terms


class BM25ExampleSelector(ExampleSelector):
    def fit(self, questions: Sequence[str]) -> Ranker:
        index = BM25(questions)
        # Opening words count here: "when" is what makes two questions alike.
        return lambda question: index.rank(question, content_only=False)


class TfidfExampleSelector(ExampleSelector):
    """By the cosine of TF-IDF vectors, with the smoothed idf ln((1 + n) / (1 + df)) + 1."""

    def fit(self, questions: Sequence[str]) -> Ranker:
        return tfidf([search_terms(question) for question in questions], search_terms)


def tfidf(documents: Sequence[Sequence[str]], split: Callable[[str], Sequence[str]]) -> Ranker:
    holding = Counter(term for terms in documents for term in set(terms))
    idf = {term: math.log((1 + len(documents)) / (1 + count)) + 1 for term, count in holding.items()}
    postings: dict[str, list[tuple[int, float]]] = defaultdict(list)
    for position, terms in enumerate(documents):
        weights = {term: count * idf[term] for term, count in Counter(terms).items()}
        length = math.hypot(*weights.values())
        for term, weight in weights.items():
            postings[term].append((position, weight / length))

    def rank(question: str) -> list[int]:
        scores = [0.0] * len(documents)
        for term in split(question):
            for position, weight in postings.get(term, ()):
                scores[position] += weight * idf[term]
        return best_first(scores)

    return rank
