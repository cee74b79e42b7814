"""Labelled examples as demonstrations in a prompt."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda

from quoth.answers import AnswerType, Usage
from quoth.chains.job import Job
from quoth.chains.llm.overflow import shrinking
from quoth.chains.llm.steps import delimited, failure
from quoth.chains.llm.toolkit import Toolkit
from quoth.documents.examples import Example
from quoth.models.faults import CallFailedError, TooLongError
from quoth.models.tokens import estimated_tokens
from quoth.retrievers.selectors.base import ExampleSelector
from quoth.tools.keyphrases.presence import half_of, opening


class Remarks(NamedTuple):
    """What a strategy adds to the fields of one example, and what that cost."""

    fields: dict[str, str]
    usage: Usage = Usage()


def with_demonstrations(
    name: str, kit: Toolkit, remarks: Callable[[Example, Job, RunnableConfig], Remarks], *, reasons_first: bool = False
) -> Runnable[Job, Job]:
    """A strategy that shows examples, each with `remarks`. With none to show, zero_shot runs and is named."""
    prompt = kit.prompts[name]
    steps = kit.steps(name, reasons_first=reasons_first)
    shown, bare = steps.chain(name), kit.steps("zero_shot").chain("zero_shot")

    def select_examples(job: Job, config: RunnableConfig) -> Job:
        kind: AnswerType = "keyphrases" if job.half else job.route.type
        selector = kit.examples.selectors(job.request.access).get(kind)
        chosen = job.request.examples or (_chosen(selector, job) if selector else [])
        # The real document comes first, but a long one leaves a third of the window to the examples.
        room = steps.room(job)
        room -= min(sum(estimated_tokens(text) + 20 for text in job.request.texts), room * 2 // 3)
        written: list[str] = []
        for example in chosen:
            if estimated_tokens(example.document) < room:
                try:
                    added = remarks(example, job, config)
                except CallFailedError as error:
                    return replace(
                        failure(job, error),
                        prompt=prompt.label,
                        fault=None if isinstance(error, TooLongError) else error,
                    )
                job = replace(job, usage=job.usage + added.usage)
                text = prompt.fill("example", **fields_of(example) | added.fields)
                if estimated_tokens(text) < room:
                    written.append(text)
                    room -= estimated_tokens(text) + 2
        if len(written) < len(chosen):
            job = job.warned(f"{len(chosen) - len(written)} of {len(chosen)} examples did not fit the window.")
        if not written:
            reason = f"{name} was chosen, but there is no {kind} example that can be shown"
            job = replace(job, route=replace(job.route, strategy="zero_shot", reason=reason))
            return job.warned(f"{reason}, so zero_shot ran.")
        arranged = selector.arranged(written, job.request.question) if selector else written[::-1]
        return replace(job, demonstrations=tuple(arranged))

    def answer(job: Job, config: RunnableConfig) -> Job:
        def attempt(job: Job) -> Job:
            job = RunnableLambda(select_examples).invoke(job, config)
            return job if job.error else (shown if job.demonstrations else bare).invoke(job, config)

        # If less of the record is not enough, fewer examples may be.
        return shrinking(attempt, job, kit.model)

    return RunnableLambda(answer, name="demonstrate")


def fields_of(example: Example) -> dict[str, str]:
    return {
        "document": delimited(example.document, example.title),
        "question": example.question,
        "answer": _reply(example),
    }


def _chosen(selector: ExampleSelector, job: Job) -> list[Example]:
    request = job.request
    if not job.half:
        # An index's passages may not be the ones that the question was labelled on.
        return selector.select(request.question, () if job.query.relevance else request.texts)
    return [
        replace(one, question=request.question, answers=tuple(half_of(one.answers, one.document, job.half)))
        for one in selector.select(opening(request.texts), request.texts)
    ]


def _reply(example: Example) -> str:
    """The labels, in the form in which the model should reply."""
    answers = [" ".join(answer.split()) for answer in example.answers]
    if example.type in ("spans", "keyphrases"):
        return "\n".join(f"{number}. {answer}" for number, answer in enumerate(answers, 1)) or "None"
    value = next(iter(answers), "not stated")
    quotes = [f"Quote: {' '.join(quote.split())}" for quote in example.evidence]
    return "\n".join([*quotes, f"Answer: {value.replace('_', ' ') if example.type == 'verdict' else value}"])
