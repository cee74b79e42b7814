"""A question as the reader takes it."""

from collections.abc import Sequence
from dataclasses import dataclass

from quoth.answers import VERDICTS, AnswerType
from quoth.documents.windows import Passage
from quoth.prompts import Prompt
from quoth.tools.reader.view import as_question, plain, view


@dataclass(frozen=True)
class Query:
    question: str
    texts: Sequence[str]
    type: AnswerType = "spans"
    choices: tuple[str, ...] = ()
    # If the texts are an index's passages, best first: the cross-encoder's score for each, where it gave one.
    relevance: tuple[float | None, ...] = ()

    @property
    def options(self) -> tuple[str, ...]:
        return self.choices or (VERDICTS if self.type == "verdict" else ())

    @property
    def topic(self) -> str:
        """What to search for."""
        return " ".join([self.question, *self.choices]) if self.type == "choice" else self.question

    def prompt(self, prompt: Prompt, part: str, passage: Passage) -> str:
        document = view(self.texts[passage.document], passage.span)
        choices = "\n".join(f"- {plain(choice)}" for choice in self.choices)
        return prompt.fill(part, document=document, question=as_question(self.question, document), choices=choices)
