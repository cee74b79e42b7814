"""Each data set as one shape: how many answers it takes, how to get them, and how to score them."""

import random
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from quoth.answers import Answer
from quoth.chains.quoth import Quoth
from quoth.checklists import Checklist
from quoth.evals import contractnli, multispanqa, records, runs, squad, squad_open, trialgpt

T = TypeVar("T")


class Task(NamedTuple):
    size: int
    answers: Callable[[Quoth], Iterator[Answer]]
    score: Callable[[Sequence[Answer]], dict[str, float]]


def sampled(items: Sequence[T], limit: int | None, seed: int | None) -> Sequence[T]:
    """The first `limit`, or with a seed as many at random. A smaller sample is the start of a larger one."""
    return (items if seed is None or limit is None else random.Random(seed).sample(items, len(items)))[:limit]


def task(
    dataset: str, file: Path, limit: int | None = None, checklist: str | None = None, seed: int | None = None
) -> Task:
    """Read and check the file. No model runs until `answers` is called."""
    if dataset in ("squad", "squad_open"):
        paragraphs, every = squad.load(file)
        asked = sampled(every, limit, seed)

        def score(answers: Sequence[Answer]) -> dict[str, float]:
            return squad.score([e.answers for e in asked], [None if a.error else " ".join(a.values) for a in answers])

        if dataset == "squad":
            return Task(len(asked), lambda qa: runs.answer_all(qa, asked), score)
        run = squad_open.Run(paragraphs, asked)
        return Task(len(asked), run.answers, lambda answers: score(answers) | squad_open.recall(run.ranks))
    if dataset == "multispanqa":
        labelled = sampled(multispanqa.load(file), limit, seed)
        return Task(
            len(labelled),
            lambda qa: runs.answer_all(qa, labelled),
            lambda answers: multispanqa.score([e.answers for e in labelled], [a.values for a in answers]),
        )
    if dataset == "trialgpt":
        criteria = sampled(trialgpt.load(file), limit, seed)
        return Task(
            len(criteria),
            lambda qa: qa.answer_each(row.request for row in criteria),
            lambda answers: trialgpt.score(criteria, answers),
        )
    if dataset == "contractnli":
        questions, found = contractnli.load(file)
    else:
        questions = Checklist.load(checklist or "")
        found = records.load(file, questions)
    found = list(sampled(found, limit, seed))
    return Task(
        sum(len(record.labels) for record in found),
        lambda qa: records.answer_all(qa, questions, found),
        lambda answers: records.score(questions, found, answers, strict=dataset == "checklist"),
    )
