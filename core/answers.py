"""What Quoth returns."""

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BaseModel, Field, JsonValue, WithJsonSchema, field_serializer, model_validator
from pydantic_core import to_jsonable_python

AnswerType = Literal["spans", "verdict", "choice", "free", "keyphrases"]
# One value each. They are found as spans are, and then read in code.
ValueType = Literal["text", "number", "date", "duration"]
QuestionType = Literal[AnswerType, ValueType]
Status = Literal["answered", "not_found", "failed"]
Reason = Literal["absent", "unsure", "unverified", "no_such_document", "off_topic"]
Intent = Literal["question", "greeting", "thanks", "farewell", "handoff", "off_topic"]
Origin = Literal["quoted", "retrieved"]
Flag = Literal["conflict", "silence", "partly_read", "undated", "unsupported", "doubtful"]

TYPES: tuple[AnswerType, ...] = get_args(AnswerType)
VALUE_TYPES: tuple[ValueType, ...] = get_args(ValueType)
QUESTION_TYPES: tuple[QuestionType, ...] = get_args(QuestionType)
VERDICTS = ("yes", "no", "not_applicable")
# The label of a verdict or a choice that the document does not settle.
NOT_STATED = "not_stated"
# The `strategy` of an answer that a person gave or accepted, and the `error` of a question that still waits.
PERSON, NOT_ASKED = "person", "not asked yet"
# Many readers of a JSON schema cannot follow one that refers to itself.
_FLAT = WithJsonSchema({"type": "array", "items": {"type": "object"}})


def found_as(type: QuestionType) -> AnswerType:
    return next((one for one in TYPES if one == type), "spans")


class Box(BaseModel):
    """Where words stand on `page`, which counts from 1. The sides are shares of it, from its top left corner."""

    page: int
    left: float
    top: float
    right: float
    bottom: float


class Evidence(BaseModel):
    """A stretch of a document, such that `document.page_content[start:end] == text`."""

    source: str
    page: int | None = None
    start: int
    end: int
    text: str
    origin: Origin
    metadata: dict[str, Any] = Field(default_factory=dict)
    document: int = Field(default=0, description="Position of the document among those given, from 0.")
    boxes: list[Box] = Field(default_factory=list, description="For PDFs and images, one for each run of words.")

    @field_serializer("metadata", when_used="json")
    def _as_json(self, metadata: dict[str, Any]) -> Any:
        """A Document's metadata may hold any object."""
        return to_jsonable_python(metadata, fallback=str, bytes_mode="base64", inf_nan_mode="null")


class Usage(BaseModel):
    """What one answer cost. A reply taken from the cache counts only in `cached_calls`.

    `saved_calls` are those of the chat model that a cascade made needless.
    """

    calls: int = 0
    cached_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    saved_calls: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(**{name: count + getattr(other, name) for name, count in self})


class Vote(BaseModel):
    """What one member of the strategy `vote` said."""

    strategy: str
    weight: float
    status: Status
    values: list[str] = Field(default_factory=list)
    agrees: bool


class Answer(BaseModel):
    """The outcome of one question. docs/answers.md describes each field."""

    question: str
    id: str | int | None = None
    type: QuestionType
    status: Status
    reason: Reason | None = None
    values: list[str] = Field(default_factory=list)
    data: list[JsonValue] = Field(default_factory=list, description="Each value as its type has it.")
    evidence: list[Evidence] = Field(default_factory=list)
    confidence: float | None = Field(default=None, ge=0, le=1)
    coverage: float = Field(default=1.0, ge=0, le=1)
    strategy: str
    route_reason: str = ""
    prompt: str | None = None
    reasoning: str | None = None
    warnings: list[str] = Field(default_factory=list)
    error: str | None = None
    retryable: bool = Field(default=False, description="It failed for a cause that may pass, such as a busy provider.")
    usage: Usage = Field(default_factory=Usage)
    flags: list[Flag] = Field(default_factory=list)
    votes: list[Vote] = Field(default_factory=list)
    intent: Intent = Field(default="question", description="Anything else is no question about the documents.")
    source: str | None = Field(default=None, description="The one document of a collection that was asked.")
    by_document: Annotated[list["Answer"], _FLAT] = Field(
        default_factory=list, description="If several were asked, each one's answer."
    )

    @model_validator(mode="after")
    def _with_data(self) -> Self:
        """Text is its own data."""
        if not self.data and self.type not in ("number", "date", "duration"):
            self.data = [" ".join(value.split()) for value in self.values]
        return self

    def for_trace(self, with_text: bool) -> dict[str, Any]:
        if with_text:
            return self.model_dump(mode="json")
        names = {"type", "status", "reason", "confidence", "coverage", "strategy", "prompt", "usage", "flags"}
        counts = {name: len(getattr(self, name)) for name in ("values", "evidence", "warnings")}
        return self.model_dump(include=names, exclude_none=True) | counts
