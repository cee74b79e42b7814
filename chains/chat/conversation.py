"""A conversation in, a cited reply out."""

import asyncio
import re
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from functools import partial
from queue import SimpleQueue
from typing import Any

from langchain_core.messages import AIMessage, AIMessageChunk, AnyMessage, BaseMessage
from langchain_core.prompt_values import PromptValue
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
from langchain_core.runnables.config import ContextThreadPoolExecutor
from typing_extensions import TypedDict

from quoth.chains.chat.answerer import Answerer
from quoth.chains.chat.citations import Cited
from quoth.chains.chat.watching import watched
from quoth.chains.request import check_messages, check_question
from quoth.chains.scope import Scope, filter_of
from quoth.errors import InputError
from quoth.retrievers.filters import Filter
from quoth.rows import known_fields, refuse_unknown
from quoth.tools.intents import without_lead
from quoth.trace_privacy import guarded

Conversation = str | Sequence[Any] | Mapping[str, Any] | PromptValue
Messages = tuple[BaseMessage, ...]


class ChatInput(TypedDict, total=False):
    messages: list[AnyMessage]
    filter: dict[str, Any]


class Chat(Runnable[Conversation, AIMessage]):
    """Takes what a chat model takes, or {"messages": ...}. The Answer is in `response_metadata["answer"]`, as JSON.

    A stream gives a chunk with no text as each step begins, and the text once its quotes have been checked.
    """

    def __init__(self, qa: Answerer, scope: Scope) -> None:
        self._qa, self._scope = qa, scope

    @property
    def InputType(self) -> Any:
        return str | list[AnyMessage] | ChatInput

    def invoke(self, input: Conversation, config: RunnableConfig | None = None, **kwargs: Any) -> AIMessage:
        chain = self._chain(input, config, kwargs)
        return chain.invoke(messages_of(input), guarded(config, self._qa.settings.trace_content))

    async def ainvoke(self, input: Conversation, config: RunnableConfig | None = None, **kwargs: Any) -> AIMessage:
        chain = self._chain(input, config, kwargs)
        return await chain.ainvoke(messages_of(input), guarded(config, self._qa.settings.trace_content))

    def stream(self, input: Conversation, config: RunnableConfig | None = None, **kwargs: Any) -> Iterator[AIMessage]:
        steps: SimpleQueue[str | None] = SimpleQueue()
        pool = ContextThreadPoolExecutor(1)
        reply = pool.submit(self.invoke, input, watched(config, steps.put), **kwargs)
        pool.shutdown(wait=False)
        reply.add_done_callback(lambda _: steps.put(None))
        while step := steps.get():
            yield _begun(step)
        yield from _chunks(reply.result())

    async def astream(
        self, input: Conversation, config: RunnableConfig | None = None, **kwargs: Any
    ) -> AsyncIterator[AIMessage]:
        steps, loop = asyncio.Queue[str | None](), asyncio.get_running_loop()

        def tell(step: str | None) -> None:
            loop.call_soon_threadsafe(steps.put_nowait, step)

        reply = asyncio.create_task(self.ainvoke(input, watched(config, tell), **kwargs))
        reply.add_done_callback(lambda _: tell(None))
        try:
            while step := await steps.get():
                yield _begun(step)
            for chunk in _chunks(await reply):
                yield chunk
        finally:
            reply.cancel()

    def _chain(
        self, given: Conversation, config: RunnableConfig | None, keywords: Mapping[str, Any]
    ) -> Runnable[Messages, AIMessage]:
        scope = self._scope.narrowed(filter_of(config, keywords))
        if isinstance(given, Mapping):
            refuse_unknown(given, ChatInput.__annotations__)
            scope = scope.narrowed(Filter.of(known_fields(given, ["filter"]).get("filter")))
        return RunnableLambda(partial(self._reply, scope), partial(self._reply_async, scope), name="chat")

    def _reply(self, scope: Scope, messages: Messages, config: RunnableConfig) -> AIMessage:
        return _message(messages[-1].text, self._qa.cite(scope.asking(messages[-1].text, messages[:-1]), config))

    async def _reply_async(self, scope: Scope, messages: Messages, config: RunnableConfig) -> AIMessage:
        return _message(messages[-1].text, await self._qa.acite(scope.asking(messages[-1].text, messages[:-1]), config))


def messages_of(given: Conversation) -> Messages:
    """Refuses a conversation that does not end in a question."""
    messages = check_messages(given.get("messages") if isinstance(given, Mapping) else given)
    if not messages or messages[-1].type != "human":
        raise InputError("the last message must be the user's.")
    check_question(messages[-1].text)
    return messages


def _message(last: str, cited: Cited) -> AIMessage:
    """A follow-up may be misread, so the reply says what was answered."""
    answer, usage = cited.answer, cited.answer.usage
    if answer.intent in ("greeting", "thanks", "farewell"):
        return AIMessage(cited.text, response_metadata={"intent": answer.intent})
    taken = "" if without_lead(answer.question) == without_lead(last) else f"\n\nQuestion taken as: {answer.question}"
    tokens = usage.input_tokens, usage.output_tokens
    return AIMessage(
        cited.text + taken,
        response_metadata={"intent": answer.intent, "answer": answer.model_dump(mode="json")},
        usage_metadata={"input_tokens": tokens[0], "output_tokens": tokens[1], "total_tokens": sum(tokens)},
    )


def _begun(step: str) -> AIMessageChunk:
    return AIMessageChunk(content="", response_metadata={"steps": [step]})


def _chunks(reply: AIMessage) -> Iterator[AIMessageChunk]:
    yield from (AIMessageChunk(content=line) for line in re.findall(r".+\n*", reply.text))
    yield AIMessageChunk(
        content="",
        response_metadata=reply.response_metadata,
        usage_metadata=reply.usage_metadata,
        chunk_position="last",
    )
