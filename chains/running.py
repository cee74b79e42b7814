"""The step that hands each job to its strategy, and checks what comes back."""

from collections.abc import Callable, Mapping

from langchain_core.runnables import Runnable, RunnableConfig

from quoth.chains.checks import Checks
from quoth.chains.job import Job
from quoth.chains.scheduler import by_record
from quoth.tracing import BatchStep, Step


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
        return done

    return BatchStep("run_strategy", run_strategy)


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
    if job.is_done or not job.request.documents:
        return None
    return "keyphrases" if job.route.type == "keyphrases" and job.route.strategy != "reader" else job.route.strategy
