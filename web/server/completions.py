"""OpenAI's protocol for chat: /v1/models and /v1/chat/completions."""

import json
import secrets
import time
from collections.abc import AsyncIterator
from typing import Any, Literal

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import JSONResponse, StreamingResponse
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.runnables import Runnable, RunnableLambda
from openai.types.chat.completion_create_params import CompletionCreateParamsBase
from pydantic import ConfigDict, Field, model_validator

from quoth.chains.chat.conversation import Messages, messages_of
from quoth.errors import InputError, QuothError, UnavailableError
from quoth.web.bodies import Body, Conditions
from quoth.web.dependencies import CurrentService
from quoth.web.server import title_requests
from quoth.web.server.problems import LastingError, body_of, status_of

MODEL = "quoth"
Fields = dict[str, Any]
# OpenAI's, and those that front ends send to a local server.
_PARAMETERS = {*CompletionCreateParamsBase.__annotations__, "top_k", "min_p", "repetition_penalty", "repeat_penalty"}
_CARD = {"id": MODEL, "object": "model", "created": int(time.time()), "owned_by": "quoth"}

router = APIRouter(tags=["OpenAI's protocol"])


class Lenient(Body):
    """Clients send `temperature`, `tools` and the like to any model. They mean nothing here."""

    model_config = ConfigDict(extra="ignore")


class Part(Lenient):
    type: str
    text: str = ""


class Message(Lenient):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str | list[Part] | None = None

    @property
    def parts(self) -> list[Part]:
        return self.content if isinstance(self.content, list) else [Part(type="text", text=self.content or "")]

    @property
    def text(self) -> str:
        return "\n".join(part.text for part in self.parts if part.text)


class StreamOptions(Lenient):
    include_usage: bool | None = None


class Completion(Lenient):
    model: str = Field(default=MODEL, examples=[MODEL])
    messages: list[Message] = Field(examples=[[{"role": "user", "content": "How long is parental leave?"}]])
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    n: Literal[1] | None = None
    filter: Conditions = None

    @model_validator(mode="before")
    @classmethod
    def _has_known_fields(cls, given: Any) -> Any:
        """A name such as `tenant` must not be taken for one more parameter that means nothing here."""
        for name in given if isinstance(given, dict) else ():
            if name not in cls.model_fields and name not in _PARAMETERS:
                raise ValueError(f"unknown field {name[:60]!a}; to narrow the search, give `filter`")
        return given


@router.get("/models")
async def models() -> Fields:
    return {"object": "list", "data": [_CARD]}


@router.get("/models/{name}")
async def model(name: str) -> Fields:
    _require_own(name)
    return _CARD


@router.post("/chat/completions", responses={200: {"content": {"text/event-stream": {}}}})
async def complete(body: Completion, service: CurrentService) -> Response:
    """Answer the last message from the index. The reply's `answer` holds the evidence."""
    _require_own(body.model)
    service.require_index()
    said = [one for one in body.messages if one.role in ("user", "assistant")]
    # A front end sends the whole conversation each time, so one picture in it must not end it.
    if said and any(part.type != "text" for part in said[-1].parts):
        raise InputError("the last message may hold text only.")
    turns = [(HumanMessage if one.role == "user" else AIMessage)(one.text) for one in said]
    chat: Runnable[Any, AIMessage] = service.qa.as_chat(filter=body.filter)
    if (title := title_requests.reply([(one.role, one.text) for one in body.messages])) is None:
        messages = messages_of(turns)
    else:
        chat, messages = RunnableLambda(lambda _: AIMessage(title)), ()
    head = {"id": f"chatcmpl-{secrets.token_hex(12)}", "created": int(time.time()), "model": MODEL}
    if body.stream:
        with_usage = bool(body.stream_options and body.stream_options.include_usage)
        return StreamingResponse(_events(chat, messages, head, with_usage), media_type="text/event-stream")
    reply = await chat.ainvoke(messages)
    choice = {"index": 0, "message": {"role": "assistant", "content": reply.text}, "finish_reason": "stop"}
    rest = {"choices": [choice], "usage": _usage(reply), "answer": _answer(reply), "intent": _intent(reply)}
    return JSONResponse({**head, "object": "chat.completion", **rest})


def _require_own(name: str) -> None:
    if name != MODEL:
        raise HTTPException(404, f"the only model here is {MODEL!r}.")


async def _events(
    chat: Runnable[Any, AIMessage], messages: Messages, head: Fields, with_usage: bool
) -> AsyncIterator[str]:
    """Each step is a comment, which clients pass over and which keeps the connection open."""

    def event(delta: Fields | None, stop: str | None = None, **more: Any) -> str:
        choices = [] if delta is None else [{"index": 0, "delta": delta, "finish_reason": stop}]
        return f"data: {json.dumps({**head, 'object': 'chat.completion.chunk', 'choices': choices, **more})}\n\n"

    yield event({"role": "assistant", "content": ""})
    try:
        chunks = []
        async for chunk in chat.astream(messages):
            chunks.append(chunk)
            for step in chunk.response_metadata.get("steps", ()):
                yield f": {step}\n\n"
        answer = _answer(chunks[-1])
    except QuothError as error:
        yield f"data: {body_of(status_of(error), str(error))}\n\n"
        return
    for text in filter(None, (chunk.text for chunk in chunks)):
        yield event({"content": text})
    yield event({}, "stop", answer=answer, intent=_intent(chunks[-1]))
    if with_usage:
        yield event(None, usage=_usage(chunks[-1]))
    yield "data: [DONE]\n\n"


def _answer(reply: AIMessage) -> Fields | None:
    """A failure is an error here, since a client would show any text as the answer."""
    answer: Fields | None = reply.response_metadata.get("answer")
    if answer and answer["status"] == "failed":
        raise (UnavailableError if answer["retryable"] else LastingError)(answer["error"])
    return answer


def _intent(reply: AIMessage) -> str | None:
    return reply.response_metadata.get("intent")


def _usage(reply: AIMessage) -> dict[str, int]:
    used = reply.usage_metadata
    asked, given = (used["input_tokens"], used["output_tokens"]) if used else (0, 0)
    return {"prompt_tokens": asked, "completion_tokens": given, "total_tokens": asked + given}
