"""The strategies by name, and the step that hands each job to its own."""

from collections.abc import Mapping

from langchain_core.runnables import Runnable, RunnableConfig

from quoth.chains import (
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
from quoth.chains.job import Job
from quoth.chains.toolkit import Toolkit
from quoth.tracing import BatchStep

_FOR_CHAT_MODELS = {
    "zero_shot": zero_shot.build,
    "few_shot": few_shot.build,
    "feedback": feedback.build,
    "label_induced": label_induced.build,
    "cot": cot.build,
    "implicit_rag": implicit_rag.build,
    "analogical": analogical.build,
    "all_questions": all_questions.build,
}


def build(reader: Runnable[Job, Job], kit: Toolkit | None, concurrency: int) -> Runnable[Job, Job]:
    """With no `kit`, there is only the reader."""
    strategies = {"reader": reader}
    if kit:
        strategies |= {name: build(kit) for name, build in _FOR_CHAT_MODELS.items()}
        strategies["vote"] = vote.build(strategies, kit.context.settings)
        strategies["keyphrases"] = keyphrases.build(strategies, kit.prompts["keyphrases"])
    return BatchStep("run_strategy", lambda jobs, configs: _run(strategies, jobs, configs, concurrency))


def _run(
    strategies: Mapping[str, Runnable[Job, Job]], jobs: list[Job], configs: list[RunnableConfig], concurrency: int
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
