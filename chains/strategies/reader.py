"""The embedded models by themselves: the reader lists spans, and the judge gives verdicts and choices.

The steps take a whole batch, so that the model is kept busy.
"""

from collections.abc import Sequence
from dataclasses import replace

from langchain_core.runnables import Runnable, RunnableConfig, RunnableSequence
from langchain_core.runnables.config import ContextThreadPoolExecutor

from quoth.answers import Usage
from quoth.chains.job import Job
from quoth.tools.findings import Finding
from quoth.tools.judge.judge import Judge
from quoth.tools.reader import Reader
from quoth.tracing import BatchStep

# A verdict is several short calls in turn, so it takes a few at once to keep the cores busy.
_VERDICTS_AT_ONCE = 4


def build(reader: Reader, judge: Judge) -> Runnable[Job, Job]:
    def is_judged(job: Job) -> bool:
        return bool(job.query.options)

    def gathered(job: Job) -> Job:
        selection = reader.selector.select(job.request.texts, job.request.brief.look_back)
        label, passages = reader.extractor(job.query).label, reader.passages(job.query, selection)
        return replace(job, prompt=label, passages=passages, skipped=selection.outside)

    def judged(job: Job) -> Job:
        try:
            finding, passages, skipped, usage, prompt = judge.decide(job.query, job.request.brief)
        except (RuntimeError, MemoryError) as error:
            return _failed(job, error)
        return replace(job, prompt=prompt, finding=finding, passages=passages, skipped=skipped, usage=job.usage + usage)

    def listed(jobs: Sequence[Job]) -> list[Job]:
        try:
            results = iter(reader.read([(job.query, job.passages) for job in jobs if job.passages]))
            return [
                reread(job, *(next(results) if job.passages else (Finding(reason="absent"), Usage()))) for job in jobs
            ]
        except (RuntimeError, MemoryError) as error:
            return [_failed(job, error) for job in jobs]

    def reread(job: Job, first: Finding, usage: Usage) -> Job:
        finding, more = judge.second_reading(job.query, job.passages, first)
        read = tuple(passage for passage in job.passages if passage not in first.unread)
        return replace(job, finding=finding, passages=read, usage=job.usage + usage + more)

    def gather_passages(jobs: list[Job], configs: list[RunnableConfig]) -> list[Job]:
        return [job if is_judged(job) else gathered(job) for job in jobs]

    def read(jobs: list[Job], configs: list[RunnableConfig]) -> list[Job]:
        others = [job for job in jobs if not is_judged(job)]
        spans = iter(listed(others) if others else [])
        with ContextThreadPoolExecutor(_VERDICTS_AT_ONCE) as pool:
            verdicts = pool.map(judged, [job for job in jobs if is_judged(job)])
            return [next(verdicts if is_judged(job) else spans) for job in jobs]

    steps = BatchStep("gather_passages", gather_passages), BatchStep("read", read)
    chain: Runnable[Job, Job] = RunnableSequence(*steps, name="reader")
    return chain.with_config(metadata={"strategy": "reader", "prompt": reader.prompt.label})


def _failed(job: Job, error: Exception) -> Job:
    return replace(job, error=f"The reader failed: {type(error).__name__}: {error}")
