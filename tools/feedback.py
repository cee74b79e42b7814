"""The exercise step of feedback few-shot: T5 answers a labelled example, and its answers are marked."""

import random
import threading
from collections.abc import Sequence
from typing import Any, TypedDict

from langchain_core.runnables import RunnableConfig
from langchain_core.tools import ArgsSchema, BaseTool
from pydantic import BaseModel, Field, PrivateAttr

from quoth.answers import VERDICTS, AnswerType
from quoth.config import load_settings
from quoth.documents.examples import Example
from quoth.errors import InputError
from quoth.prompts import PromptLibrary
from quoth.retrievers.terms import terms, words
from quoth.storage import FEEDBACK, Store, digest
from quoth.tools.judge.judge import Judge
from quoth.tools.reader import Query, Reader
from quoth.trace_privacy import guarded


class LabelledExample(BaseModel):
    question: str = Field(default="", description="Left out for keyphrases.")
    document: str = Field(pattern=r"\S")
    answers: Sequence[str] = Field(description="The right answers; none if the document does not say.")
    type: AnswerType = "spans"
    choices: Sequence[str] = ()


class Feedback(TypedDict):
    correct: list[str]
    incorrect: list[str]
    missed: list[str]


def _default_judge() -> Judge:
    settings = load_settings()
    prompts = PromptLibrary(settings.prompt_dir, settings.prompt_versions)
    return Judge(Reader.of(settings, prompts), prompts)


class FeedbackTool(BaseTool):
    """Each example is answered once for each model. The cache on disk holds offsets, and absent keyphrases."""

    name: str = "t5_feedback"
    description: str = (
        "Has a small model answer a labelled example, and returns which of its answers are correct, "
        "which are incorrect, and which labels it missed."
    )
    args_schema: ArgsSchema | None = LabelledExample
    # It takes verdicts and choices, and its reader all else.
    judge: Judge = Field(default_factory=_default_judge)
    _attempts: dict[str, list[str]] = PrivateAttr(default_factory=dict)
    _locks: dict[str, threading.Lock] = PrivateAttr(default_factory=dict)

    def invoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        return super().invoke(input, guarded(config, self.judge.settings.trace_content), **kwargs)

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        return await super().ainvoke(input, guarded(config, self.judge.settings.trace_content), **kwargs)

    def _run(
        self,
        question: str = "",
        document: str = "",
        answers: Sequence[str] = (),
        type: AnswerType = "spans",
        choices: Sequence[str] = (),
    ) -> Feedback:
        question = "" if type == "keyphrases" else question
        if not question.strip() and type != "keyphrases":
            raise InputError("`question` is missing.")
        # A choice example that lists no options leaves T5 nothing to score.
        kind = "spans" if type == "choice" and not choices else type
        query = Query(question, [document], kind, tuple(choices))
        model = self.judge if query.options else self.judge.reader
        key = digest(model.identity, question, document, kind, list(choices))
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._attempts:
                self._attempts[key] = self._attempt(key, query, model)
        return mark(self._attempts[key], answers, by_stems=type == "keyphrases")

    def _attempt(self, key: str, query: Query, model: Judge | Reader) -> list[str]:
        store = Store(self.judge.settings.cache_dir, FEEDBACK)
        source = "\n".join([*query.texts, *query.options])
        places: Any = store.get(key)
        if places is None:
            values = model.attempt(query)
            places = [(source.index(value), len(value)) if value in source else value for value in values]
            store.put(key, places)
        return [place if isinstance(place, str) else source[place[0] : sum(place)] for place in places]


def random_attempt(example: Example, seed: int) -> list[str]:
    """What stands in for T5's answers in the paper's ablation: some of the labels, and random spans of the document."""
    draw = random.Random(f"{seed} {example.question} {example.document}")
    if options := example.choices or (VERDICTS if example.type == "verdict" else ()):
        return [draw.choice(options)]
    said = example.document.split()
    starts = [draw.randrange(len(said)) for _ in range(draw.randint(1, max(len(example.answers), 1)))]
    spans = [" ".join(said[start : start + draw.randint(1, 4)]) for start in starts]
    return [*draw.sample(example.answers, draw.randint(0, len(example.answers))), *spans]


def mark(attempt: Sequence[str], labels: Sequence[str], *, by_stems: bool = False) -> Feedback:
    """Compare as a scorer would: without case, punctuation or articles."""
    said, right = ({_key(value, by_stems): value for value in values} for values in (attempt, labels))
    return Feedback(
        correct=[label for key, label in right.items() if key in said],
        incorrect=[value for key, value in said.items() if key not in right],
        missed=[label for key, label in right.items() if key not in said],
    )


def _key(value: str, by_stems: bool) -> tuple[str, ...]:
    return tuple(word for word in (terms if by_stems else words)(value) if word not in ("a", "an", "the")) or (value,)
