"""How a verdict model did on the documents that it had not seen."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from quoth.answers import NOT_STATED
from quoth.evals import bootstrap
from quoth.evals.bootstrap import Estimate
from quoth.evals.tallies import rated, ratio, summed, total
from quoth.evals.verdicts import average_precision
from quoth.learning.scores import Band, Change, bands
from quoth.learning.verdicts.fitting import Fit
from quoth.learning.verdicts.samples import Sample
from quoth.models.learned import question_key
from quoth.tools.findings import Finding
from quoth.tools.verdicts.features import outcome_of
from quoth.tools.verdicts.precision import Acceptance, HeldOut, acceptance
from quoth.tools.verdicts.sentences import Array

_FEWEST_OF_A_QUESTION, _MOST_LABELS, _POINTS, _OTHER = 3, 10, 50, "(other)"


class Tried(NamedTuple):
    """`before` is the unlearned judge's outcome, where it was asked. Its `unsure` passes for "not stated"."""

    sample: Sample
    said: str
    confidence: float
    evidence: float | None
    before: str | None

    @classmethod
    def of(
        cls, sample: Sample, outcomes: Sequence[str], chances: Array, ranked: Array, before: Finding | None
    ) -> "Tried":
        order = np.argsort(-ranked, kind="stable")
        hits = [[int(unit)] if unit in sample.quoted else [] for unit in order] if sample.quoted.size else []
        evidence = average_precision(hits, len(sample.quoted)) if hits else None
        said = outcomes[int(chances.argmax())]
        return cls(sample, said, float(chances.max()), evidence, outcome_of(before) if before else None)

    @property
    def is_right(self) -> bool:
        return self.said == self.sample.label


class ByQuestion(BaseModel):
    question: str
    examples: int
    commonest: float
    accuracy: float
    evidence_map: float | None


class VerdictResult(BaseModel):
    """`change` is the accuracy on the `compared` examples, which the unlearned judge answered too.

    `candidates` has each one's log loss, `confusion` a row for each label, and `curve` the precision by share.
    """

    used: bool
    examples: int
    documents: int
    model: str
    candidates: dict[str, float]
    compared: int
    change: Change
    accuracy: Estimate
    commonest: float
    confident_half: float
    calibration_error: float
    evidence_map: float | None
    by_question: list[ByQuestion]
    confusion: dict[str, dict[str, int]]
    calibration: list[Band]
    curve: list[tuple[float, float]]
    acceptance: Acceptance | None


def result(
    tried: Sequence[Tried], best: str, fits: Mapping[str, Fit], held: Sequence[HeldOut], precision: float | None
) -> VerdictResult:
    compared, scores = change(tried), total(rated(one.confidence, one.is_right) for one in tried)
    questions: dict[str, list[Tried]] = defaultdict(list)
    for one in tried:
        questions[question_key(one.sample.example.question)].append(one)
    recurs = tried[0].sample.column is not None
    surest = np.array([one.is_right for one in sorted(tried, key=lambda one: -one.confidence)])
    counts = np.unique(np.ceil(np.linspace(0, len(tried), _POINTS + 1)[1:]).astype(int)).tolist()
    return VerdictResult(
        # Only a learned model can hold a precision, so then it need only be as good.
        used=compared.difference.value > (-1e-9 if precision else 1e-9),
        examples=len(tried),
        documents=len({one.sample.document for one in tried}),
        model=best,
        candidates={name: round(fit.loss, 3) for name, fit in fits.items()},
        compared=sum(one.before is not None for one in tried),
        change=compared,
        accuracy=bootstrap.estimate(_drawn(tried, [one.said for one in tried])),
        commonest=sum(map(_commonest, questions.values() if recurs else [tried])) / len(tried),
        confident_half=scores["confident_half"],
        calibration_error=scores["calibration_error"],
        evidence_map=_evidence(tried),
        by_question=sorted(
            (_by_question(own) for own in questions.values() if len(own) >= _FEWEST_OF_A_QUESTION),
            key=lambda row: row.accuracy,
        ),
        confusion=_confusion(tried),
        calibration=bands([(one.confidence, one.is_right) for one in tried], 10),
        curve=[(count / len(tried), surest[:count].mean()) for count in counts],
        acceptance=acceptance(held, precision) if precision else None,
    )


def change(tried: Sequence[Tried]) -> Change:
    both = [one for one in tried if one.before]
    return Change.of(_drawn(both, [one.before for one in both]), _drawn(both, [one.said for one in both]))


def _drawn(tried: Sequence[Tried], said: Sequence[str | None]) -> Array:
    documents = defaultdict(list)
    for one, outcome in zip(tried, said, strict=True):
        documents[one.sample.document].append(ratio("accuracy", outcome == one.sample.label))
    sums = [summed(own) for own in documents.values()]
    return bootstrap.resampled(sums, bootstrap.draws(len(sums)), {"accuracy": ["accuracy"]})["accuracy"]


def _commonest(tried: Sequence[Tried]) -> int:
    return max(Counter(one.sample.label for one in tried).values())


def _evidence(tried: Sequence[Tried]) -> float | None:
    scores = [one.evidence for one in tried if one.evidence is not None]
    return fmean(scores) if scores else None


def _by_question(tried: Sequence[Tried]) -> ByQuestion:
    return ByQuestion(
        question=tried[0].sample.example.question,
        examples=len(tried),
        commonest=_commonest(tried) / len(tried),
        accuracy=fmean(one.is_right for one in tried),
        evidence_map=_evidence(tried),
    )


def _confusion(tried: Sequence[Tried]) -> dict[str, dict[str, int]]:
    counts = Counter(name for one in tried for name in (one.sample.label, one.said))
    shown = sorted((name for name, _ in counts.most_common(_MOST_LABELS)), key=NOT_STATED.__eq__)
    cells = Counter(tuple(n if n in shown else _OTHER for n in (one.sample.label, one.said)) for one in tried)
    names = [*shown, *[_OTHER] * (len(counts) > len(shown))]
    return {label: {said: cells[label, said] for said in names} for label in names}
