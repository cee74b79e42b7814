"""Keyphrases by a chat model, as in Huang et al. (arXiv 2306.04508): two independent calls, for the phrases that
stand in the text and for fitting ones that do not. Each is an ordinary list for the strategy that was chosen.
"""

from collections.abc import Mapping
from dataclasses import replace

from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda

from quoth.chains.job import Job
from quoth.documents.windows import merged
from quoth.prompts import Prompt
from quoth.tools.keyphrases.presence import Half, ranked


def build(strategies: Mapping[str, Runnable[Job, Job]], prompt: Prompt) -> Runnable[Job, Job]:
    def ask(job: Job, half: Half, config: RunnableConfig) -> Job:
        question = f"{prompt.fill(f'{half}_question')} {job.request.question}".strip()
        request, route = replace(job.request, question=question), replace(job.route, type="spans")
        own = replace(job, request=request, route=route, half=half, instructions=prompt.fill(half))
        return RunnableLambda(strategies[job.route.strategy].invoke, name=half).invoke(own, config)

    def keyphrases(job: Job, config: RunnableConfig) -> Job:
        present = ask(job, "present", config)
        halves = [present] if present.error else [present, ask(job, "absent", config)]
        passages = tuple(merged([passage for half in halves for passage in half.passages], job.request.texts))
        finding = ranked([value for half in halves for value in half.finding.values], passages, job.request.texts)
        error = halves[-1].error
        return replace(
            job,
            route=replace(present.route, type="keyphrases"),
            prompt=f"{present.prompt}, {prompt.label}",
            passages=passages,
            finding=job.finding if error else finding,
            usage=sum((half.usage for half in halves[1:]), present.usage),
            warnings=tuple(dict.fromkeys(warning for half in halves for warning in half.warnings)),
            error=error,
            fault=halves[-1].fault,
        )

    return RunnableLambda(keyphrases)
