"""The exercise step of feedback few-shot: T5 answers a labelled example, and its answers are marked."""

import threading
from collections.abc import Sequence
from typing import Any, TypedDict

from langchain_core.tools import ArgsSchema, BaseTool
from pydantic import BaseModel, Field, PrivateAttr

from quoth.answers import AnswerType
from quoth.config import load_settings
from quoth.prompts import PromptLibrary
from quoth.retrievers.terms import words
from quoth.storage import FEEDBACK, Store, digest
from quoth.tools.reader import Query, Reader


class LabelledExample(BaseModel):
    question: str = Field(min_length=1)
    document: str = Field(pattern=r"\S")
    answers: Sequence[str] = Field(description="The right answers; none if the document does not say.")
    type: AnswerType = "spans"
    choices: Sequence[str] = ()


class Feedback(TypedDict):
    correct: list[str]
    incorrect: list[str]
    missed: list[str]


def _default_reader() -> Reader:
    settings = load_settings()
    return Reader(settings, PromptLibrary(settings.prompt_dir, settings.prompt_versions)["reader"])


class FeedbackTool(BaseTool):
    """Each example is answered once for each model. The cache on disk holds offsets, never the example's text."""

    name: str = "t5_feedback"
    description: str = (
        "Has a small model answer a labelled example, and returns which of its answers are correct, "
        "which are incorrect, and which labels it missed."
    )
    args_schema: ArgsSchema | None = LabelledExample
    reader: Reader = Field(default_factory=_default_reader)
    _attempts: dict[str, list[str]] = PrivateAttr(default_factory=dict)
    _locks: dict[str, threading.Lock] = PrivateAttr(default_factory=dict)

    def _run(
        self,
        question: str,
        document: str,
        answers: Sequence[str],
        type: AnswerType = "spans",
        choices: Sequence[str] = (),
    ) -> Feedback:
        # A choice example that lists no options leaves T5 nothing to score.
        kind = "spans" if type == "choice" and not choices else type
        key = digest(self.reader.identity, question, document, kind, list(choices))
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._attempts:
                self._attempts[key] = self._attempt(key, Query(question, [document], kind, tuple(choices)))
        return mark(self._attempts[key], answers)

    def _attempt(self, key: str, query: Query) -> list[str]:
        store = Store(self.reader.settings.cache_dir, FEEDBACK)
        source = "\n".join([*query.texts, *query.options])
        places: Any = store.get(key)
        if places is None:
            [(finding, _)] = self.reader.read([(query, self.reader.passages(query))])
            places = [(source.index(value), len(value)) for value in finding.values]
            store.put(key, places)
        return [source[start : start + length] for start, length in places]


def mark(attempt: Sequence[str], labels: Sequence[str]) -> Feedback:
    """Compare as a scorer would: without case, punctuation or articles."""
    said, right = {_key(value): value for value in attempt}, {_key(label): label for label in labels}
    return Feedback(
        correct=[label for key, label in right.items() if key in said],
        incorrect=[value for key, value in said.items() if key not in right],
        missed=[label for key, label in right.items() if key not in said],
    )


def _key(value: str) -> tuple[str, ...]:
    return tuple(word for word in words(value) if word not in ("a", "an", "the")) or (value,)
