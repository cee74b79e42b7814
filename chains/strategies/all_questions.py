"""All questions in one call (Vatsal, Singh and Tafreshi, arXiv 2402.18419).

The paper left out the replies that it could not read. Here a question that the reply does not answer is asked
again by itself, and its answer then names `zero_shot`.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from langchain_core.messages import BaseMessage
from langchain_core.runnables import Runnable, RunnableConfig
from langchain_core.runnables.config import get_executor_for_config

from quoth.chains.job import Job
from quoth.chains.llm.overflow import shrinking
from quoth.chains.llm.steps import NO_ROOM, SMALLEST_ROOM, failure, shown
from quoth.chains.llm.toolkit import Toolkit
from quoth.chains.strategies import zero_shot
from quoth.models.client import Reply
from quoth.models.faults import CallFailedError
from quoth.models.tokens import prompt_size
from quoth.prompts.replies import UnreadableError
from quoth.prompts.sections import sections
from quoth.tracing import BatchStep

UNANSWERED = "the call for all questions did not answer it"


def build(kit: Toolkit) -> Runnable[Job, Job]:
    together, singly = _Together(kit), zero_shot.build(kit)

    def answer(jobs: list[Job], configs: list[RunnableConfig]) -> list[Job]:
        groups: dict[object, list[int]] = {}
        for index, job in enumerate(jobs):
            key = (*job.request.texts, job.skipped, kit.context.system(job, ""))
            groups.setdefault(key, []).append(index)
        with get_executor_for_config(configs[0]) as pool:
            results = pool.map(lambda group: together.ask([jobs[n] for n in group], configs[group[0]]), groups.values())
            done = {
                n: job
                for group, found in zip(groups.values(), results, strict=True)
                for n, job in zip(group, found, strict=True)
            }
        left = [n for n, job in done.items() if not job.claim and not job.error]
        for n in left:
            done[n] = replace(done[n], route=replace(done[n].route, strategy="zero_shot", reason=UNANSWERED))
        # Whether these apply at all is not known yet.
        done |= {n: replace(done[n], error=UNANSWERED) for n in left if done[n].request.is_early}
        again = [n for n in left if not done[n].error]
        done |= zip(again, singly.batch([done[n] for n in again], [configs[n] for n in again]), strict=True)
        return [done[n] for n in range(len(jobs))]

    step: Runnable[Job, Job] = BatchStep("all_questions", answer)
    return step.with_config(metadata={"strategy": "all_questions", "prompt": kit.prompts["all_questions"].label})


class _Together:
    def __init__(self, kit: Toolkit) -> None:
        self._kit, self._prompt, self._steps = kit, kit.prompts["all_questions"], kit.steps("all_questions")

    def ask(self, jobs: Sequence[Job], config: RunnableConfig) -> list[Job]:
        """One call on one record. Its cost goes to the first job, and a job that it does not answer has no claim."""
        model, context = self._kit.model, self._kit.context
        reply: Reply | None = None

        def attempt(lead: Job) -> Job:
            nonlocal reply
            room = (lead.budget or model.prompt_budget) - prompt_size(self._messages(jobs, ""))
            passages = context.whole(lead, room)
            if not passages and (room < SMALLEST_ROOM or context.settings.thorough):
                return replace(lead, error=NO_ROOM)
            lead = replace(lead, passages=passages or context.gather(jobs, room))
            lead = replace(lead, messages=self._messages(jobs, shown(lead)))
            try:
                reply = model.call(lead.messages, config, len(jobs))
            except CallFailedError as error:
                return failure(lead, error)
            return replace(lead, usage=lead.usage + reply.usage)

        lead = shrinking(attempt, jobs[0], model)
        if reply is None:
            # Alone, a question leaves more room, and can be read in windows.
            too_much = lead.too_long or lead.error == NO_ROOM
            return [
                job if too_much else replace(job, prompt=self._prompt.label, error=lead.error, fault=lead.fault)
                for job in jobs
            ]
        questions, ids = [job.request.question for job in jobs], [str(job.request.id or "") for job in jobs]
        done = [replace(jobs[0], usage=lead.usage), *jobs[1:]]
        for number, text in sections(reply.text, questions, ids, cut_off=reply.cut_off).items():
            job = replace(done[number], prompt=self._prompt.label, passages=lead.passages, warnings=lead.warnings)
            with suppress(UnreadableError):
                job = replace(job, claim=self._steps.claim(job, reply._replace(text=text, cut_off=False)))
                done[number] = self._steps.locate_quotes(job)
        if any(job.claim for job in done):
            model.keep(lead.messages, reply)
        return done

    def _messages(self, jobs: Sequence[Job], document: str) -> tuple[BaseMessage, ...]:
        items = [
            self._prompt.fill(
                "item", number=str(n), question=job.request.question.strip(), instructions=self._steps.instructions(job)
            )
            for n, job in enumerate(jobs, 1)
        ]
        return self._steps.framed(jobs[0], self._prompt.fill("user", question="\n\n".join(items), document=document))
