"""The strategies by name, and the step that hands each job to its own."""

from collections.abc import Callable, Mapping

from langchain_core.runnables import Runnable, RunnableConfig

from quoth.chains.checks import Checks
from quoth.chains.job import Job
from quoth.chains.llm.toolkit import Toolkit
from quoth.chains.strategies import (
    all_questions,
    analogical,
    cot,
    feedback,
    few_shot,
    implicit_rag,
    keyphrases,
    label_induced,
    vote,
    zero_shot,
)
from quoth.tracing import BatchStep, Step

Strategy = Runnable[Job, Job]
CHAT_STRATEGIES: dict[str, Callable[[Toolkit], Strategy]] = {
    "zero_shot": zero_shot.build,
    "cot": cot.build,
    "analogical": analogical.build,
    "implicit_rag": implicit_rag.build,
    "few_shot": few_shot.build,
    "feedback": feedback.build,
    "label_induced": label_induced.build,
    "all_questions": all_questions.build,
}


def build(reader: Strategy, kit: Toolkit | None, checks: Checks, concurrency: int) -> Runnable[Job, Job]:
    """With no `kit`, there is only the reader."""
    strategies = {"reader": reader}
    if kit:
        strategies |= {name: make(kit) for name, make in CHAT_STRATEGIES.items()}
        # These two hold the others.
        strategies["vote"] = vote.build(strategies, kit.context.settings)
        strategies["keyphrases"] = keyphrases.build(strategies, kit.prompts["keyphrases"])
    check = Step[Job, Job](checks.check_evidence)

    def run_strategy(jobs: list[Job], configs: list[RunnableConfig]) -> list[Job]:
        bounded = [kit.context.bounded(job) if kit and job.request.documents else job for job in jobs]
        done = _run(strategies, bounded, configs, concurrency)
        due = [number for number, job in enumerate(done) if checks.apply_to(job)]
        for number, job in zip(due, check.batch([done[n] for n in due], [configs[n] for n in due]), strict=True):
            done[number] = job
        return done

    return BatchStep("run_strategy", run_strategy)


def _run(
    strategies: Mapping[str, Strategy], jobs: list[Job], configs: list[RunnableConfig], concurrency: int
) -> list[Job]:
    done = list(jobs)
    for name, strategy in strategies.items():
        if group := [index for index, job in enumerate(jobs) if _runner(job) == name]:
            workers = configs[group[0]].get("max_concurrency") or concurrency
            limited: list[RunnableConfig] = [{**configs[index], "max_concurrency": workers} for index in group]
            for index, job in zip(group, strategy.batch([jobs[index] for index in group], limited), strict=True):
                done[index] = job
    return done


def _runner(job: Job) -> str | None:
    if job.is_done or not job.request.documents:
        return None
    return "keyphrases" if job.route.type == "keyphrases" and job.route.strategy != "reader" else job.route.strategy
