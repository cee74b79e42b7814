"""The cascade: the embedded models answer what they are sure of, and the chat model takes the rest."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from langchain_core.runnables import Runnable, RunnableConfig

from quoth.answers import Usage
from quoth.chains.checks import Checks
from quoth.chains.job import Job, build_answer, in_parts
from quoth.chains.strategies.vote import weights_for
from quoth.config import Settings
from quoth.tools.judge.judge import Weights
from quoth.tracing import BatchStep
from quoth.wording import doubt

_SURE = "cascade: the embedded models are sure"


def build(local: Runnable[Job, Job], checks: Checks, weights: Weights | None, settings: Settings) -> Runnable[Job, Job]:
    """`local` is the reader's strategy. A job that it settles is marked as done."""

    def may_try(job: Job) -> bool:
        return job.route.strategy != "reader" and bool(job.request.documents) and not job.size

    def is_sure(job: Job) -> bool:
        answer = build_answer(checks.check_evidence(job) if checks.apply_to(job) else job)
        if doubt(answer.model_copy(update={"reason": None}), 0) or answer.reason not in (None, "absent"):
            return False
        if answer.confidence is None:
            # A field that was looked up needs no model, and so has no confidence.
            return bool(answer.values) and not job.query.options and not answer.usage.calls
        # A chosen precision has already turned what it does not accept into `unsure`.
        is_accepted = bool(weights and weights.has_precision and job.query.options)
        return is_accepted or answer.confidence >= settings.cascade_confidence

    def cascade(jobs: list[Job], configs: list[RunnableConfig]) -> list[Job]:
        due = [number for number, job in enumerate(jobs) if may_try(job)]
        own = [replace(jobs[n], route=replace(jobs[n].route, strategy="reader", reason=_SURE)) for n in due]
        tried = local.batch(own, [configs[n] for n in due]) if due else []
        sure = {number: job for number, job in zip(due, tried, strict=True) if is_sure(job)}
        saved, done = _saved(jobs, sure, settings), list(jobs)
        for number in due:
            job = sure.get(number, jobs[number])
            if number in sure:
                done[number] = replace(job, usage=job.usage + Usage(saved_calls=saved[number]), is_done=True)
            else:
                reason = f"cascade: the embedded models are not sure; {job.route.reason}"
                done[number] = replace(job, route=replace(job.route, reason=reason))
        return done

    return BatchStep("cascade", in_parts(cascade))


def _saved(jobs: list[Job], sure: Collection[int], settings: Settings) -> dict[int, int]:
    """The fewest calls that the chat model would have needed. A record's questions may share one."""
    saved, shared = dict.fromkeys(sure, 0), defaultdict(list)
    for number, job in enumerate(jobs):
        if job.route.strategy == "all_questions":
            shared[tuple(job.request.texts)].append(number)
        elif job.route.strategy == "vote":
            saved[number] = len(weights_for(job, settings).keys() - {"reader"})
        else:
            saved[number] = 2 if job.route.type == "keyphrases" else 1
    return saved | {numbers[0]: 1 for numbers in shared.values() if all(number in sure for number in numbers)}
