"""Each data set as one shape: how many answers it takes, how to get them, and how to score them."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from quoth.answers import Answer
from quoth.chains.quoth import Quoth
from quoth.checklists import Checklist
from quoth.evals import contractnli, multispanqa, records, runs, trialgpt


class Task(NamedTuple):
    size: int
    answers: Callable[[Quoth], Iterator[Answer]]
    score: Callable[[Sequence[Answer]], dict[str, float]]


def task(dataset: str, file: Path, limit: int | None = None, checklist: str | None = None) -> Task:
    """Read and check the file. No model runs until `answers` is called."""
    if dataset == "multispanqa":
        labelled = multispanqa.load(file)[:limit]
        return Task(
            len(labelled),
            lambda qa: runs.answer_all(qa, labelled),
            lambda answers: multispanqa.score([e.answers for e in labelled], [a.values for a in answers]),
        )
    if dataset == "trialgpt":
        criteria = trialgpt.load(file)[:limit]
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
    found = found[:limit]
    return Task(
        sum(len(record.labels) for record in found),
        lambda qa: records.answer_all(qa, questions, found),
        lambda answers: records.score(questions, found, answers, strict=dataset == "checklist"),
    )
