"""Labelled examples as demonstrations in a prompt."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda

from quoth.answers import VERDICTS, AnswerType
from quoth.chains.job import Job
from quoth.chains.overflow import shrinking
from quoth.chains.steps import delimited
from quoth.chains.toolkit import Toolkit
from quoth.config import Settings
from quoth.documents.examples import Example
from quoth.models.chat import estimated_tokens
from quoth.retrievers.examples import selector_maker
from quoth.retrievers.selectors.base import ExampleSelector
from quoth.tools import locate
from quoth.tools.questions import infer_type

Remarks = Callable[[Example, RunnableConfig], dict[str, str]]


def selectors_by_type(
    examples: Iterable[Example], k: int, settings: Settings | None = None
) -> dict[AnswerType, ExampleSelector]:
    """A question is shown examples of its own type only, because the reply's form depends on it."""
    groups: dict[AnswerType, list[Example]] = {}
    for example in map(_typed, examples):
        groups.setdefault(example.type or "spans", []).append(example)
    make = selector_maker((settings or Settings()).model_copy(update={"example_count": k}))
    return {kind: make(group) for kind, group in groups.items()}


def with_demonstrations(name: str, kit: Toolkit, remarks: Remarks) -> Runnable[Job, Job]:
    """A strategy that shows examples, each with `remarks`. With none to show, zero_shot runs and is named."""
    prompt = kit.prompts[name]
    steps = kit.steps(name)
    shown, bare = steps.chain(name), kit.steps("zero_shot").chain("zero_shot")

    def select_examples(job: Job, config: RunnableConfig) -> Job:
        selector = kit.selectors.get(job.route.type)
        # An index's passages may not be the ones that the question was labelled on.
        about = () if job.query.relevance else job.request.texts
        chosen = selector.select(job.request.question, about) if selector else []
        # The real document comes first, but a long one leaves a third of the window to the examples.
        room = steps.room(job)
        room -= min(sum(estimated_tokens(text) + 20 for text in job.request.texts), room * 2 // 3)
        written: list[str] = []
        for example in chosen:
            if estimated_tokens(example.document) < room:
                fields = {"document": delimited(example.document, example.title), "question": example.question}
                text = prompt.fill("example", **fields, answer=_reply(example), **remarks(example, config))
                if estimated_tokens(text) < room:
                    written.append(text)
                    room -= estimated_tokens(text) + 2
        if len(written) < len(chosen):
            job = job.warned(f"{len(chosen) - len(written)} of {len(chosen)} examples did not fit the window.")
        if not selector or not written:
            reason = f"{name} was chosen, but there is no {job.route.type} example that can be shown"
            job = replace(job, route=replace(job.route, strategy="zero_shot", reason=reason))
            return job.warned(f"{reason}, so zero_shot ran.")
        return replace(job, demonstrations=tuple(selector.arranged(written, job.request.question)))

    def answer(job: Job, config: RunnableConfig) -> Job:
        def attempt(job: Job) -> Job:
            job = RunnableLambda(select_examples).invoke(job, config)
            return (shown if job.demonstrations else bare).invoke(job, config)

        # If less of the record is not enough, fewer examples may be.
        return shrinking(attempt, job, kit.model)

    return RunnableLambda(answer, name="demonstrate")


def _typed(example: Example) -> Example:
    """Where no type is given, the labels tell more than the wording of the question."""
    if example.type:
        return example
    kind = "choice" if example.choices else infer_type(example.question)
    spelt = tuple(answer.lower().replace(" ", "_") for answer in example.answers)
    if kind != "choice" and len(spelt) == 1 and spelt[0] in VERDICTS:
        return replace(example, type="verdict", answers=spelt)
    if kind != "choice" and (len(spelt) > 1 or (kind == "verdict" and spelt)):
        kind = "spans" if len(spelt) > 1 or locate(example.answers[0], example.document) else "free"
    return replace(example, type=kind)


def _reply(example: Example) -> str:
    """The labels, in the form in which the model should reply."""
    answers = [" ".join(answer.split()) for answer in example.answers]
    if example.type == "spans":
        return "\n".join(f"{number}. {answer}" for number, answer in enumerate(answers, 1)) or "None"
    value = next(iter(answers), "not stated")
    quotes = [f"Quote: {' '.join(quote.split())}" for quote in example.evidence]
    return "\n".join([*quotes, f"Answer: {value.replace('_', ' ') if example.type == 'verdict' else value}"])
