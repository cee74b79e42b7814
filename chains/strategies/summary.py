"""A summary by a chat model. Each point cites a sentence, and gives way to it if it is not borne out."""

import re
from dataclasses import replace

from langchain_core.messages import HumanMessage, SystemMessage
from langchain_core.runnables import Runnable, RunnableConfig

from quoth.chains.job import Job
from quoth.chains.llm.steps import NO_ROOM, delimited, failure
from quoth.chains.llm.toolkit import Toolkit
from quoth.documents.windows import Passage
from quoth.models.faults import CallFailedError
from quoth.models.tokens import prompt_size
from quoth.tools.extracts import key_sentences
from quoth.tools.findings import Finding
from quoth.tools.judge.judge import Judge
from quoth.tracing import Step

_POINT = re.compile(r"^[\s*•-]*(?:\d+[.)] )?(?P<words>\w.*?)[ .]*\[(?P<number>\d{1,3})\][\[\]\d, .]*$", re.MULTILINE)
_SHOWN = (60, 30, 15, 7)
_UNCITED = "The chat model's summary cited no sentence, so these are the key sentences."


def build(kit: Toolkit, judge: Judge) -> Runnable[Job, Job]:
    prompt = kit.prompts["summary"]

    def with_prompt(job: Job, count: int) -> Job:
        shown = key_sentences(judge.selector.select(job.request.texts), count)
        lines = (f"[{number}] {' '.join(one.of(job.request.texts).split())}" for number, one in enumerate(shown, 1))
        user = prompt.fill("user", document=delimited("\n".join(lines)), question=job.request.question.strip())
        messages = SystemMessage(prompt.fill("system")), HumanMessage(user)
        return replace(job, prompt=prompt.label, passages=tuple(shown), messages=messages)

    def borne_out(job: Job, points: dict[Passage, str]) -> list[str]:
        pairs = [(passage.of(job.request.texts), point) for passage, point in points.items()]
        is_sound = [{*re.findall(r"\d+", point)} <= {*re.findall(r"\d+", sentence)} for sentence, point in pairs]
        if judge.settings.check_answers:
            chances = judge.inquiry(job.query, job.request.brief).verifier.verify(pairs)
            is_sound = [sound and chance.yes > 0.5 for sound, chance in zip(is_sound, chances, strict=True)]
        return [point if sound else " ".join(own.split()) for (own, point), sound in zip(pairs, is_sound, strict=True)]

    def summary(job: Job, config: RunnableConfig) -> Job:
        sizes = (with_prompt(job, count) for count in _SHOWN[kit.model.is_local :])
        if not (asked := next((one for one in sizes if prompt_size(one.messages) <= kit.model.prompt_budget), None)):
            return replace(job, error=NO_ROOM, finding=Finding())
        try:
            reply = kit.model.call(asked.messages, config, grammar=_grammar(asked) if kit.model.is_local else None)
        except CallFailedError as error:
            return failure(replace(asked, finding=Finding()), error)
        shown, job = dict(enumerate(asked.passages, 1)), replace(job, usage=job.usage + reply.usage)
        points = {
            shown[n]: f"{one['words']}." for one in _POINT.finditer(reply.text) if (n := int(one["number"])) in shown
        }
        if not points:
            return replace(job, route=replace(job.route, strategy="reader")).warned(_UNCITED)
        kit.model.keep(asked.messages, reply)
        finding = Finding(tuple(borne_out(job, points)), quoted=tuple(points), is_itemised=True)
        return replace(job, route=replace(job.route, type="free"), prompt=prompt.label, finding=finding)

    return Step[Job, Job](summary).with_config(metadata={"strategy": "summary", "prompt": prompt.label})


def _grammar(job: Job) -> str:
    """A small model otherwise leaves the numbers out."""
    numbers = " | ".join(f'"{number}"' for number in range(1, len(job.passages) + 1))
    return f'root ::= ("- " [^\\n\\[]{{10,240}} "[" ({numbers}) "]\\n"){{1,{min(len(job.passages), 7)}}}'
