"""What `invoke` was given, checked."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from langchain_core.documents import Document
from langchain_core.messages import BaseMessage, convert_to_messages
from typing_extensions import TypedDict

from quoth.answers import QUESTION_TYPES, VERDICTS, QuestionType
from quoth.checklists.brief import Brief
from quoth.config import STRATEGIES, Strategy
from quoth.documents.examples import Example
from quoth.documents.files import check_encodable
from quoth.documents.records import expanded, listed
from quoth.documents.spans import Span
from quoth.documents.units import is_unit
from quoth.errors import InputError, cause_of, one_of
from quoth.retrievers.filters import Filter
from quoth.rows import as_id, known_fields, refuse_unknown

MAX_QUESTION_CHARACTERS = 2000
MAX_CHOICES = 50


class QuestionInput(TypedDict, total=False):
    """What `invoke` takes, as a schema. docs/answers.md describes each key."""

    question: str
    documents: list[str | Path | Document]
    document: str | Path | Document
    type: QuestionType
    strategy: Strategy
    id: str | int
    choices: list[str]
    filter: dict[str, Any]
    definitions: dict[str, str]
    unit: str
    history: list[Any]


FIELDS = tuple(QuestionInput.__annotations__)


class Excerpt(NamedTuple):
    """Where one of a request's documents stands in the `document`th of its sources."""

    document: int
    start: int
    source: str
    # Its note's date, which stands outside it, could lie on either side of the as-of date.
    is_undated: bool = False
    # The source's lines that were put before it, each with a line break: its heading, and its table's header.
    context: tuple[Span, ...] = ()
    # The source's pages and words, if the document is only a part of it.
    page_map: Mapping[str, Any] | None = None

    def placed(self, span: Span) -> tuple[Span, int]:
        """The longest part of `span` that is of one piece in the source, and where it starts there."""
        parts, offset = [], 0
        for line in (*self.context, Span(self.start, self.start + span.end)):
            own = Span(max(span.start, offset), min(span.end, offset + line.end - line.start))
            parts.append((own, line.start + own.start - offset))
            offset += line.end - line.start + 1
        return max(parts, key=lambda part: part[0].end - part[0].start)


@dataclass(frozen=True)
class Provenance:
    """How a request's documents were taken from an index, or by a filter from those that were given."""

    excerpts: tuple[Excerpt, ...]
    # Read only for a report, since they may be long.
    sources: Callable[[], tuple[Document, ...]]
    # The characters that were searched and left.
    unread: int = 0
    relevance: tuple[float | None, ...] = ()
    is_unfinished: bool = False


@dataclass(frozen=True)
class Request:
    question: str
    documents: tuple[Document, ...]
    id: str | int | None = None
    type: QuestionType | None = None
    strategy: Strategy | None = None
    choices: tuple[str, ...] = ()
    brief: Brief = field(default_factory=Brief)
    checklist: str | None = None
    # Asked along with others before it is known whether its `when` holds.
    is_early: bool = False
    # `filter` is the question's own. `access` is what it may use of all that is stored, and `Quoth.prepare` sets it.
    filter: Filter | None = None
    access: Filter | None = None
    titles: tuple[str, ...] = ()
    provenance: Provenance | None = None
    # Shown to a chat model in place of the labelled examples, best first.
    examples: tuple[Example, ...] = ()
    # To which a number is converted.
    unit: str | None = None
    # The earlier messages, if it is asked in a conversation, and the documents that those were about.
    history: tuple[BaseMessage, ...] | None = None
    about: frozenset[str] | None = None
    # It is put to each document in turn, and now to the one in `about`.
    is_each: bool = False

    @property
    def is_plain(self) -> bool:
        """A message in a person's own words, which may be small talk or ask for a whole clause."""
        return not (self.type or self.choices or self.checklist)

    @property
    def texts(self) -> list[str]:
        return [document.page_content for document in self.documents]

    @property
    def sources(self) -> tuple[Document, ...]:
        """The documents that the evidence's offsets refer to."""
        return self.provenance.sources() if self.provenance else self.documents

    def for_trace(self, with_text: bool) -> dict[str, Any]:
        if not with_text:
            return {"documents": len(self.documents)}
        return {"id": self.id, "question": self.question, "choices": self.choices, "documents": self.texts}


def check(given: object, *, has_index: bool = False) -> Request:
    """Load the documents and refuse whatever cannot be asked, before any model runs."""
    if isinstance(given, Request):
        return given
    if isinstance(given, str):
        given = {"question": given}
    if not isinstance(given, Mapping):
        raise InputError(f"expected a dictionary with a question and documents, not {type(given).__name__}.")
    refuse_unknown(given, FIELDS)
    fields = known_fields(given, FIELDS)
    if isinstance(id := as_id(fields.get("id")), bool) or not isinstance(id, str | int | None):
        raise InputError("`id` must be text or a whole number.")
    check_encodable(str(id), "`id`")
    kind = one_of("type", fields["type"], QUESTION_TYPES) if "type" in fields else None
    is_asked = kind != "keyphrases" or str(fields.get("question", "")).strip()
    question = check_question(fields.get("question")) if is_asked else ""
    strategy = one_of("strategy", fields["strategy"], STRATEGIES) if "strategy" in fields else None
    # An empty list of documents is refused even with an index, which holds more than its caller may have meant.
    from_index = has_index and kind != "keyphrases" and not fields.keys() & {"document", "documents"}
    documents, choices = () if from_index else _documents(fields), _choices(fields.get("choices", ()), kind)
    conditions = Filter.of(fields.get("filter"))
    if (unit := fields.get("unit")) is not None and not (kind == "number" and isinstance(unit, str) and is_unit(unit)):
        raise InputError(f"`unit` must be a known unit, such as mg/L, and goes with the type number; it is {unit!a}.")
    brief = _brief(fields.get("definitions", {}))
    history = check_messages(fields["history"]) if "history" in fields else None
    return Request(
        question, documents, id, kind, strategy, choices, brief, filter=conditions, unit=unit, history=history
    )


def check_messages(given: Any) -> tuple[BaseMessage, ...]:
    """A text by itself is the user's."""
    try:
        messages = tuple(convert_to_messages([given] if isinstance(given, str | BaseMessage) else given))
    except (TypeError, ValueError, NotImplementedError) as error:
        raise InputError(f"expected a list of messages: {cause_of(error)}") from error
    for number, message in enumerate(messages, 1):
        check_encodable(message.text, f"message {number}")
    return messages


def _brief(definitions: object) -> Brief:
    if not isinstance(definitions, Mapping) or not all(
        isinstance(text, str) and text.strip() for pair in definitions.items() for text in pair
    ):
        raise InputError("`definitions` must give a text for each term.")
    check_encodable("".join([*definitions, *definitions.values()]), "`definitions`")
    return Brief(definitions=dict(definitions))


def check_question(question: object) -> str:
    if question is None:
        raise InputError("`question` is missing.")
    if not isinstance(question, str):
        raise InputError(f"the question must be text, not {type(question).__name__}.")
    if not any(character.isalnum() for character in question):
        raise InputError("the question is empty." if not question.strip() else "the question has no words.")
    if len(question) > MAX_QUESTION_CHARACTERS:
        raise InputError(f"the question is longer than the limit of {MAX_QUESTION_CHARACTERS:,} characters.")
    check_encodable(question, "the question")
    return question


def _documents(fields: Mapping[str, Any]) -> tuple[Document, ...]:
    if "document" in fields and "documents" in fields:
        raise InputError("give `document` or `documents`, not both.")
    given = listed(fields.get("documents", fields.get("document", [])))
    return tuple(document for number, item in enumerate(given, 1) for document in expanded(item, number))


def _choices(given: object, kind: QuestionType | None) -> tuple[str, ...]:
    if not isinstance(given, list | tuple) or not all(isinstance(c, str) and c.strip() for c in given):
        raise InputError("`choices` must be a list of texts, none of them empty.")
    if not given and kind != "choice":
        return ()
    if kind not in (None, "verdict", "choice"):
        raise InputError(f"`choices` cannot be used with the type {kind}.")
    if not 2 <= len(given) <= MAX_CHOICES:
        raise InputError(f"`choices` must hold from 2 to {MAX_CHOICES} options, not {len(given)}.")
    if len({" ".join(choice.casefold().split()) for choice in given}) < len(given):
        raise InputError("`choices` holds the same option twice.")
    if sum(map(len, given)) > MAX_QUESTION_CHARACTERS:
        raise InputError(f"`choices` is longer than the limit of {MAX_QUESTION_CHARACTERS:,} characters.")
    check_encodable("".join(given), "`choices`")
    return tuple(one_of("verdict", c, VERDICTS) for c in given) if kind == "verdict" else tuple(given)
