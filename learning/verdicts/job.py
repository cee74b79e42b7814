"""Learn from labelled verdicts and choices: part them into recurring and varied questions, and study each group."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from quoth.checklists.brief import Brief
from quoth.config import Settings
from quoth.learning.labels import Labels, key_of
from quoth.learning.scores import Mistake
from quoth.learning.verdicts.results import VerdictResult
from quoth.learning.verdicts.samples import Sample, indexed, recurring
from quoth.learning.verdicts.study import Study
from quoth.models.learned import Asked, Group, Verdicts, question_key
from quoth.prompts import PromptLibrary
from quoth.storage import Store
from quoth.tools.judge.judge import Judge
from quoth.tools.reader import Reader
from quoth.tools.verdicts import views
from quoth.tools.verdicts.classifiers import Classifier

_INDEXING_SHARE = 0.15
# Examples of recurring questions, or different varied ones.
_FEWEST = 10
_MISTAKES, _SURE = 20, 0.8


@dataclass
class Studied:
    """`classifiers` has only the groups that got better."""

    manifest: Verdicts | None = None
    classifiers: dict[Group, Classifier] = field(default_factory=dict)
    results: dict[Group, VerdictResult] = field(default_factory=dict)
    mistakes: list[Mistake] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def learn_verdicts(
    labels: Labels, briefs: Mapping[str, Brief], settings: Settings, work: Path, seconds: float
) -> Studied:
    end, prompts, found = (
        time.monotonic() + seconds,
        PromptLibrary(settings.prompt_dir, settings.prompt_versions),
        Studied(),
    )
    # Past decisions were not made as of one day, and the ranker cannot do without the encoder.
    settings = settings.model_copy(update={"as_of": None, "encoder_candidates": settings.encoder_candidates or 1})
    judge = Judge(Reader(settings, prompts), prompts)
    study = Study(judge, views.templates(prompts), Store(work, "readings"))
    documents = indexed(labels.judged, briefs, judge.selector, settings.seed, seconds * _INDEXING_SHARE)
    samples = [sample for own in documents for sample in own]
    questions = recurring([sample.example for sample in samples])
    groups = _grouped(samples, questions)
    for group, own in list(groups.items()):
        if why := _why_not(group, own):
            found.warnings.append(f"The {len(own)} examples of {group} questions are not learned: {why}.")
            del groups[group]
    left = sum(map(len, groups.values()))
    for group, own in groups.items():
        classifier, result, tried = study.learn(group, own, (end - time.monotonic()) * len(own) / left)
        found.results[group], left = result, left - len(own)
        found.classifiers |= {group: classifier} if result.used else {}
        found.mistakes += [
            Mistake(
                place=labels.places[key_of(one.sample.example)],
                question=one.sample.example.question,
                labels=[one.sample.label],
                said=[one.said],
                confidence=one.confidence,
            )
            for one in tried
            if not one.is_right and one.confidence > _SURE
        ]
    found.mistakes = sorted(found.mistakes, key=lambda one: -one.confidence)[:_MISTAKES]
    if unread := len(labels.judged) - len(samples) + sum(len(groups[g]) - r.examples for g, r in found.results.items()):
        found.warnings.append(f"{unread:,} verdicts were left out for lack of time or room; more --minutes may help.")
    if found.classifiers:
        found.manifest = Verdicts(
            judge=judge.name,
            encoder=settings.encoder,
            templates=study.templates,
            groups=list(found.classifiers),
            questions=questions,
            precision=settings.precision,
        )
    return found


def _grouped(samples: list[Sample], questions: list[Asked]) -> dict[Group, list[Sample]]:
    columns = {question_key(asked.text): number for number, asked in enumerate(questions)}
    groups: dict[Group, list[Sample]] = {}
    for sample in samples:
        column = columns.get(question_key(sample.example.question))
        own = sample if column is None else replace(sample, column=column, asked=questions[column])
        groups.setdefault("varied" if column is None else "recurring", []).append(own)
    return groups


def _why_not(group: Group, samples: list[Sample]) -> str | None:
    if (
        len(samples if group == "recurring" else {question_key(sample.example.question) for sample in samples})
        < _FEWEST
    ):
        return f"it takes {_FEWEST} {'examples' if group == 'recurring' else 'different questions'}"
    if len({sample.fold for sample in samples}) < 2:
        return "they are on too few documents to hold one out"
    return "they all have the same label" if len({sample.label for sample in samples}) < 2 else None
