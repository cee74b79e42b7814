"""Answer the held-out examples, before training and after."""

import time
from collections.abc import Iterator, Sequence

from pydantic import BaseModel

from quoth.documents.examples import Example
from quoth.learning import labels
from quoth.learning.course import general
from quoth.learning.fitting import Trial
from quoth.learning.labels import key_of
from quoth.learning.lessons import query_of
from quoth.progress import counted
from quoth.tools.reader.reader import Reader
from quoth.tools.reader.tuned.model import TunedModel

_DOCUMENTS_AT_ONCE, _EXAMPLES_AT_ONCE = 8, 16
_GENERAL_DOCUMENTS = 11
# The fits should follow the user's examples.
_GENERAL_WEIGHT = 0.7


class Start(BaseModel):
    """The untuned reader's answers by the examples' keys, which also settles what is held out."""

    answers: dict[str, list[str]]
    seconds: float


def answers(reader: Reader, examples: Sequence[Example]) -> dict[str, list[str]]:
    found = reader.read([(query, reader.passages(query)) for query in map(query_of, examples)])
    return {key_of(one): list(finding.values) for one, (finding, _) in zip(examples, found, strict=True)}


def assess_start(reader: Reader, examples: Sequence[Example], seed: int, seconds: float) -> Start:
    """Fewer documents are held out if answering them would take more than `seconds`."""
    groups = list(labels.held_out(examples, seed))
    _ = reader.model  # loading it is no part of the rate
    found: dict[str, list[str]] = {}
    began = time.monotonic()

    def answer(own: Sequence[Example]) -> None:
        found.update(answers(reader, own))

    def answered() -> Iterator[object]:
        for start in range(0, len(groups), _DOCUMENTS_AT_ONCE):
            chunk = groups[start : start + _DOCUMENTS_AT_ONCE]
            known = {one.type for group in groups[:start] for one in group if key_of(one) in found}
            is_late = time.monotonic() - began > seconds
            answer([one for group in chunk if not (is_late and {e.type for e in group} <= known) for one in group])
            yield from chunk

    for _ in counted(answered(), len(groups), "Answering held-out documents with the untuned reader"):
        pass
    if any(example.type == "spans" for example in examples):
        count = min(max(len(found) // 3, 3), _GENERAL_DOCUMENTS)
        answer([example for group in labels.by_document(general())[::3][:count] for example in group])
    return Start(answers=found, seconds=time.monotonic() - began)


def trials(model: TunedModel, reader: Reader, own: Sequence[Example], others: Sequence[Example]) -> list[Trial]:
    """Of `own`, and then of the general `others`."""
    weighted = [*((example, 1.0) for example in own), *((example, _GENERAL_WEIGHT) for example in others)]

    def tried() -> Iterator[Trial]:
        for start in range(0, len(weighted), _EXAMPLES_AT_ONCE):
            chunk = weighted[start : start + _EXAMPLES_AT_ONCE]
            seen = model.look([(query, reader.passages(query)) for query in (query_of(one) for one, _ in chunk)])
            for (example, weight), predictions in zip(chunk, seen, strict=True):
                yield Trial(example, predictions, model.t5.respell, weight)

    return list(counted(tried(), len(weighted), "Answering held-out and general questions with the tuned model"))
