"""The question that a conversation's last message asks, and the document that it asks it of."""

import re
from collections.abc import Sequence
from dataclasses import replace

from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage
from langchain_core.runnables import RunnableConfig

from quoth.chains.chat.citations import NO_QUESTION
from quoth.chains.collection.corpus import Corpus
from quoth.chains.collection.retrieval import Retrieval
from quoth.chains.job import Job
from quoth.chains.llm.steps import delimited
from quoth.chains.request import MAX_QUESTION_CHARACTERS
from quoth.chains.router import Router
from quoth.errors import UnavailableError
from quoth.models.chat import ChatModel
from quoth.models.faults import CallFailedError
from quoth.prompts import Prompt
from quoth.retrievers.selection import Selector
from quoth.retrievers.terms import content_terms
from quoth.tools.dialogue import Dialogue, State
from quoth.tools.follow_ups import Turn
from quoth.tools.intents import intent_of

# The turns that the state is worked out from, and those of them that a chat model is shown.
_TURNS, _SHOWN, _REPLY_CHARACTERS = 30, 6, 200
_SOURCE = re.compile(r'^\[\d+\] (.+?)(?:, (?:page|clause|line) \S+?)*(?:: "|$)', re.MULTILINE)


class FollowUps:
    """It keeps nothing between calls: the state is worked out again from the earlier messages."""

    def __init__(
        self, model: ChatModel | None, prompt: Prompt, retrieval: Retrieval, selector: Selector, router: Router
    ) -> None:
        self._model, self._prompt, self._retrieval = model, prompt, retrieval
        self._encoder, self._router = selector.encoder, router

    def resolve_follow_up(self, job: Job, config: RunnableConfig) -> Job:
        last, turns = job.request.question.strip(), _turns(job.request.history or ())
        if not turns or intent_of(last) != "question":
            return job

        def follow(corpus: Corpus) -> State:
            return Dialogue(corpus.directory, corpus.texts_with, self._encoder).state([*turns, Turn(last, "")])

        try:
            state = self._retrieval.within(job.request, follow)
        except UnavailableError as error:
            return job.unavailable(error)
        question = state.question
        if self._model and not state.is_switch:
            said = "\n".join(f"User: {turn.question}\nAssistant: {turn.reply}" for turn in turns[-_SHOWN:])
            asked = self._prompt.fill("user", document=delimited(said), question=last)
            try:
                reply = self._model.call([SystemMessage(self._prompt.fill("system")), HumanMessage(asked)], config)
            except CallFailedError:
                job = job.warned("The chat model failed to rewrite the follow-up, so that was done by rule.")
            else:
                rewritten, job = reply.text.strip().rpartition("\n")[2].strip('" '), replace(job, usage=reply.usage)
                question = rewritten if not reply.cut_off and _is_rewording(rewritten, last, said) else question
        request = self._router.completed(replace(job.request, question=question, about=state.sources))
        return replace(job, request=request, route=self._router.route(request))


def _turns(messages: Sequence[BaseMessage]) -> list[Turn]:
    """Without small talk. Of each reply, the opening line without its marks of sources."""
    turns: list[Turn] = []
    is_open = False
    for message in messages:
        text = message.text.strip()
        if message.type == "human":
            is_open = bool(text) and intent_of(text) == "question"
            turns += [Turn(text[:MAX_QUESTION_CHARACTERS], "")] * is_open
        elif message.type == "ai" and is_open and text:
            opening = re.sub(r"(?:\[\d\])+$", "", text.partition("\n")[0][:_REPLY_CHARACTERS])
            cited, is_open = set(_SOURCE.findall(text)), False
            turns[-1] = Turn(turns[-1].question, opening.strip(), cited.pop() if len(cited) == 1 else "")
            if text.startswith(NO_QUESTION["off_topic"]):
                turns.pop()
    return turns[-_TURNS:]


def _is_rewording(rewritten: str, last: str, said: str) -> bool:
    """A weak model answers instead, or repeats the question before."""
    new, own = content_terms(rewritten), content_terms(last)
    is_question = rewritten.endswith(("?", "？", "؟")) or rewritten == last
    keeps, invents = 2 * len(own & new) >= len(own), 2 * len(new - own - content_terms(said)) > len(new)
    return is_question and keeps and not invents and len(rewritten) <= MAX_QUESTION_CHARACTERS
