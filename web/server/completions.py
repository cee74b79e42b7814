"""OpenAI's protocol for chat: /v1/models and /v1/chat/completions."""

import json
import secrets
import time
from collections.abc import AsyncIterator
from typing import Any, Literal

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import JSONResponse, StreamingResponse
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage
from pydantic import ConfigDict, Field

from quoth.chains.chat import Chat, Messages, messages_of
from quoth.errors import InputError, QuothError, UnavailableError
from quoth.web.bodies import Body, Conditions
from quoth.web.offer import Offer
from quoth.web.server.problems import body_of, status_of

MODEL = "quoth"
Fields = dict[str, Any]


class Lenient(Body):
    """Clients send `temperature`, `tools` and the like to any model. They mean nothing here."""

    model_config = ConfigDict(extra="ignore")


class Part(Lenient):
    type: str
    text: str = ""


class Said(Lenient):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str | list[Part] | None = None

    def message(self) -> BaseMessage:
        parts = self.content if isinstance(self.content, list) else [Part(type="text", text=self.content or "")]
        if self.role == "user" and any(part.type != "text" for part in parts):
            raise InputError("a message may hold text only.")
        return (HumanMessage if self.role == "user" else AIMessage)("\n".join(part.text for part in parts))


class StreamOptions(Lenient):
    include_usage: bool | None = None


class Completion(Lenient):
    model: str = Field(default=MODEL, examples=[MODEL])
    messages: list[Said] = Field(examples=[[{"role": "user", "content": "How long is parental leave?"}]])
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    n: Literal[1] | None = None
    filter: Conditions = None


def routes(offer: Offer) -> APIRouter:
    router = APIRouter(tags=["OpenAI's protocol"])
    card = {"id": MODEL, "object": "model", "created": int(time.time()), "owned_by": "quoth"}

    @router.get("/models")
    async def models() -> Fields:
        return {"object": "list", "data": [card]}

    @router.get("/models/{name}")
    async def model(name: str) -> Fields:
        _require_own(name)
        return card

    @router.post("/chat/completions", responses={200: {"content": {"text/event-stream": {}}}})
    async def complete(body: Completion) -> Response:
        """Answer the last message from the index. The reply's `answer` holds the evidence."""
        _require_own(body.model)
        messages = messages_of([one.message() for one in body.messages if one.role in ("user", "assistant")])
        chat = offer.qa.as_chat(filter=offer.narrowed(body.filter))
        head = {"id": f"chatcmpl-{secrets.token_hex(12)}", "created": int(time.time()), "model": MODEL}
        if body.stream:
            with_usage = bool(body.stream_options and body.stream_options.include_usage)
            return StreamingResponse(_events(chat, messages, head, with_usage), media_type="text/event-stream")
        reply = await chat.ainvoke(messages)
        choice = {"index": 0, "message": {"role": "assistant", "content": reply.text}, "finish_reason": "stop"}
        rest = {"choices": [choice], "usage": _usage(reply), "answer": _answer(reply)}
        return JSONResponse({**head, "object": "chat.completion", **rest})

    return router


def _require_own(name: str) -> None:
    if name != MODEL:
        raise HTTPException(404, f"the only model here is {MODEL!r}.")


async def _events(chat: Chat, messages: Messages, head: Fields, with_usage: bool) -> AsyncIterator[str]:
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
    yield event({}, "stop", answer=answer)
    if with_usage:
        yield event(None, usage=_usage(chunks[-1]))
    yield "data: [DONE]\n\n"


def _answer(reply: AIMessage) -> Fields | None:
    """A failure is an error here, since a client would show any text as the answer."""
    answer: Fields | None = reply.response_metadata.get("answer")
    if answer and answer["status"] == "failed":
        raise UnavailableError(answer["error"])
    return answer


def _usage(reply: AIMessage) -> dict[str, int]:
    used = reply.usage_metadata
    asked, given = (used["input_tokens"], used["output_tokens"]) if used else (0, 0)
    return {"prompt_tokens": asked, "completion_tokens": given, "total_tokens": asked + given}
