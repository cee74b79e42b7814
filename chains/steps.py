"""The steps that every chat strategy is composed of."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda, RunnableSequence

from quoth.answers import VERDICTS
from quoth.chains.job import Job
from quoth.documents.spans import Span
from quoth.documents.windows import Passage
from quoth.models.chat import CallFailedError, ChatModel, Reply, estimated_tokens
from quoth.prompts import Prompt
from quoth.prompts.replies import Claim, UnreadableError, parse
from quoth.retrievers.passages import within_budget
from quoth.tools.grounding import Grounds

# Room for the delimiters of one passage, and for the unreadable reply that a second request repeats.
_PASSAGE_TOKENS = 12
_ECHO_CHARACTERS = 100
_SMALLEST_PASSAGE = 30


def delimited(text: str) -> str:
    """`text` between tags that it cannot close itself."""
    tag = "document"
    if taken := re.findall(r"<\s*/\s*document(_*)", text, re.IGNORECASE):
        tag += "_" * (max(map(len, taken)) + 1)
    return f"<{tag}>\n{text.strip()}\n</{tag}>"


class ChatSteps:
    """gather passages -> write the prompt -> call the model and parse its reply -> locate the quotes."""

    def __init__(
        self,
        model: ChatModel,
        prompt: Prompt,
        *,
        reasons_first: bool = False,
        fields: Mapping[str, str] | None = None,
    ) -> None:
        self._model, self._prompt = model, prompt
        self._reasons_first, self._fields = reasons_first, fields or {}

    def chain(self, name: str) -> Runnable[Job, Job]:
        chain: Runnable[Job, Job] = RunnableSequence(
            RunnableLambda(self.gather_passages),
            RunnableLambda(self.write_prompt),
            RunnableLambda(self.ask_model),
            RunnableLambda(self.locate_quotes),
            name=name,
        )
        return chain.with_config(metadata={"strategy": name, "prompt": self._prompt.label})

    def room(self, job: Job) -> int:
        """The tokens left for the documents."""
        fixed = [*self._messages(job, ""), *self._again(job, "x" * _ECHO_CHARACTERS)]
        return self._model.prompt_budget - sum(estimated_tokens(message.text) + 4 for message in fixed)

    def gather_passages(self, job: Job) -> Job:
        job = replace(job, prompt=self._prompt.label)
        texts, room = job.request.texts, self.room(job)
        if sum(estimated_tokens(text) + _PASSAGE_TOKENS for text in texts) <= room:
            return replace(job, passages=tuple(Passage(n, Span(0, len(text))) for n, text in enumerate(texts)))
        if room < _SMALLEST_PASSAGE + _PASSAGE_TOKENS:
            return replace(job, error="The prompt leaves no room for the document; raise context_window.")
        query = " ".join([job.request.question, *job.request.choices])
        return replace(job, passages=tuple(within_budget(query, texts, estimated_tokens, room, _PASSAGE_TOKENS)))

    def write_prompt(self, job: Job) -> Job:
        texts = job.request.texts
        shown: dict[int, list[str]] = {}
        for passage in job.passages:
            shown.setdefault(passage.document, []).append(passage.of(texts))
        document = "\n\n".join(delimited("\n[...]\n".join(parts)) for parts in shown.values())
        return replace(job, messages=self._messages(job, document))

    def ask_model(self, job: Job, config: RunnableConfig) -> Job:
        """An unreadable reply is asked for once more."""
        if job.error:
            return job
        grounds, messages = _grounds(job), job.messages

        def parse_reply(reply: Reply) -> Claim:
            return parse(
                reply.text,
                job.route.type,
                grounds.holds,
                choices=job.request.choices,
                reasons_first=self._reasons_first,
                cut_off=reply.cut_off,
            )

        for _ in range(2):
            try:
                reply = self._model.call(messages, config)
                job = replace(job, usage=job.usage + reply.usage)
                claim = RunnableLambda(parse_reply).invoke(reply, config)
            except CallFailedError as error:
                return replace(job, error=str(error))
            except UnreadableError as error:
                fault = "it was cut off before its answer, so raise max_tokens" if reply.cut_off else str(error)
                messages = (*job.messages, *self._again(job, reply.text.strip()[-_ECHO_CHARACTERS:]))
            else:
                self._model.keep(job.messages, reply)
                job = replace(job, claim=claim).warned(*claim.warnings)
                return job.warned("The reply was cut off and may be incomplete.") if reply.cut_off else job
        return replace(
            job, error=f"The model's reply could not be read, twice: {fault}. It ended {reply.text[-200:]!r}"
        )

    def locate_quotes(self, job: Job) -> Job:
        return replace(job, finding=_grounds(job).check(job.claim, job.route.type)) if job.claim else job

    def _messages(self, job: Job, document: str) -> tuple[BaseMessage, ...]:
        user = self._prompt.fill(
            "user",
            question=job.request.question.strip(),
            document=document,
            instructions=self._instructions(job),
            examples="\n\n".join(job.demonstrations),
            **self._fields,
        )
        system = self._prompt.fill("system")
        return (SystemMessage(system), HumanMessage(user)) if system else (HumanMessage(user),)

    def _again(self, job: Job, reply: str) -> Sequence[BaseMessage]:
        return AIMessage(reply or "..."), HumanMessage(self._prompt.fill("retry", instructions=self._instructions(job)))

    def _instructions(self, job: Job) -> str:
        if job.route.type == "verdict":
            choices = ", ".join(verdict.replace("_", " ") for verdict in job.request.choices or VERDICTS)
        else:
            choices = "\n".join(f"- {choice}" for choice in job.request.choices)
        return self._prompt.fill(job.route.type, choices=choices)


def _grounds(job: Job) -> Grounds:
    return Grounds(job.request.question, job.passages, job.request.texts)
