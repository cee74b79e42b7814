"""The evidence ranker: for each sentence of a record, the chance that a reviewer would quote it for a question."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from quoth.tools.judge.learned.kernel import Encoded, Vectorizer
from quoth.tools.judge.learned.sentences import NONE, Array, Sentences, at

_BLOCK = 1000
# By feature, its value for each sentence of a record.
Columns = Mapping[str, Array]


@dataclass(frozen=True)
class Ranker:
    """A kernel regression scores a sentence for each recurring question, by the labelled sentences that it resembles.

    `weights` has a row for each sentence of `support`, and a column for each question.
    """

    vectorizer: Vectorizer
    support: Encoded
    weights: Array

    @classmethod
    def load(cls, arrays: Mapping[str, Array]) -> "Ranker":
        return cls(Vectorizer(arrays["rarity"], arrays["centre"]), Encoded.load(arrays), arrays["resemblance"])

    def arrays(self) -> dict[str, Array]:
        own = {"rarity": self.vectorizer.rarity, "centre": self.vectorizer.centre, "resemblance": self.weights}
        return self.support.arrays() | own

    def scores(self, record: Sentences) -> Array:
        blocks = np.split(np.arange(len(record)), range(_BLOCK, len(record), _BLOCK))
        return np.vstack([self.vectorizer.transform(record, own).kernel(self.support) @ self.weights for own in blocks])


def sentence_features(record: Sentences, topic: str, scores: Array | None = None) -> Columns:
    """What speaks for each sentence. `scores` are the Ranker's, where it knows the question."""
    words, meaning = record.index.matches(topic)
    length, is_heading, opens = record.form.T
    found = {
        "bias": np.ones(len(record)),
        "meaning": meaning,
        "meaning_gap": meaning - meaning.max(),
        "words": words / (words.max() or 1),
        "length": length - 4,
        "heading": is_heading,
        "listed": record.lead != NONE,
    }
    if scores is None:
        return found | {"among": np.full(len(record), np.log(len(record))), "first": record.before == NONE}
    after, best_item = np.append(scores[1:], 0), np.zeros(len(record) + 1)
    np.maximum.at(best_item, record.lead, scores)
    return found | {
        "score": scores,
        "root": np.sqrt(np.maximum(scores, 0)),
        "gap": scores - scores.max(),
        "rank": np.log1p(np.argsort(np.argsort(-scores, kind="stable"))),
        "before": at(scores, record.before),
        "after": after,
        "lead": at(scores, record.lead),
        "item": best_item[:-1],
        "opens": opens * after,
    }


def chances(found: Columns, coefficients: Mapping[str, float]) -> Array:
    weighed: Array = expit(sum(coefficients.get(name, 0) * values for name, values in found.items()))
    return weighed
