"""Learn one group of verdicts: rank the evidence, have T5 read it, and pick among the candidate models."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from quoth.answers import NOT_STATED
from quoth.learning.labels import key_of
from quoth.learning.verdicts import ranking, results
from quoth.learning.verdicts.fitting import Candidate, Fit, Table
from quoth.learning.verdicts.results import Tried, VerdictResult
from quoth.learning.verdicts.samples import Sample
from quoth.models.learned import Group
from quoth.progress import activity, counted
from quoth.storage import Store, digest
from quoth.tools.findings import Finding
from quoth.tools.judge.judge import Judge
from quoth.tools.verdicts import views
from quoth.tools.verdicts.classifiers import Classifier, Terms
from quoth.tools.verdicts.features import VerdictFeatures, features_of
from quoth.tools.verdicts.precision import HeldOut
from quoth.tools.verdicts.sentences import unit_rows

T = TypeVar("T")

_PRIOR: dict[Group, Candidate] = {
    "recurring": {"bias": 2, "question": 1.4},
    "varied": {"bias": 2, "question": 0.15, "opening": 2, "meaning": 0.7},
}
_EVIDENCE: dict[Group, Candidate] = {
    "recurring": {"evidence": 1, "evidence_by_question": 0.3, "wording_by_question": 2},
    "varied": {"evidence": 0.5},
}
_READING: dict[Group, Candidate] = {
    "recurring": {"reading": 0.7, "reading_by_question": 0.25},
    "varied": {"reading": 0.5, "reading_by_question": 0.05, "reading_by_opening": 0.3},
}
# How many examples the unlearned judge answers for the comparison, and the fewest that any step takes.
_COMPARED, _FEWEST = 150, 20
# The shares of the time by which the comparison, the readings and the unlearned judge's other verdicts end.
_BEFORE_ENDS, _READING_ENDS, _CONSULTING_ENDS = 0.15, 0.8, 0.88
# In log loss. A candidate that needs the unlearned judge too is slower, and must be better by this much.
_MARGIN = 0.01
# A label with a smaller share may be a mistake, and sets no precedent.
_RARE = 0.05
_AT_ONCE, _UNLIKE_BY, _SILENT = 4, 0.15, 0.5


@dataclass(frozen=True)
class Study:
    """`store` keeps what T5 said, for a run that is resumed."""

    judge: Judge
    templates: dict[str, str]
    store: Store

    def learn(
        self, group: Group, samples: Sequence[Sample], seconds: float
    ) -> tuple[Classifier, VerdictResult, list[Tried]]:
        began, settings = time.monotonic(), self.judge.settings
        with activity(f"Learning to find the evidence for {group} questions."):
            found = (ranking.for_recurring if group == "recurring" else ranking.for_varied)(samples, settings.seed)

        def read(sample: Sample) -> VerdictFeatures:
            own = found.ranked[sample]
            features = features_of(
                sample.query, sample.column, sample.record, *own, found.ranker.space if found.ranker else None
            )
            return replace(features, reading=self._reading(sample, own))

        def until(share: float, ask: Callable[[Sample], T], due: Sequence[Sample], what: str) -> dict[Sample, T]:
            return dict(counted(_until(began + share * seconds, ask, due), len(due), what))

        before = until(_BEFORE_ENDS, self._general, samples[:_COMPARED], "Answering with the unlearned judge")
        features = until(_READING_ENDS, read, samples, "Reading the evidence")

        def compared() -> tuple[Table, dict[str, Fit], Fit, list[Tried]]:
            table = Table(
                list(features.values()), [sample.label for sample in features], [sample.fold for sample in features]
            )
            candidates = _candidates(group, consults=all(own.general for own in features.values()))
            fits = {
                name: table.validated(name, candidates[name])
                for name in counted(candidates, len(candidates), "Comparing models")
            }
            best = min(fits.values(), key=lambda fit: fit.loss + _MARGIN * ("general" in candidates[fit.name]))
            rows = zip(features.items(), best.held_out, strict=True)
            return (
                table,
                fits,
                best,
                [Tried.of(c, own.outcomes, p, found.ranked[c].chances, before.get(c)) for (c, own), p in rows],
            )

        table, fits, best, tried = compared()
        if (results.change(tried).difference.low or 0) <= 0:
            # The unlearned judge is as good, so it may know something that the labels do not teach.
            before |= until(_CONSULTING_ENDS, self._general, list(features), "Answering with the unlearned judge")
            if sum(sample in before for sample in features) >= len(features) / 2:
                features = {
                    sample: replace(own, general=before[sample]) for sample, own in features.items() if sample in before
                }
                table, fits, best, tried = compared()
        candidate = _candidates(group, consults=True)[best.name]
        subjects = np.array([sample.record.subject for sample in features])
        subject = unit_rows(subjects.mean(axis=0))
        silence = np.quantile([own.silence or 0 for own in features.values()], 0.99)
        terms = Terms(
            types=sorted({sample.query.type for sample in features}),
            finder=found.coefficients,
            consults="general" in candidate,
            least_likeness=(subjects @ subject).min() - _UNLIKE_BY,
            most_silence=1 if any(sample.label == NOT_STATED for sample in features) else max(silence, _SILENT),
            precedents=_precedents(features),
            held_out=[HeldOut(one.confidence, one.is_right, one.sample.document) for one in tried],
        )
        classifier = Classifier(terms, subject, found.ranker, table.regression(candidate, best.sharpness))
        return classifier, results.result(tried, best.name, fits, terms.held_out, settings.precision), tried

    def _general(self, sample: Sample) -> Finding:
        def ask() -> Any:
            found = self.judge.decide(sample.query, sample.brief).finding
            return found.values, found.reason, found.confidence, found.flags

        values, reason, confidence, flags = self._kept(ask, key_of(sample.example), repr(sample.brief))
        return Finding(tuple(values), reason, confidence=confidence, flags=tuple(flags))

    def _reading(self, sample: Sample, ranked: ranking.Ranked) -> views.Logits:
        model, recurs = self.judge.model, sample.column is not None
        text = views.shown(sample.record.index, ranked.chances, model.size, is_recurring=recurs).text

        def ask() -> Any:
            prompts = views.prompts_for(sample.query, text, self.templates, self.judge.statement, is_recurring=recurs)
            return views.read(model, prompts)[0]

        kept = self._kept(ask, key_of(sample.example), text, recurs)
        return {view: np.array(logits, dtype=np.float32) for view, logits in kept.items()}

    def _kept(self, ask: Callable[[], Any], *asked: object) -> Any:
        if (found := self.store.get(key := digest(self.judge.name, asked))) is None:
            self.store.put(key, found := ask())
        return found


def _candidates(group: Group, *, consults: bool) -> dict[str, Candidate]:
    """Each has T5's answer. Words alone may fit the labels as well, and would then miss a new "not"."""
    evidence, reading = {**_PRIOR[group], **_EVIDENCE[group]}, _READING[group]
    found: dict[str, Candidate] = {
        "T5's answer": {"bias": 2, "reading": 1},
        "evidence and T5's answer": {**evidence, **reading},
        "T5's output layer, tuned": {"bias": 2, "reading": 1, "state": 1},
        "evidence and T5's output layer, tuned": {**evidence, **reading, "state": 0.6},
    }
    others = {f"{name}, with the unlearned judge": {**own, "general": 2} for name, own in found.items()}
    return found | others if consults else found


def _precedents(features: Mapping[Sample, VerdictFeatures]) -> dict[str, list[str]]:
    labels: dict[str, Counter[str]] = defaultdict(Counter)
    for sample, own in features.items():
        if own.situation:
            labels[own.situation][sample.label] += 1
    return {key: [label for label, n in own.items() if n > _RARE * own.total()] for key, own in labels.items()}


def _until(end: float, ask: Callable[[Sample], T], samples: Sequence[Sample]) -> Iterator[tuple[Sample, T]]:
    """In order. However late it is, there are enough to hold some out."""
    second = next((n for n, sample in enumerate(samples) if sample.fold != samples[0].fold), 0)

    def in_time(number: int) -> list[tuple[Sample, T]]:
        is_late = time.monotonic() > end and number >= max(_FEWEST, second + 1)
        return [] if is_late else [(samples[number], ask(samples[number]))]

    pool = ThreadPoolExecutor(_AT_ONCE)
    try:
        for found in pool.map(in_time, range(len(samples))):
            yield from found
    finally:
        pool.shutdown(cancel_futures=True)
