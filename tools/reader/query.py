"""A question as the reader takes it, and the windows in which it reads."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from quoth.answers import VERDICTS, AnswerType, ValueType
from quoth.documents.spans import Span
from quoth.documents.windows import Passage, entire, windows
from quoth.tools.focus import Focus, foci
from quoth.tools.reader.view import view

# In tokens. T5 was trained on 512, but a somewhat longer text is read whole, so that its lists are not parted.
_WHOLE, _WINDOW, _OVERLAP = 768, 448, 64


@dataclass(frozen=True)
class Query:
    question: str
    texts: Sequence[str]
    type: AnswerType = "spans"
    choices: tuple[str, ...] = ()
    # If the texts are an index's passages, best first: the cross-encoder's score for each, where it gave one.
    relevance: tuple[float | None, ...] = ()
    # Of spans, if only one value of this type is wanted.
    value_type: ValueType | None = None
    # The type `spans` was only inferred, so the answer may also be a figure that is worked out.
    is_inferred: bool = False
    # The texts are of the document that the question names, so they are less likely to only look like an answer.
    is_addressed: bool = False
    # If one value is wanted from a long text: how many of its sentences match the question better than this one's.
    rank: Callable[[Passage], int] | None = None
    # Its sentences are few enough for the best to tell of the rest. With `is_thorough`, all are read whatever is found.
    is_screened: bool = False
    is_thorough: bool = False

    @property
    def options(self) -> tuple[str, ...]:
        return self.choices or (VERDICTS if self.type == "verdict" else ())

    @property
    def topic(self) -> str:
        """What to search for."""
        return " ".join([self.question, *self.choices]) if self.type == "choice" else self.question

    def focus(self, document: int) -> Focus:
        return foci(tuple(self.texts), self.question)[document] if self.type != "keyphrases" else Focus()

    def view(self, passage: Passage) -> str:
        """As the reader is shown it. Empty if the structure rules all of it out."""
        return view(self.texts[passage.document], passage.span, self.focus(passage.document))


def windows_of(
    texts: Sequence[str], size: Callable[[str], int], parts: Sequence[Passage] | None = None
) -> list[Passage]:
    found: list[Passage] = []
    for part in entire(texts) if parts is None else parts:
        text = part.of(texts)
        if len(text) < 10 * _WHOLE and size(text) <= _WHOLE:
            cuts = [Span(0, len(text)).stripped(text)]
        else:
            cuts = windows(text, size, _WINDOW, _OVERLAP)
        found += [Passage(part.document, span.shifted(part.span.start)) for span in cuts]
    return found
