"""Learn the evidence ranker, and rank each labelled record by a ranker that has not seen it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg
from sklearn.feature_extraction.text import TfidfTransformer

from quoth.answers import NOT_STATED
from quoth.learning.regression import regress_rows
from quoth.learning.verdicts.samples import FOLDS, Sample
from quoth.tools.judge.learned.kernel import Encoded, Vectorizer
from quoth.tools.judge.learned.ranker import Columns, Ranker, chances, sentence_features
from quoth.tools.judge.learned.sentences import NONE, Array, Sentences
from quoth.tools.judge.learned.views import likeliest

# How the unlearned search weighs a sentence.
_SEARCH = {"bias": -4.0, "meaning": 5.0, "words": 1.5}
_RIDGE, _SUPPORT = 0.5, 7000
_MOST_ROWS, _GUESSED = 400_000, 0.3
# For each sample, the sentences that are its evidence. One that is left out teaches nothing.
Targets = Mapping[Sample, Array]


class Ranked(NamedTuple):
    features: Columns
    chances: Array


class Ranking(NamedTuple):
    ranker: Ranker | None
    coefficients: dict[str, float]
    ranked: dict[Sample, Ranked]


def for_varied(samples: Sequence[Sample], seed: int) -> Ranking:
    """With a new question each time, all that can be learned is how to weigh the search's scores."""
    found = {sample: sentence_features(sample.record, sample.query.topic) for sample in samples}
    quoted = {sample: sample.quoted for sample in samples if sample.quoted.size}
    return Ranking(None, *_stacked(found, quoted, _SEARCH, seed))


def for_recurring(samples: Sequence[Sample], seed: int) -> Ranking:
    """Where a verdict has no quote, the search's best sentence stands in, and then the ranker's own best."""
    known = {sample: sample.quoted for sample in samples if sample.quoted.size or sample.label == NOT_STATED}
    guessed = {sample: _searched(sample) for sample in samples if sample not in known}
    # A no may rest on silence, so it teaches only where its question has nothing else.
    others = {sample.column for sample in samples if sample.quoted.size or sample.label not in ("no", NOT_STATED)}
    first = {sample: units for sample, units in guessed.items() if sample.label != "no" or sample.column not in others}
    ranking = _fitted(samples, known | first, seed)
    if not guessed:
        return ranking
    own = {sample: ranking.ranked[sample].chances for sample in guessed}
    likely = {
        sample: np.array(likeliest(own[sample], 3, _GUESSED))
        for sample in own
        if sample in first or own[sample].max() > _GUESSED
    }
    return _fitted(samples, known | likely, seed)


def _searched(sample: Sample) -> Array:
    best = next(sample.record.index.search(sample.query.topic, sample.brief.widened(sample.brief.terms)))
    return np.array([best.unit])


def _fitted(samples: Sequence[Sample], targets: Targets, seed: int) -> Ranking:
    by_record: dict[int, list[Sample]] = defaultdict(list)
    for sample in samples:
        by_record[id(sample.record)].append(sample)
    groups = list(by_record.values())
    vectorizer, questions = (
        _vectorizer([own[0].record for own in groups]),
        1 + max(sample.column or 0 for sample in samples),
    )
    chosen = _support(groups, targets, seed)
    parts = [vectorizer.transform(own[0].record, units) for own, units in chosen]
    # The last of the folds leaves nothing out.
    wanted, counts = np.zeros((2, sum(len(units) for _, units in chosen), FOLDS + 1, questions), np.float32)
    start = 0
    for own, units in chosen:
        rows, start = slice(start, start + len(units)), start + len(units)
        for sample in filter(targets.__contains__, own):
            wanted[rows, :, sample.column] = np.isin(units, targets[sample])[:, None]
            counts[rows, :, sample.column] = np.arange(FOLDS + 1) != sample.fold
    support = _joined(parts)
    weights = _ridge(np.vstack([part.kernel(support) for part in parts]), wanted, counts)
    ranker = Ranker(vectorizer, support, np.ascontiguousarray(weights[:, FOLDS]))
    found: dict[Sample, Columns] = {}
    for own in groups:
        scores = replace(ranker, weights=weights[:, own[0].fold]).scores(own[0].record)
        found |= {
            sample: sentence_features(sample.record, sample.query.topic, scores[:, sample.column]) for sample in own
        }
    return Ranking(ranker, *_stacked(found, targets, {"bias": -3}, seed))


def _vectorizer(records: Sequence[Sentences]) -> Vectorizer:
    rarity = TfidfTransformer().fit(sparse.vstack([record.counts for record in records])).idf_
    return Vectorizer(rarity, np.sum([one.vectors.sum(axis=0) for one in records], axis=0) / sum(map(len, records)))


def _joined(parts: Sequence[Encoded]) -> Encoded:
    starts = np.cumsum([0, *(len(part.vectors) for part in parts)])
    links = [np.where(part.links == NONE, NONE, part.links + n) for part, n in zip(parts, starts, strict=False)]
    words = sparse.vstack([part.words for part in parts], format="csr")
    return Encoded(words, np.vstack([part.vectors for part in parts]), np.vstack(links))


def _support(groups: Sequence[Sequence[Sample]], targets: Targets, seed: int) -> list[tuple[Sequence[Sample], Array]]:
    """All sentences if they are few. Or else evidence for up to half of the room, and others at random."""
    evidence, total = [], 0
    for own in groups:
        units = np.unique(np.concatenate([targets.get(sample, []) for sample in own])).astype(int)[: _SUPPORT // 2]
        if (total := total + len(units)) > _SUPPORT // 2:
            break
        evidence.append((own, units))
    records: list[Sentences] = [own[0].record for own, _ in evidence]
    room = _SUPPORT - sum(len(units) for _, units in evidence)
    share, random = room / max(sum(map(len, records)) - (_SUPPORT - room), 1), np.random.default_rng(seed)
    drawn = [
        (own, np.union1d(units, np.flatnonzero(random.random(len(own[0].record)) < share))) for own, units in evidence
    ]
    return [(own, units) for own, units in drawn if units.size]


def _ridge(kernel: Array, wanted: Array, counts: Array) -> Array:
    """Kernel ridge regression for every fold and question at once, each on the rows that count for it.

    scikit-learn's KernelRidge would solve a system of up to 7,000 rows for each of them in turn.
    """
    mask = counts.reshape(len(kernel), -1)

    def times(flat: Array) -> Array:
        columns = flat.reshape(mask.shape).astype(np.float32)
        product: Array = mask * (kernel @ (mask * columns)) + _RIDGE * columns
        return product.ravel()

    system = LinearOperator((mask.size, mask.size), times, dtype=np.float32)
    solved: Array = cg(system, (counts * wanted).ravel(), rtol=1e-3, maxiter=200)[0]
    return solved.reshape(counts.shape).astype(np.float32)


def _stacked(
    found: Mapping[Sample, Columns], targets: Targets, prior: Mapping[str, float], seed: int
) -> tuple[dict[str, float], dict[Sample, Ranked]]:
    """Turn the features into chances, by one regression that all questions share."""
    coefficients = dict(prior)
    if targets:
        share = _MOST_ROWS / sum(len(sample.record) for sample in targets)
        names, random, x, y = list(next(iter(found.values()))), np.random.default_rng(seed), [], []
        for sample, units in targets.items():
            is_evidence = np.isin(np.arange(len(sample.record)), units)
            kept = is_evidence | (random.random(len(is_evidence)) < share)
            x.append(np.column_stack([found[sample][name][kept] for name in names]))
            y.append(is_evidence[kept])
        labels = np.concatenate(y)
        coefficients = regress_rows(names, np.vstack(x), labels, np.where(labels, 1, max(1 / share, 1)), prior)
    return coefficients, {sample: Ranked(own, chances(own, coefficients)) for sample, own in found.items()}
