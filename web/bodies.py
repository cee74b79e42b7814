"""What the routes take. Nothing in it can name a file, a model or an address."""

import json
from typing import Any, Self

from langchain_core.documents import Document
from pydantic import AliasChoices, BaseModel, ConfigDict, Field, JsonValue, model_validator

from quoth.answers import QuestionType
from quoth.config import MAX_RESULTS, Strategy

Scalar = str | bool | int | float | None
Conditions = dict[str, JsonValue] | None


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="after")
    def _is_text(self) -> Self:
        """JSON can spell half of a surrogate pair, which no reply could hold."""
        try:
            json.dumps(dict(self), ensure_ascii=False, default=lambda part: None).encode()
        except UnicodeEncodeError:
            raise ValueError("it holds a broken character") from None
        return self


class Text(Body):
    """A document with a name, and with metadata that its evidence will carry."""

    text: str
    source: str | None = None
    metadata: dict[str, Scalar | list[Scalar]] = Field(default_factory=dict)


class WithTexts(Body):
    documents: list[str | Text] | str | None = Field(default=None, description="Texts, never paths.")
    document: str | Text | None = None

    def texts(self) -> dict[str, Any]:
        """Under the names by which they were given."""
        listed = [self.documents] if isinstance(self.documents, str) else self.documents
        given = {"documents": listed, "document": None if self.document is None else [self.document]}
        return {name: list(map(_document, texts)) for name, texts in given.items() if texts is not None}


class Ask(WithTexts):
    """With no documents, the index answers."""

    model_config = ConfigDict(
        json_schema_extra={"examples": [{"question": "Who signed?", "documents": ["The lease was signed by Ann Lee."]}]}
    )

    question: str | None = None
    type: QuestionType | None = None
    strategy: Strategy | None = None
    id: str | int | None = None
    choices: list[str] | None = None
    filter: Conditions = None
    definitions: dict[str, str] | None = None
    unit: str | None = None
    history: list[str | dict[str, str]] | None = Field(default=None, description="The earlier messages.")


class Check(WithTexts):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"checklist": "spine-imaging", "documents": ["She has a new foot drop."]}]}
    )

    checklist: str | dict[str, JsonValue] = Field(description="A name from /v1/checklists, or a checklist itself.")


class Extract(WithTexts):
    model_config = ConfigDict(json_schema_extra={"examples": [{"schema": "nda", "documents": ["Ohio law governs."]}]})

    checklist: str | dict[str, JsonValue] = Field(
        validation_alias=AliasChoices("schema", "checklist"), description="A checklist's name, or a checklist itself."
    )


class Search(Body):
    query: str = Field(examples=["parental leave"])
    k: int = Field(default=5, ge=1, le=MAX_RESULTS)
    filter: Conditions = None


def _document(given: str | Text) -> str | Document:
    if isinstance(given, str):
        return given
    return Document(given.text, metadata=given.metadata | ({"source": given.source} if given.source else {}))
