"""Learn verdicts and choices, group by group: rank the evidence, have T5 read it, and fit a classifier."""

import time
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from quoth.answers import NOT_STATED
from quoth.checklists.brief import Brief
from quoth.config import Settings
from quoth.evals.verdicts import average_precision
from quoth.learning import scoring
from quoth.learning.folder import Folder
from quoth.learning.labels import Labels
from quoth.learning.report import Report
from quoth.learning.scoring import Answered
from quoth.learning.verdicts import ranking
from quoth.learning.verdicts.fitting import Fit, select
from quoth.learning.verdicts.judging import CachedJudge, until
from quoth.learning.verdicts.samples import Sample, grouped, indexed, why_not_learned
from quoth.models.learned import Group, Verdicts
from quoth.progress import activity
from quoth.prompts import PromptLibrary
from quoth.storage import Store
from quoth.tools.judge.judge import Judge
from quoth.tools.judge.learned import views
from quoth.tools.judge.learned.classifiers import Classifier, Metadata
from quoth.tools.judge.learned.features import VerdictFeatures, features_of, outcome_of
from quoth.tools.judge.learned.precision import HeldOut, acceptance
from quoth.tools.judge.learned.sentences import Array, unit_rows
from quoth.tools.reader import Reader

_INDEXING_SHARE = 0.15
# How many examples the unlearned judge answers for the comparison.
_COMPARED = 150
# The shares of a group's time by which the comparison, T5's reading and the unlearned judge's other verdicts end.
_BEFORE_ENDS, _READING_ENDS, _CONSULTING_ENDS = 0.15, 0.8, 0.88
# A label with a smaller share may be a mistake, and sets no precedent.
_RARE = 0.05
_UNLIKE_BY, _SILENT = 0.15, 0.5
_UNLEARNED = "Answering with the unlearned judge"


def learn_verdicts(
    labels: Labels, briefs: Mapping[str, Brief], folder: Folder, settings: Settings, seconds: float, report: Report
) -> Verdicts | None:
    """Adds its results to `report`, and puts the classifiers that got better in the folder's draft."""
    end, prompts = time.monotonic() + seconds, PromptLibrary(settings.prompt_dir, settings.prompt_versions)
    # Past decisions were not made as of one day, and the ranker cannot do without the encoder.
    settings = settings.model_copy(update={"as_of": None, "encoder_candidates": settings.encoder_candidates or 1})
    judge = Judge(Reader(settings, prompts), prompts)
    cached = CachedJudge(judge, views.templates(prompts), Store(folder.work, "replies"))
    samples = indexed(labels.judged, briefs, judge.selector, settings.seed, seconds * _INDEXING_SHARE)
    questions, groups = grouped(samples)
    left, unread, held = len(samples), len(labels.judged) - len(samples), list[Answered]()
    for group, own in list(groups.items()):
        if why := why_not_learned(group, own):
            report.warnings.append(f"The {len(own)} examples of {group} questions are not learned: {why}.")
            left -= len(groups.pop(group))
    for group, own in groups.items():
        classifier, fit, answers = _learn(group, own, cached, (end - time.monotonic()) * len(own) / left)
        chosen = acceptance(classifier.terms.held_out, settings.precision) if settings.precision else None
        result = scoring.verdict_result(answers, fit.name, fit.losses, chosen, recurs=group == "recurring")
        if result.used:
            classifier.save(folder.model, group)
        report.verdicts[group] = result
        left, unread, held = left - len(own), unread + len(own) - len(answers), held + answers
    report.trained_on += len(held)
    report.mistakes += scoring.mistakes(held, labels.places)
    if unread:
        report.warnings.append(f"{unread:,} verdicts were left out for lack of time or room; more --minutes may help.")
    if not (used := [group for group, result in report.verdicts.items() if result.used]):
        return None
    return Verdicts(
        judge=judge.name,
        encoder=settings.encoder,
        templates=cached.templates,
        groups=used,
        questions=questions,
        precision=settings.precision,
    )


def _learn(
    group: Group, samples: Sequence[Sample], judge: CachedJudge, seconds: float
) -> tuple[Classifier, Fit, list[Answered]]:
    began, rank = time.monotonic(), ranking.for_recurring if group == "recurring" else ranking.for_varied
    with activity(f"Learning to find the evidence for {group} questions."):
        ranker, coefficients, ranked = rank(samples, judge.judge.settings.seed)

    def read(sample: Sample) -> VerdictFeatures:
        own = features_of(sample.query, sample.column, sample.record, *ranked[sample], ranker)
        return replace(own, reading=judge.logits(sample, ranked[sample].chances))

    def answered(fit: Fit) -> list[Answered]:
        return [
            Answered(
                sample.example,
                [outcome_of(before[sample])] if sample in before else None,
                [features[sample].outcomes[chances.argmax()]],
                float(chances.max()),
                _average_precision(ranked[sample].chances, sample.quoted),
            )
            for sample, chances in fit.held_out.items()
        ]

    before = until(began + _BEFORE_ENDS * seconds, judge.verdict, samples[:_COMPARED], _UNLEARNED)
    features = until(began + _READING_ENDS * seconds, read, samples, "Reading the evidence")
    answers = answered(fit := select(group, features))
    if (scoring.changes(answers)["accuracy"].difference.low or 0) <= 0:
        # The unlearned judge is as good, so it may know something that the labels do not teach.
        before |= until(began + _CONSULTING_ENDS * seconds, judge.verdict, list(features), _UNLEARNED)
        if len(features.keys() & before.keys()) >= len(features) / 2:
            features = {one: replace(own, general=before[one]) for one, own in features.items() if one in before}
            answers = answered(fit := select(group, features))
    subjects = np.array([sample.record.subject for sample in features])
    subject = unit_rows(subjects.mean(axis=0))
    silence = np.quantile([own.silence or 0 for own in features.values()], 0.99)
    metadata = Metadata(
        types=sorted({sample.query.type for sample in features}),
        finder=coefficients,
        consults=fit.consults,
        least_likeness=(subjects @ subject).min() - _UNLIKE_BY,
        most_silence=1 if any(sample.label == NOT_STATED for sample in features) else max(silence, _SILENT),
        precedents=_precedents(features),
        held_out=[HeldOut(a.confidence or 0, a.is_right, s.document) for s, a in zip(features, answers, strict=True)],
    )
    return Classifier(metadata, subject, ranker, fit.regression), fit, answers


def _average_precision(chances: Array, quoted: Array) -> float | None:
    order = np.argsort(-chances, kind="stable").tolist()
    return average_precision(([unit] * (unit in quoted) for unit in order), len(quoted)) if quoted.size else None


def _precedents(features: Mapping[Sample, VerdictFeatures]) -> dict[str, list[str]]:
    labels: dict[str, Counter[str]] = defaultdict(Counter)
    for sample, own in features.items():
        if own.situation:
            labels[own.situation][sample.label] += 1
    return {key: [label for label, n in own.items() if n > _RARE * own.total()] for key, own in labels.items()}
