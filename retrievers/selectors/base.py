"""What all example selectors share, and the two that ignore the question."""

import random
import threading
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import cycle, islice
from typing import Any, TypeVar, get_args

from langchain_core.example_selectors import BaseExampleSelector

from quoth.config import Order
from quoth.documents.examples import Example, load_examples
from quoth.errors import InputError, one_of
from quoth.retrievers.terms import words

T = TypeVar("T")
# From a question to the positions of all examples, best first.
Ranker = Callable[[str], Sequence[int]]


class ExampleSelector(BaseExampleSelector):
    """Picks `k` examples, given as Examples or as rows. The same question and `seed` always get the same ones."""

    def __init__(
        self,
        examples: Iterable[Example | Mapping[str, Any]],
        k: int = 3,
        *,
        order: Order = "similar_first",
        seed: int = 0,
    ) -> None:
        if k < 0:
            raise InputError(f"k must not be negative, as {k} is.")
        given = list(examples)
        self.examples = load_examples(given) if given else []
        self.k, self.order, self.seed = k, one_of("order", order, get_args(Order)), seed
        self._rankers: list[Ranker] = []
        self._fitting = threading.Lock()

    @abstractmethod
    def fit(self, questions: Sequence[str]) -> Ranker:
        """Called at the first selection, and again after an example is added."""

    def rankers(self, questions: Sequence[str]) -> list[Ranker]:
        """Several take turns."""
        return [self.fit(questions)]

    def add_example(self, example: dict[str, Any]) -> None:
        with self._fitting:
            self.examples.extend(load_examples([example]))
            self._rankers = []

    def select_examples(self, input_variables: dict[str, str]) -> list[dict[str, Any]]:
        if not (question := input_variables.get("question")):
            raise InputError("`question` is missing.")
        chosen = self.select(question, [input_variables.get("document", "")])
        return [example.content() for example in self.arranged(chosen, question)]

    def select(self, question: str, texts: Iterable[str] = ()) -> list[Example]:
        """Best first. The same question is left out, unless it is known to be about another text."""
        asked, own = words(question), [text.strip() for text in texts if text.strip()]

        def gives_away(example: Example) -> bool:
            text = example.document.strip()
            return words(example.question) == asked and (not own or any(o in text or text in o for o in own))

        with self._fitting:
            if not self.examples:
                return []
            rankers = self._rankers = self._rankers or self.rankers([e.question for e in self.examples])
        chosen: list[int] = []
        for ranking in islice(cycle([iter(ranker(question)) for ranker in rankers]), self.k):
            chosen += islice((n for n in ranking if n not in chosen and not gives_away(self.examples[n])), 1)
        return [self.examples[position] for position in chosen]

    def arranged(self, best_first: Sequence[T], question: str) -> list[T]:
        """In the order in which a prompt shows them."""
        if self.order == "shuffled":
            return self.shuffled(best_first, f"order {question}")
        return list(reversed(best_first) if self.order == "similar_last" else best_first)

    def shuffled(self, items: Sequence[T], question: str) -> list[T]:
        return random.Random(f"{self.seed} {question}").sample(items, len(items))


class RandomExampleSelector(ExampleSelector):
    def fit(self, questions: Sequence[str]) -> Ranker:
        return lambda question: self.shuffled(range(len(questions)), question)


class FixedExampleSelector(ExampleSelector):
    """The first ones, for every question, so that a model can keep them in its cache."""

    def fit(self, questions: Sequence[str]) -> Ranker:
        return lambda question: range(len(questions))


def best_first(scores: Sequence[Any]) -> list[int]:
    """Ties keep their order."""
    return sorted(range(len(scores)), key=scores.__getitem__, reverse=True)
