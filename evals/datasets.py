"""The data sets that `quoth eval` knows: how each is read, asked and marked."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from quoth.answers import Answer
from quoth.checklists import load_checklist
from quoth.documents.examples import Example, load_examples
from quoth.errors import InputError, at, one_of
from quoth.evals import (
    bags,
    contractnli,
    custom,
    drop,
    inspec,
    keyphrases,
    kleister,
    multispanqa,
    records,
    squad,
    trialgpt,
)
from quoth.evals.names import DATASETS
from quoth.evals.samples import Sample, Task, named, sample_of, sampled, values_of
from quoth.evals.squad_open import Corpus
from quoth.evals.tallies import Tally

_EXACT_AND_F1 = ("f1", "exact_match")
_KEYPHRASES = tuple(f"macro_avg_f1@{cut}_{kind}" for kind in ("present", "absent") for cut in "5M")
_VERDICTS = ("accuracy", "weighted_f1", "macro_f1")


def name_of(given: object) -> str:
    return one_of("data set", given, [name.replace("-", "_") for name in DATASETS]).replace("_", "-")


def task(
    dataset: str, file: Path, limit: int | None = None, checklist: str | None = None, seed: int | None = None
) -> Task:
    """Read and check the file. No model runs."""

    def samples(examples: Sequence[Example], sample: Callable[[str, Example], Sample]) -> list[Sample]:
        with at(str(file)):
            return [sample(*pair) for pair in sampled(named(examples, lambda example: example.id), limit, seed)]

    def marked(tally: Callable[[Example, Answer], Tally]) -> Callable[[str, Example], Sample]:
        return lambda id, example: sample_of(id, example, partial(tally, example))

    match dataset:
        case "multispanqa":
            listed = marked(lambda example, answer: multispanqa.tally(example.answers, values_of(answer)))
            return Task(samples(multispanqa.load(file), listed), custom.HEADLINES["spans"])
        case "quoref":
            paired = marked(lambda example, answer: bags.tally([example.answers], values_of(answer)))
            return Task(samples(examples(dataset, file), paired), _EXACT_AND_F1)
        case "inspec":
            ranked = marked(lambda example, answer: keyphrases.tally(example.document, example.answers, answer.values))
            return Task(samples(inspec.load(file), ranked), _KEYPHRASES)
        case "squad":
            return Task(samples(squad.load(file).questions, _squad_sample), _EXACT_AND_F1)
        case "squad-open":
            paragraphs, questions = squad.load(file)
            corpus = Corpus(paragraphs)
            opened = [corpus.opened(sample) for sample in samples(questions, _squad_sample)]
            return Task(opened, (*_EXACT_AND_F1, "recall@1", "recall@5"), begin=corpus.fill)
        case "drop":
            asked = sampled(named(drop.load(file), lambda question: question.example.id), limit, seed)
            with at(str(file)):
                return Task([_drop_sample(*pair) for pair in asked], _EXACT_AND_F1)
        case "custom":
            found = samples(load_examples(file), custom.sample)
            names = [name for kind in dict.fromkeys(sample.kind for sample in found) for name in custom.HEADLINES[kind]]
            is_mixed = len({custom.HEADLINES[sample.kind] for sample in found}) > 1
            return Task(found, list(dict.fromkeys(["right", *names] if is_mixed else names)))
        case "trialgpt":
            criteria = sampled(named(trialgpt.load(file), lambda row: row.request.id), limit, seed)
            return Task([trialgpt.sample(*pair) for pair in criteria], _VERDICTS)
        case "kleister-nda":
            return kleister.task(file, limit, seed)
        case "contractnli":
            questions_list, labelled = contractnli.load(file)
        case _:
            questions_list = load_checklist(checklist or "")
            labelled = records.load(file, questions_list)
    chosen = dict(sampled(named(labelled, lambda one: one.record.name), limit, seed))
    return Task(
        records.samples(questions_list, chosen, strict=dataset == "checklist"),
        _VERDICTS,
        questions_list,
        {name: one.record for name, one in chosen.items()},
    )


def examples(dataset: str, file: Path) -> list[Example]:
    """A file of the data set, as demonstrations."""
    match dataset:
        case "multispanqa":
            return multispanqa.load(file)
        case "quoref":
            # Its titles name an article, and would be a hint that the published figures did not have.
            return [replace(example, title=None) for example in squad.load(file, "QUOREF").questions]
        case "squad" | "squad-open":
            return [replace(example, answers=example.answers[:1]) for example in squad.load(file).questions]
        case "drop":
            return [question.example for question in drop.load(file)]
        case "inspec":
            return inspec.load(file)
        case "custom":
            return load_examples(file)
    raise InputError(f"--train is not for {dataset}; give labelled examples with --examples.")


def _joined(answer: Answer, separator: str) -> str | None:
    return None if answer.status == "failed" else separator.join(answer.values)


def _squad_sample(id: str, example: Example) -> Sample:
    sample = sample_of(id, example, lambda answer: squad.tally(example.answers, _joined(answer, " ")))
    return replace(sample, labels=list(dict.fromkeys(example.answers)), size=min(sample.size, 1))


def _drop_sample(id: str, question: drop.Question) -> Sample:
    def tally(answer: Answer) -> Tally:
        flat = _joined(answer, " and ")
        return bags.tally(question.alternatives, [flat] if question.is_flat and flat else values_of(answer))

    labels = question.alternatives[0]
    return replace(sample_of(id, question.example, tally, question.kind), labels=labels, size=len(labels))
