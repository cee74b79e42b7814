"""One question on its way through the steps, and the Answer that it becomes."""

from dataclasses import dataclass, field, replace

from langchain_core.messages import BaseMessage

from quoth.answers import Answer, Evidence, Origin, Status, Usage
from quoth.chains.request import Request
from quoth.chains.router import Route
from quoth.documents.windows import Passage, coverage
from quoth.prompts.replies import Claim
from quoth.tools.findings import Finding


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
    finding: Finding = field(default_factory=Finding)
    usage: Usage = field(default_factory=Usage)
    warnings: tuple[str, ...] = ()
    error: str | None = None

    def warned(self, *warnings: str) -> "Job":
        return replace(self, warnings=(*self.warnings, *warnings))


def build_answer(job: Job) -> Answer:
    finding, reason, confidence = job.finding, job.finding.reason, job.finding.confidence
    status: Status = "failed" if job.error else "answered" if finding.values else "not_found"
    share = 0.0 if job.error else coverage(job.passages, job.request.texts)
    warnings = [*job.route.warnings, *job.warnings, *finding.warnings]
    if share < 1 and not job.error:
        percent = min(max(share * 100, 0.1), 99.9)
        warnings.append(
            f"The text is too long to read whole; the {percent:.1f}% that best matches the question was read."
        )
        # Silence in a part says nothing about the rest.
        if reason == "absent":
            reason, confidence = "unsure", None
    return Answer(
        question=job.request.question,
        id=job.request.id,
        type=job.route.type,
        status=status,
        reason=reason,
        values=list(finding.values),
        evidence=[
            *(_evidence(job.request, passage, "quoted") for passage in finding.quoted),
            *(_evidence(job.request, passage, "retrieved") for passage in finding.retrieved),
        ],
        confidence=confidence and round(confidence, 3),
        coverage=share,
        strategy=job.route.strategy,
        route_reason=job.route.reason,
        prompt=job.prompt,
        reasoning=job.claim and job.claim.reasoning,
        warnings=warnings,
        error=job.error,
        usage=job.usage,
    )


def _evidence(request: Request, passage: Passage, origin: Origin) -> Evidence:
    document = request.documents[passage.document]
    return Evidence(
        source=str(document.metadata.get("source") or document.id or f"document {passage.document + 1}"),
        start=passage.span.start,
        end=passage.span.end,
        text=passage.span.of(document.page_content),
        origin=origin,
        metadata=dict(document.metadata),
        document=passage.document,
    )
