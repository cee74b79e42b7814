"""The embedded T5 reader by itself. Its steps take a whole batch, so that the model is kept busy."""

from dataclasses import replace

from langchain_core.runnables import Runnable, RunnableConfig, RunnableSequence

from quoth.chains.job import Job
from quoth.tools.reader import Query, Reader
from quoth.tracing import BatchStep


def build(reader: Reader) -> Runnable[Job, Job]:
    def gather_passages(jobs: list[Job], configs: list[RunnableConfig]) -> list[Job]:
        return [replace(job, prompt=reader.prompt.label, passages=reader.passages(_query(job))) for job in jobs]

    def read(jobs: list[Job], configs: list[RunnableConfig]) -> list[Job]:
        try:
            results = reader.read([(_query(job), job.passages) for job in jobs])
        except (RuntimeError, MemoryError) as error:
            return [replace(job, error=f"The reader failed: {type(error).__name__}: {error}") for job in jobs]
        return [replace(job, finding=found, usage=usage) for job, (found, usage) in zip(jobs, results, strict=True)]

    steps = BatchStep("gather_passages", gather_passages), BatchStep("read", read)
    chain: Runnable[Job, Job] = RunnableSequence(*steps, name="reader")
    return chain.with_config(metadata={"strategy": "reader", "prompt": reader.prompt.label})


def _query(job: Job) -> Query:
    return Query(job.request.question, job.request.texts, job.route.type, job.request.choices)
