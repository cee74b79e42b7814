"""Choose labelled examples by BM25 between questions."""

from collections.abc import Iterable
from dataclasses import asdict
from itertools import islice
from typing import Any

from langchain_core.example_selectors import BaseExampleSelector

from quoth.documents.examples import Example, load_examples
from quoth.retrievers.bm25 import BM25
from quoth.retrievers.terms import words


class BM25ExampleSelector(BaseExampleSelector):
    """The `k` examples whose questions are most like the one asked, filled up in file order if few match."""

    def __init__(self, examples: Iterable[Example], k: int = 3) -> None:
        self.examples = list(examples)
        self.k = k
        self._index = BM25([example.question for example in self.examples])

    def add_example(self, example: dict[str, Any]) -> None:
        self.examples.extend(load_examples([example]))
        self._index = BM25([example.question for example in self.examples])

    def select_examples(self, input_variables: dict[str, str]) -> list[dict[str, Any]]:
        chosen = self.select(input_variables["question"], [input_variables.get("document", "")])
        return [asdict(example) for example in chosen]

    def select(self, question: str, texts: Iterable[str] = ()) -> list[Example]:
        """Best first. The same question on one of `texts` is left out, because it would give the answer away."""
        asked, own = words(question), {text.strip() for text in texts}
        # Opening words count here: "when" is what makes two questions alike.
        ranked = (self.examples[index] for index in self._index.rank(question, content_only=False))
        others = (e for e in ranked if not (e.document.strip() in own and words(e.question) == asked))
        return list(islice(others, self.k))
