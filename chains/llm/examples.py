"""The labelled examples that a chat model may be shown, by filter and by answer type."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache

from quoth.answers import VERDICTS, AnswerType
from quoth.checklists.conditions import spelt
from quoth.config import Settings
from quoth.documents.examples import Example, is_silence
from quoth.retrievers.examples import selector_maker
from quoth.retrievers.filters import Filter, plain
from quoth.retrievers.selectors.base import ExampleSelector
from quoth.tools import locate
from quoth.tools.keyphrases.presence import opening
from quoth.tools.questions import infer_type

_FILTERS_KEPT = 32


class Examples:
    def __init__(self, examples: Iterable[Example], settings: Settings) -> None:
        self._examples, self._make = list(map(typed, examples)), selector_maker(settings)
        self.selectors = lru_cache(_FILTERS_KEPT)(self._selectors)

    def _selectors(self, access: Filter | None) -> Mapping[AnswerType, ExampleSelector]:
        """A question is shown examples of its own type only, because the reply's form depends on it."""
        groups: dict[AnswerType, list[Example]] = {}
        for example in self._examples:
            if not access or example.shared or access.matches(plain(example.metadata)):
                # Selectors compare questions. Keyphrases have none, so there the documents are compared.
                compared = opening([example.document]) if example.type == "keyphrases" else example.question
                groups.setdefault(example.type or "spans", []).append(replace(example, question=compared))
        return {kind: self._make(group) for kind, group in groups.items()}


def typed(example: Example) -> Example:
    """Where no type is given, the labels tell more than the wording of the question."""
    if example.type:
        return example
    kind = "choice" if example.choices else infer_type(example.question)
    # "True" and "N/A" may be spans, unless the question asks for a verdict.
    labels = tuple(spelt(a) if kind == "verdict" else a.lower().replace(" ", "_") for a in example.answers)
    if kind != "choice" and len(labels) == 1 and labels[0] in VERDICTS:
        return replace(example, type="verdict", answers=labels)
    if kind == "verdict" and len(labels) == 1 and is_silence(labels[0]):
        return replace(example, type="verdict", answers=())
    if kind != "choice" and (len(labels) > 1 or (kind == "verdict" and labels)):
        kind = "spans" if len(labels) > 1 or locate(example.answers[0], example.document) else "free"
    return replace(example, type=kind)
