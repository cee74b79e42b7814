"""The step that hands each job to its strategy, and checks what comes back."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from langchain_core.runnables import Runnable, RunnableConfig

from quoth.chains.checks import Checks
from quoth.chains.job import Job, evidence_of, in_parts
from quoth.chains.scheduler import by_record
from quoth.tools.findings import LEAST_CONFIDENCE, Finding
from quoth.tracing import BatchStep, Step

# For one value from a document that was named, where the reader finds something in any passage.
_LEAST_IF_SINGLE = 0.2


def build(
    strategies: Mapping[str, Runnable[Job, Job]], bound: Callable[[Job], Job] | None, checks: Checks, concurrency: int
) -> Runnable[Job, Job]:
    """`bound` sets aside what a chat model may not see."""
    check = Step[Job, Job](checks.check_evidence)

    def run_strategy(jobs: list[Job], configs: list[RunnableConfig]) -> list[Job]:
        bounded = [bound(job) if bound and job.request.documents else job for job in jobs]
        done = _run(strategies, bounded, configs, concurrency)
        due = [number for number, job in enumerate(done) if checks.apply_to(job)]
        for number, job in zip(due, check.batch([done[n] for n in due], [configs[n] for n in due]), strict=True):
            done[number] = job
        return [_with_caveat(_unless_groundless(job)) for job in done]

    return BatchStep("run_strategy", in_parts(run_strategy))


def _with_caveat(job: Job) -> Job:
    finding = job.finding
    if not (job.caveat and finding.values):
        return job
    cited = {evidence_of(job.request, piece, "quoted").source for piece in finding.quoted or finding.retrieved[:1]}
    return job if cited and cited <= job.amendments else replace(job, finding=finding.doubted(job.caveat))


def _unless_groundless(job: Job) -> Job:
    """A list's confidence is that all of it is exactly right, so on one record a low one still leaves most values."""
    finding = job.finding
    if job.intent == "off_topic" and (finding.values or job.error):
        is_borne_out = finding.quoted and not {"silence", "unsupported"} & {*finding.flags}
        if not (is_borne_out or job.error):
            return replace(job, finding=Finding(reason="off_topic"))
        job = replace(job, intent="question")
    is_low = finding.confidence is not None and finding.confidence < (
        _LEAST_IF_SINGLE if job.wants else LEAST_CONFIDENCE
    )
    if not (
        is_low and finding.values and job.route.type != "keyphrases" and (job.is_of_many or not finding.values[1:])
    ):
        return job
    warning = f"The likeliest answer was {'; '.join(finding.values)}, which is almost surely wrong or incomplete."
    return replace(
        job, finding=Finding(reason="unsure", retrieved=finding.quoted or finding.retrieved, warnings=(warning,))
    )


def _run(
    strategies: Mapping[str, Runnable[Job, Job]], jobs: list[Job], configs: list[RunnableConfig], concurrency: int
) -> list[Job]:
    done = list(jobs)
    for name, strategy in strategies.items():
        if group := [index for index, job in enumerate(jobs) if _runner(job) == name]:
            group = [group[place] for place in by_record([jobs[index] for index in group])]
            workers = configs[group[0]].get("max_concurrency") or concurrency
            limited: list[RunnableConfig] = [{**configs[index], "max_concurrency": workers} for index in group]
            for index, job in zip(group, strategy.batch([jobs[index] for index in group], limited), strict=True):
                done[index] = job
    return done


def _runner(job: Job) -> str | None:
    if job.is_done or job.error or not job.request.documents:
        return None
    if job.size:
        return "summary"
    return "keyphrases" if job.route.type == "keyphrases" and job.route.strategy != "reader" else job.route.strategy
