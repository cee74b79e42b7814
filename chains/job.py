"""One question on its way through the steps, and the Answer that it becomes."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, TypeVar

from langchain_core.messages import BaseMessage

from quoth.answers import Answer, Evidence, Intent, Origin, Status, Usage, ValueType, Vote
from quoth.chains.collection.combining import combined
from quoth.chains.request import Excerpt, Request
from quoth.chains.router import Route
from quoth.documents.boxes import boxes_of
from quoth.documents.pages import is_scanned, own_metadata, page_at, source_of, unread_parts
from quoth.documents.windows import Passage, coverage
from quoth.models.faults import CallFailedError, TooLongError
from quoth.prompts.replies import Claim
from quoth.tools.findings import Finding
from quoth.tools.grounding import Grounds
from quoth.tools.keyphrases.presence import Half
from quoth.tools.reader.query import Query
from quoth.wording import TOO_LONG

T = TypeVar("T")


@dataclass(frozen=True)
class Job:
    """Each step returns a copy with its own result filled in. Once `error` is set, the rest do nothing."""

    request: Request
    route: Route
    prompt: str | None = None
    demonstrations: tuple[str, ...] = ()
    passages: tuple[Passage, ...] = ()
    messages: tuple[BaseMessage, ...] = ()
    claim: Claim | None = None
    # The passages, made searchable once for both the reply's parser and its quotes.
    grounds: Grounds | None = None
    finding: Finding = field(default_factory=Finding)
    usage: Usage = field(default_factory=Usage)
    warnings: tuple[str, ...] = ()
    error: str | None = None
    # Left unread on purpose: they lie outside the question's period.
    skipped: tuple[Passage, ...] = ()
    votes: tuple[Vote, ...] = ()
    # The provider's fault that is behind `error`, and the tokens allowed for the next attempt.
    fault: CallFailedError | None = None
    budget: int | None = None
    # For one of the two calls for keyphrases, with what replaces the template's own instructions.
    half: Half | None = None
    instructions: str | None = None
    # It has been answered, by the cascade or with a whole part of the text, so no strategy runs.
    is_done: bool = False
    # That part, if it asks for one: the summary, a clause or the duties.
    size: str | None = None
    intent: Intent = "question"
    # It is put to a collection, and there to the document `source`, or to several, with a job in `parts` for each.
    is_of_many: bool = False
    source: str | None = None
    # Its user chose that document, and no search did.
    is_addressed: bool = False
    parts: tuple["Job", ...] = ()
    # Why an answer needs a person, unless all its evidence is from one of the `amendments`.
    caveat: str | None = None
    amendments: frozenset[str] = frozenset()
    # Every part's answer is wanted, or which of them say yes.
    is_every: bool = False
    is_which: bool = False
    # The question as that document would put it, and without the document, to search for.
    asked: str | None = None
    search: str | None = None
    # Its wording asks for one value, of this type.
    wants: ValueType | None = None

    @property
    def query(self) -> Query:
        request = self.request
        relevance = request.provenance.relevance if request.provenance else ()
        kind, value_type = self.route.type, self.route.value_type or self.wants
        question = self.asked or request.question
        return Query(
            question, request.texts, kind, request.choices, relevance, value_type, not request.type, self.is_addressed
        )

    @property
    def topic(self) -> str:
        return replace(self.query, question=self.search).topic if self.search else self.query.topic

    @property
    def too_long(self) -> bool:
        return isinstance(self.fault, TooLongError)

    @property
    def status(self) -> Status:
        return "failed" if self.error else "answered" if self.finding.values else "not_found"

    def for_trace(self, with_text: bool) -> dict[str, Any]:
        found: dict[str, Any] = {"type": self.route.type, "strategy": self.route.strategy, "prompt": self.prompt}
        found |= {"documents": len(self.request.documents), "reason": self.finding.reason, "failed": bool(self.error)}
        lists = {
            "passages": [passage.of(self.request.texts) for passage in self.passages] if with_text else self.passages,
            "examples": self.demonstrations,
            "messages": self.messages,
            "claimed": self.claim.values if self.claim else (),
            "values": self.finding.values,
            "warnings": self.warnings,
        }
        if with_text:
            found |= {"question": self.request.question, "error": self.error, **lists}
        else:
            found |= {name: len(items) for name, items in lists.items()}
        return {name: value for name, value in found.items() if value}

    def declined(self, finding: Finding) -> "Job":
        """With nothing to read."""
        return replace(self, finding=finding, request=replace(self.request, documents=(), provenance=None))

    def unavailable(self, error: Exception) -> "Job":
        return replace(self, error=str(error), fault=CallFailedError(str(error), may_pass=True))

    def warned(self, *warnings: str) -> "Job":
        return replace(self, warnings=(*self.warnings, *warnings))


def in_parts(step: Callable[[list[Job], list[T]], list[Job]]) -> Callable[[list[Job], list[T]], list[Job]]:
    """`step`, for the parts of each job that has some. They share one batch."""

    def spread(jobs: list[Job], configs: list[T]) -> list[Job]:
        pairs = [(part, config) for job, config in zip(jobs, configs, strict=True) for part in job.parts or [job]]
        done = iter(step([part for part, _ in pairs], [config for _, config in pairs]))
        return [replace(job, parts=tuple(islice(done, len(job.parts)))) if job.parts else next(done) for job in jobs]

    return spread


def build_answer(job: Job) -> Answer:
    whole = _answer(job)
    parts = list(map(_answer, job.parts))
    return combined(whole, parts, is_every=job.is_every, is_which=job.is_which) if parts else whole


def _answer(job: Job) -> Answer:
    finding, reason, confidence = job.finding, job.finding.reason, job.finding.confidence
    has_read, provenance = bool(job.request.documents) and not job.error, job.request.provenance
    share = coverage(job.passages, job.request.texts) if has_read else 0.0
    warnings = [*job.route.warnings, *job.warnings, *finding.warnings]
    unread = [part for document in job.request.documents for part in unread_parts(document)]
    retrieved = has_read and coverage([*job.passages, *job.skipped], job.request.texts) < 1
    if retrieved:
        percent = min(max(share * 100, 0.1), 99.9)
        warnings.append(f"{TOO_LONG}; the {percent:.1f}% that best matches the question was read.")
    if provenance and provenance.unread:
        read = sum(map(len, job.request.texts))
        share *= read / (read + provenance.unread)
    if job.skipped:
        warnings.append("Passages dated after the as-of date, or before the look-back period, were left out.")
    evidence = [
        *(evidence_of(job.request, passage, "quoted") for passage in finding.quoted),
        *(evidence_of(job.request, passage, "retrieved") for passage in finding.retrieved),
    ]
    places = zip([*finding.quoted, *finding.retrieved], evidence, strict=True)
    if any(is_scanned(job.request.documents[place.document], piece.page) for place, piece in places):
        warnings.append("Evidence comes from a scan, where figures and ticks may be misread. Check the page.")
    flags = list(finding.flags)
    is_incomplete = unread or (provenance and (provenance.unread or provenance.is_unfinished))
    if retrieved or is_incomplete:
        flags.append("partly_read")
        # Silence in a part says nothing about the rest.
        if (reason == "absent" or "silence" in flags) and (is_incomplete or not finding.is_screened):
            reason, confidence = reason and "unsure", None
    return Answer(
        question=job.request.question,
        id=job.request.id,
        type=job.route.value_type or ("free" if finding.is_computed else job.route.type),
        status=job.status,
        reason=reason,
        values=list(finding.values),
        data=list(finding.data),
        evidence=evidence,
        confidence=confidence and round(confidence, 3),
        coverage=share,
        strategy=job.route.strategy if job.request.documents else "retrieval",
        route_reason=job.route.reason,
        prompt=job.prompt,
        reasoning=finding.reasoning or (job.claim.reasoning if job.claim else None),
        warnings=[*warnings, *dict.fromkeys(unread)],
        error=job.error,
        retryable=bool(job.error and job.fault and job.fault.may_pass),
        usage=job.usage,
        flags=flags,
        votes=list(job.votes),
        intent=job.intent,
        source=job.source,
    )


def evidence_of(request: Request, passage: Passage, origin: Origin) -> Evidence:
    document = request.documents[passage.document]
    whole = Excerpt(passage.document, 0, source_of(document, passage.document))
    excerpt = request.provenance.excerpts[passage.document] if request.provenance else whole
    span, start = excerpt.placed(passage.span)
    end = start + span.end - span.start
    return Evidence(
        source=excerpt.source,
        page=page_at(document, span.start),
        start=start,
        end=end,
        text=span.of(document.page_content),
        origin=origin,
        metadata=own_metadata(document),
        document=excerpt.document,
        boxes=boxes_of(excerpt.page_map or document.metadata, start, end),
    )
