"""Labelled verdicts with their records indexed, in folds by document."""

import random
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from quoth.checklists.brief import Brief
from quoth.checklists.conditions import spelt
from quoth.documents.examples import Example
from quoth.documents.windows import Passage
from quoth.learning.labels import by_document, by_question, locator_of
from quoth.learning.verdicts.labels import label_of, query_for
from quoth.models.learned import Asked, Group, question_key
from quoth.progress import counted
from quoth.retrievers.selection import Selector
from quoth.tools.judge.learned.sentences import Array, Sentences
from quoth.tools.reader.query import Query

FOLDS = 5
# On so many documents a question recurs. Such questions get a model if they have this share of the labels, or many.
_RECURS, _RECURRING_SHARE, _MANY = 5, 0.3, 200
# Examples of recurring questions, or different varied ones.
_FEWEST = 10
_MOST_SENTENCES = 300_000


@dataclass(frozen=True, eq=False)
class Sample:
    """`column` is the number of a recurring question, and `quoted` has the sentences of the example's evidence."""

    example: Example
    brief: Brief
    record: Sentences
    document: int
    quoted: Array
    column: int | None = None
    asked: Asked | None = None

    @property
    def query(self) -> Query:
        own, asked = query_for(self.example), self.asked
        return replace(own, question=asked.text, type=asked.type, choices=asked.choices) if asked else own

    @property
    def label(self) -> str:
        return label_of(self.example)

    @property
    def fold(self) -> int:
        return self.document % FOLDS


def indexed(
    examples: Sequence[Example], briefs: Mapping[str, Brief], selector: Selector, seed: int, seconds: float
) -> list[Sample]:
    """By document, in a seeded order, as far as the time and the limit on sentences reach."""
    groups, until = by_document(examples), time.monotonic() + seconds
    random.Random(seed).shuffle(groups)

    def samples() -> Iterator[list[Sample]]:
        sentences = 0
        for number, group in enumerate(groups):
            if number >= 4 * FOLDS and (time.monotonic() > until or sentences > _MOST_SENTENCES):
                return
            # Copies of one document may differ in their spacing.
            records = {text: Sentences.of(selector.index([text])) for text in {one.document for one in group}}
            sentences += sum(map(len, records.values()))
            yield [_sample(one, briefs, records[one.document], number) for one in group]

    return [sample for own in counted(samples(), len(groups), "Indexing documents") for sample in own]


def grouped(samples: Sequence[Sample]) -> tuple[list[Asked], dict[Group, list[Sample]]]:
    """The recurring questions, and the samples by group. A question whose options change does not recur."""
    recurring = [
        own
        for own in by_question(samples, lambda sample: sample.example).values()
        if len(own) >= _RECURS and len({frozenset(map(spelt, sample.query.options)) for sample in own}) == 1
    ]
    if sum(map(len, recurring)) < min(_RECURRING_SHARE * len(samples), _MANY):
        recurring = []
    questions = [Asked(text=q.question, type=q.type, choices=q.choices) for q in (own[0].query for own in recurring)]
    known = {one: replace(one, column=n, asked=questions[n]) for n, own in enumerate(recurring) for one in own}
    groups: dict[Group, list[Sample]] = {}
    for sample in samples:
        groups.setdefault("recurring" if sample in known else "varied", []).append(known.get(sample, sample))
    return questions, groups


def why_not_learned(group: Group, samples: Sequence[Sample]) -> str | None:
    if len(samples if group == "recurring" else by_question(samples, lambda sample: sample.example)) < _FEWEST:
        return f"it takes {_FEWEST} {'examples' if group == 'recurring' else 'different questions'}"
    if len({sample.fold for sample in samples}) < 2:
        return "they are on too few documents to hold one out"
    return "they all have the same label" if len({sample.label for sample in samples}) < 2 else None


def _sample(example: Example, briefs: Mapping[str, Brief], record: Sentences, document: int) -> Sample:
    spans = [span for quote in example.evidence for span in locator_of(example.document).find_all(quote)]
    quoted = np.unique([unit for span in spans for unit in record.index.overlapping(Passage(0, span))]).astype(int)
    return Sample(example, briefs.get(question_key(example.question), Brief()), record, document, quoted)
