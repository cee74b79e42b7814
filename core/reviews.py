"""What a review of one record returns."""

from datetime import date, datetime
from typing import Any, Literal

from pydantic import BaseModel, Field

from quoth.answers import Answer, Evidence, Status

Decision = Literal["met", "not_met", "needs_review"]
# The key in `needs_review` of the files and pages that could not be read. No id of a question is like it.
UNREAD = "unread files"


class AuditedFile(BaseModel):
    source: str
    sha256: str = Field(description="Of the file's bytes, or of the text in UTF-8 where text was given.")


class Said(BaseModel):
    status: Status
    values: list[str]
    evidence: list[Evidence]

    @classmethod
    def of(cls, answer: Answer) -> "Said":
        return cls(status=answer.status, values=answer.values, evidence=answer.evidence)


class Correction(BaseModel):
    """What a person did about one answer. After `withdrawn`, the model's answer stands again."""

    question: str = Field(description="The question's id.")
    time: datetime
    by: str | None = Field(default=None, description="The name that the person gave.")
    action: Literal["accepted", "corrected", "withdrawn"]
    before: Said
    after: Said
    decision_before: Decision | None = None
    decision_after: Decision | None = None


class Edit(BaseModel):
    """What a person did to the record's name, or to the wording of the typed question with the id `question`."""

    time: datetime
    by: str | None = None
    action: Literal["renamed", "added", "reworded", "removed"]
    question: str | None = None
    before: str | None = None
    after: str | None = None


class Audit(BaseModel):
    """What is needed to tell, later, what was reviewed and by what."""

    time: datetime
    as_of: date | None = None
    quoth_version: str
    model: str
    checklist_version: str
    files: list[AuditedFile]
    corrections: list[Correction] = Field(default_factory=list)
    edits: list[Edit] = Field(default_factory=list)


class Review(BaseModel):
    """A checklist's answers for one record. docs/review.md describes each field."""

    record: str
    checklist: str
    answers: list[Answer]
    decision: Decision | None = None
    needs_review: dict[str, str] = Field(
        default_factory=dict, description=f"Why to look, by question id or {UNREAD!r}."
    )
    warnings: list[str] = Field(default_factory=list)
    waiting: list[str] = Field(default_factory=list, description="The questions that no model has been asked yet.")
    audit: Audit

    def for_trace(self, with_text: bool) -> dict[str, Any]:
        counts = {"answers": len(self.answers), "needs_review": len(self.needs_review)}
        return self.model_dump(mode="json") if with_text else counts
