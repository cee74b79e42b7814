"""The order of the lessons: the user's examples, mixed with those that keep the reader general."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

from quoth.documents.examples import Example, load_examples
from quoth.documents.sentences import sentences
from quoth.learning.labels import key_of
from quoth.learning.lessons import Lesson, Teacher
from quoth.retrievers.terms import words

# Model-written and model-labelled: single answers, lists, and near misses that the text does not answer.
GENERAL = Path(__file__).with_name("general.jsonl")
_GENERAL_SHARE, _FEWEST_GENERAL, _BLANKED_SHARE = 0.2, 24, 0.05
_SHORTEST_BLANKED = 150
_BATCH, _BATCH_TOKENS, _SORTED_TOGETHER = 4, 2048, 48


class Batch(NamedTuple):
    lessons: list[Lesson]
    done: float  # the share of the course, with this batch


def general() -> list[Example]:
    return [replace(example, type="spans") for example in load_examples(GENERAL)]


def blanked(examples: Sequence[Example]) -> Iterator[Example]:
    """The same questions, on documents without the sentences that hold an answer."""
    for example in examples:
        labels = [f" {' '.join(words(label))} " for label in example.answers]
        said = [sentence.of(example.document) for sentence in sentences(example.document)]
        text = " ".join(one for one in said if not any(label in f" {' '.join(words(one))} " for label in labels))
        if labels and len(text) > _SHORTEST_BLANKED:
            yield replace(example, document=text, answers=(), evidence=())


def batches(
    own: Sequence[Example], others: Sequence[Example], teacher: Teacher, passes: int, seed: int
) -> Iterator[Batch]:
    """The same for the same arguments. Lessons are made as they fall due, since time may run out first."""
    draw = random.Random(seed)
    spans = [example for example in own if example.type == "spans"]
    rehearsed = cycle(draw.sample(others, len(others)))
    done = 0.0
    for _ in range(passes):
        added = [
            *islice(rehearsed, max(int(len(spans) * _GENERAL_SHARE), _FEWEST_GENERAL) if spans else 0),
            *blanked(draw.sample(spans, int(len(spans) * _BLANKED_SHARE))),
        ]
        examples = [*((example, True) for example in own), *((example, False) for example in added)]
        draw.shuffle(examples)
        for start in range(0, len(examples), _SORTED_TOGETHER):
            chunk = examples[start : start + _SORTED_TOGETHER]
            groups = _by_length(
                [lesson for one, is_own in chunk for lesson in teacher.lessons(one, key_of(one) if is_own else "")]
            )
            draw.shuffle(groups)
            for group in groups:
                done += len(chunk) / len(examples) / passes / len(groups)
                yield Batch(group, done)


def _by_length(lessons: Sequence[Lesson]) -> list[list[Lesson]]:
    groups: list[list[Lesson]] = []
    for lesson in sorted(lessons, key=lambda lesson: len(lesson.source)):
        if not groups or len(groups[-1]) == _BATCH or (len(groups[-1]) + 1) * len(lesson.source) > _BATCH_TOKENS:
            groups.append([])
        groups[-1].append(lesson)
    return groups
