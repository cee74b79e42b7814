"""Learn from labelled verdicts and choices: part them into recurring and varied questions, and study each group."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from quoth.checklists.brief import Brief
from quoth.config import Settings
from quoth.learning.labels import Labels, key_of
from quoth.learning.scores import Mistake
from quoth.learning.verdicts.cases import Case, indexed, recurring
from quoth.learning.verdicts.results import VerdictResult
from quoth.learning.verdicts.study import Study
from quoth.models.learned import Asked, Group, Verdicts, question_key
from quoth.prompts import PromptLibrary
from quoth.retrievers.record import Indexer
from quoth.storage import Store
from quoth.tools.judge.judge import Judge
from quoth.tools.reader import Reader
from quoth.tools.verdicts import readings
from quoth.tools.verdicts.panels import Panel

_INDEXING_SHARE = 0.15
# Examples of recurring questions, or different varied ones.
_FEWEST = 10
_MISTAKES, _SURE = 20, 0.8


@dataclass
class Studied:
    """`panels` has only the groups that got better."""

    manifest: Verdicts | None = None
    panels: dict[Group, Panel] = field(default_factory=dict)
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
    judge = Judge(Reader(settings, prompts["reader"], prompts["subject"]), prompts["judge"], Indexer(settings))
    study = Study(judge, readings.templates(prompts), Store(work, "readings"))
    documents = indexed(labels.judged, briefs, judge.indexer, settings.seed, seconds * _INDEXING_SHARE)
    cases = [case for own in documents for case in own]
    questions = recurring([case.example for case in cases])
    groups = _grouped(cases, questions)
    for group, own in list(groups.items()):
        if why := _why_not(group, own):
            found.warnings.append(f"The {len(own)} examples of {group} questions are not learned: {why}.")
            del groups[group]
    left = sum(map(len, groups.values()))
    for group, own in groups.items():
        panel, result, tried = study.learn(group, own, (end - time.monotonic()) * len(own) / left)
        found.results[group], left = result, left - len(own)
        found.panels |= {group: panel} if result.used else {}
        found.mistakes += [
            Mistake(
                place=labels.places[key_of(one.case.example)],
                question=one.case.example.question,
                labels=[one.case.label],
                said=[one.said],
                confidence=one.confidence,
            )
            for one in tried
            if not one.is_right and one.confidence > _SURE
        ]
    found.mistakes = sorted(found.mistakes, key=lambda one: -one.confidence)[:_MISTAKES]
    if unread := len(labels.judged) - len(cases) + sum(len(groups[g]) - r.examples for g, r in found.results.items()):
        found.warnings.append(f"{unread:,} verdicts were left out for lack of time or room; more --minutes may help.")
    if found.panels:
        found.manifest = Verdicts(
            judge=judge.name,
            encoder=settings.encoder,
            templates=study.templates,
            groups=list(found.panels),
            questions=questions,
            precision=settings.precision,
        )
    return found


def _grouped(cases: list[Case], questions: list[Asked]) -> dict[Group, list[Case]]:
    columns = {question_key(asked.text): number for number, asked in enumerate(questions)}
    groups: dict[Group, list[Case]] = {}
    for case in cases:
        column = columns.get(question_key(case.example.question))
        own = case if column is None else replace(case, column=column, asked=questions[column])
        groups.setdefault("varied" if column is None else "recurring", []).append(own)
    return groups


def _why_not(group: Group, cases: list[Case]) -> str | None:
    if len(cases if group == "recurring" else {question_key(case.example.question) for case in cases}) < _FEWEST:
        return f"it takes {_FEWEST} {'examples' if group == 'recurring' else 'different questions'}"
    if len({case.fold for case in cases}) < 2:
        return "they are on too few documents to hold one out"
    return "they all have the same label" if len({case.label for case in cases}) < 2 else None
