"""What `invoke` was given, checked."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from langchain_core.documents import Document

from quoth.answers import TYPES, VERDICTS, AnswerType
from quoth.config import STRATEGIES, Strategy
from quoth.documents.files import as_document, check_encodable
from quoth.errors import InputError, one_of
from quoth.rows import known_fields

MAX_QUESTION_CHARACTERS = 2000
MAX_CHOICES = 50
_FIELDS = ("question", "documents", "document", "type", "strategy", "id", "choices", "filter")


@dataclass(frozen=True)
class Request:
    question: str
    documents: tuple[Document, ...]
    id: str | int | None = None
    type: AnswerType | None = None
    strategy: Strategy | None = None
    choices: tuple[str, ...] = ()

    @property
    def texts(self) -> list[str]:
        return [document.page_content for document in self.documents]


def check(given: object) -> Request:
    """Load the documents and refuse whatever cannot be asked, before any model runs."""
    if isinstance(given, str):
        given = {"question": given}
    if not isinstance(given, Mapping):
        raise InputError(f"expected a dictionary with a question and documents, not {type(given).__name__}.")
    fields = known_fields(given, _FIELDS)
    question = _question(fields.get("question"))
    if fields.get("filter"):
        raise InputError("`filter` is not supported; give only the documents that may be read.")
    if isinstance(id := fields.get("id"), bool) or not isinstance(id, str | int | None):
        raise InputError("`id` must be text or a whole number.")
    check_encodable(str(id), "`id`")
    kind = one_of("type", fields["type"], TYPES) if "type" in fields else None
    strategy = one_of("strategy", fields["strategy"], STRATEGIES) if "strategy" in fields else None
    return Request(question, _documents(fields), id, kind, strategy, _choices(fields.get("choices", ()), kind))


def _question(question: object) -> str:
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
    given = fields.get("documents", fields.get("document", []))
    if isinstance(given, str | os.PathLike | Document) or not isinstance(given, list | tuple):
        given = [given]
    if not given:
        raise InputError("there is no document to read; give `document` or `documents`.")
    return tuple(as_document(item, number) for number, item in enumerate(given, 1))


def _choices(given: object, kind: AnswerType | None) -> tuple[str, ...]:
    if not isinstance(given, list | tuple) or not all(isinstance(c, str) and c.strip() for c in given):
        raise InputError("`choices` must be a list of texts, none of them empty.")
    if not given and kind != "choice":
        return ()
    if kind in ("spans", "free"):
        raise InputError(f"`choices` cannot be used with the type {kind}.")
    if not 2 <= len(given) <= MAX_CHOICES:
        raise InputError(f"`choices` must hold from 2 to {MAX_CHOICES} options, not {len(given)}.")
    if len({" ".join(choice.casefold().split()) for choice in given}) < len(given):
        raise InputError("`choices` holds the same option twice.")
    if sum(map(len, given)) > MAX_QUESTION_CHARACTERS:
        raise InputError(f"`choices` is longer than the limit of {MAX_QUESTION_CHARACTERS:,} characters.")
    check_encodable("".join(given), "`choices`")
    return tuple(one_of("verdict", c, VERDICTS) for c in given) if kind == "verdict" else tuple(given)
