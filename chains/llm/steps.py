"""The steps that every chat strategy is composed of."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
from langchain_core.runnables import Runnable, RunnableConfig, RunnableSequence

from quoth.answers import VERDICTS
from quoth.chains.job import Job
from quoth.chains.llm.context import PASSAGE_TOKENS, Context
from quoth.chains.llm.overflow import shrinking
from quoth.chains.llm.thorough import read_all
from quoth.models.chat import ChatModel
from quoth.models.client import Reply
from quoth.models.faults import CallFailedError
from quoth.models.tokens import prompt_size
from quoth.prompts import Prompt
from quoth.prompts.grammar import Form
from quoth.prompts.replies import Claim, CopiedError, UnreadableError, parse, without_practice
from quoth.tools.grounding import Grounds
from quoth.tools.keyphrases.presence import ranked
from quoth.tools.questions import is_negated
from quoth.tracing import Step

NO_ROOM = "The prompt leaves no room for the document; raise context_window."
SMALLEST_ROOM = 30 + PASSAGE_TOKENS
# Room for the unreadable reply that a second request repeats.
_ECHO_CHARACTERS = 100


def delimited(text: str, title: str | None = None) -> str:
    """`text` between tags that it cannot close itself."""
    text = f"Title: {' '.join(title.split())}\n\n{text.strip()}" if title else text
    tag = "document"
    if taken := re.findall(r"<\s*/\s*document(_*)", text, re.IGNORECASE):
        tag += "_" * (max(map(len, taken)) + 1)
    return f"<{tag}>\n{text.strip()}\n</{tag}>"


def shown(job: Job) -> str:
    """The job's passages as a prompt holds them."""
    texts = job.request.texts
    parts: dict[int, list[str]] = {}
    for passage in job.passages:
        parts.setdefault(passage.document, []).append(passage.of(texts))
    titles = dict(enumerate(job.request.titles))
    return "\n\n".join(delimited("\n[...]\n".join(found), titles.get(number)) for number, found in parts.items())


def failure(job: Job, error: CallFailedError) -> Job:
    return replace(job, error=str(error), fault=error, usage=job.usage + error.usage)


class ChatSteps:
    """gather passages -> write the prompt -> call the model and parse its reply -> locate the quotes.

    `practises` says that the reply answers questions of its own before the real one.
    """

    def __init__(
        self,
        model: ChatModel,
        prompt: Prompt,
        own_answer: Prompt,
        *,
        reasons_first: bool = False,
        extracts: int = 0,
        practises: bool = False,
        one_value: bool = False,
        fields: Mapping[str, str] | None = None,
        context: Context,
    ) -> None:
        self._model, self._prompt, self._context = model, prompt, context
        self._own_answer, self._form = own_answer, Form(reasons_first, extracts, one_value)
        self._practises, self._fields = practises, fields or {}

    def chain(self, name: str) -> Runnable[Job, Job]:
        gather = Step[Job, Job](self.gather_passages)
        steps = [Step[Job, Job](step) for step in (self.write_prompt, self.ask_model, self.locate_quotes)]
        read_window: Runnable[Job, Job] = RunnableSequence(*steps, name="read_window")

        def answer(job: Job, config: RunnableConfig) -> Job:
            def attempt(job: Job) -> Job:
                job, room = replace(job, prompt=self._prompt.label), self.room(job)
                if self._context.settings.thorough and room >= SMALLEST_ROOM and not self._context.whole(job, room):
                    return read_all(job, self._context.shown(job), room, read_window, config)
                for step in (gather, *steps):
                    job = step.invoke(job, config)
                return job

            return shrinking(attempt, job, self._model)

        return Step[Job, Job](answer, name).with_config(metadata={"strategy": name, "prompt": self._prompt.label})

    def room(self, job: Job) -> int:
        """The tokens left for the documents."""
        fixed = [
            *self._messages(job, "".join(f"Title: {title}\n\n" for title in job.request.titles)),
            *self._again(job, "x" * _ECHO_CHARACTERS, self._prompt),
        ]
        return (job.budget or self._model.prompt_budget) - prompt_size(fixed)

    def gather_passages(self, job: Job) -> Job:
        job, room = replace(job, prompt=self._prompt.label), self.room(job)
        passages = self._context.whole(job, room)
        if not passages and room < SMALLEST_ROOM:
            return replace(job, error=NO_ROOM)
        if self._model.is_local and not passages:
            # These differ for each question, so the cache is no help.
            room = min(room, self._context.settings.local_passage_tokens)
        return replace(job, passages=passages or self._context.gather([job], room))

    def write_prompt(self, job: Job) -> Job:
        return job if job.error else replace(job, messages=self._messages(job, shown(job)))

    def ask_model(self, job: Job, config: RunnableConfig) -> Job:
        """An unreadable reply is asked for once more."""
        if job.error:
            return job
        messages, job = job.messages, replace(job, grounds=_grounds(job))
        parse_reply = Step[Reply, Claim](partial(self.claim, job), "parse_reply")
        prompt = self._prompt
        for _ in range(2):
            try:
                reply = self._model.call(messages, config, grammar=self._grammar(job, prompt))
                job = replace(job, usage=job.usage + reply.usage)
                claim = parse_reply.invoke(reply, config)
            except CallFailedError as error:
                return failure(job, error)
            except UnreadableError as error:
                fault = "it was cut off before its answer, so raise max_tokens" if reply.cut_off else str(error)
                prompt = self._own_answer if isinstance(error, CopiedError) else self._prompt
                messages = (*job.messages, *self._again(job, reply.text.strip()[-_ECHO_CHARACTERS:], prompt))
            else:
                self._model.keep(job.messages, reply)
                job = replace(job, claim=claim).warned(*claim.warnings)
                return job.warned("The reply was cut off and may be incomplete.") if reply.cut_off else job
        return replace(
            job, error=f"The model's reply could not be read, twice: {fault}. It ended {reply.text[-200:]!r}"
        )

    def claim(self, job: Job, reply: Reply) -> Claim:
        claim = parse(
            without_practice(reply.text, reply.cut_off) if self._practises else reply.text,
            job.route.type,
            (job.grounds or _grounds(job)).holds,
            question=job.request.question,
            choices=job.request.choices,
            reasons_first=self._form.reasons,
            cut_off=reply.cut_off,
            one_value=self._form.one_value,
        )
        return replace(claim, reasoning=reply.text.strip()) if self._practises else claim

    def locate_quotes(self, job: Job) -> Job:
        grounds, job = job.grounds, replace(job, grounds=None)
        if not job.claim:
            return job
        if job.half:
            return replace(job, finding=ranked(job.claim.values, job.passages, job.request.texts))
        silence_means_no = job.request.brief.silence_means_no
        finding = (grounds or _grounds(job)).check(job.claim, job.route.type, silence_means_no=silence_means_no)
        if job.route.type == "verdict" and finding.values and finding.values != ("yes",):
            quotes = [quote.of(job.request.texts) for quote in finding.quoted]
            # Where silence means no, a model quotes whatever it looked at, so only a denial is a ground.
            if not (any(map(is_negated, quotes)) if silence_means_no else quotes):
                finding = replace(finding, flags=(*finding.flags, "silence"))
        return replace(job, finding=finding)

    def instructions(self, job: Job) -> str:
        if job.route.type == "verdict":
            choices = ", ".join(verdict.replace("_", " ") for verdict in self._verdicts(job))
        else:
            choices = "\n".join(f"- {choice}" for choice in job.request.choices)
        return "\n".join(
            [job.instructions or self._prompt.fill(job.route.type, choices=choices), *self._context.notes(job)]
        )

    def framed(self, job: Job, user: str) -> tuple[BaseMessage, ...]:
        system = self._context.system(job, self._prompt.fill("system"))
        return (SystemMessage(system), HumanMessage(user)) if system else (HumanMessage(user),)

    def _verdicts(self, job: Job) -> Sequence[str]:
        """A small model says "not applicable" for "no" and for silence alike, so it is left to a checklist's `when`."""
        offered = job.request.choices or VERDICTS
        return ("yes", "no") if self._model.is_local and offered == VERDICTS else offered

    def _grammar(self, job: Job, prompt: Prompt) -> str | None:
        if not self._model.is_local:
            return None
        label, request = "My own answer:" if prompt is self._own_answer else "Answer:", job.request
        choices = self._verdicts(job) if job.route.type == "verdict" else request.choices
        return self._form.grammar(job.route.type, choices, may_conflict=bool(request.checklist), label=label)

    def _messages(self, job: Job, document: str) -> tuple[BaseMessage, ...]:
        user = self._prompt.fill(
            "user",
            question=job.query.question.strip()
            if job.is_which or job.request.is_each
            else job.request.question.strip(),
            document=document,
            instructions=self.instructions(job),
            examples="\n\n".join(job.demonstrations),
            **self._fields,
        )
        return self.framed(job, user)

    def _again(self, job: Job, reply: str, prompt: Prompt) -> Sequence[BaseMessage]:
        return AIMessage(reply or "..."), HumanMessage(prompt.fill("retry", instructions=self.instructions(job)))


def _grounds(job: Job) -> Grounds:
    return Grounds(job.request.question, job.passages, job.request.texts)
