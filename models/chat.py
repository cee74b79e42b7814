"""A chat model behind the limits on concurrency and rate, and the reply cache."""

import math
import re
import string
import threading
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.rate_limiters import InMemoryRateLimiter
from langchain_core.runnables import RunnableConfig

from quoth.answers import Usage
from quoth.config import Settings
from quoth.models import providers
from quoth.models.faults import KEY_PAUSE, Fault
from quoth.storage import REPLIES, Store, digest

_CUT_OFF = {"length", "max_tokens", "max_output_tokens", "model_context_window_exceeded"}
_STOP_FIELDS = ("normalized_finish_reason", "finish_reason", "stop_reason", "done_reason")
_FURTHER_ROUNDS = 5
# In seconds: how long a reply shows that the provider is up.
_ALIVE = 2
_COSTLY = re.compile(r"[\d\W]")
_CHEAP = f"{string.ascii_letters}_ ".encode()


class CallFailedError(Exception):
    """The provider gave no reply."""


class TooLongError(CallFailedError):
    """The provider refused the prompt for its length."""


class Reply(NamedTuple):
    text: str
    cut_off: bool
    usage: Usage


class Call(NamedTuple):
    """A call that is about to be made, with an estimate of its prompt's tokens and the most that its reply may have."""

    send: Callable[[], Reply]
    prompt_tokens: int
    reply_tokens: int
    questions: int


# Counts calls, and may refuse one or answer in the model's place.
Meter = Callable[[Call], Reply]


def estimated_tokens(text: str) -> int:
    """An estimate on the high side, because providers' tokenizers differ and some need a download.

    Prose has about four bytes a token, but a digit or a mark is often a token by itself.
    """
    data = text.encode()
    costly = len(_COSTLY.findall(data.translate(None, _CHEAP).decode()))
    return math.ceil((len(data) - costly) / 3.6) + costly


def prompt_size(messages: Sequence[BaseMessage]) -> int:
    return sum(estimated_tokens(message.text) + 4 for message in messages)


class ChatModel:
    def __init__(self, llm: str | BaseChatModel, settings: Settings) -> None:
        self._model = providers.build(llm, settings) if isinstance(llm, str) else llm
        self.name = llm if isinstance(llm, str) else type(llm).__name__
        stated = getattr(self._model, "num_ctx", None) or (self._model.profile or {}).get("max_input_tokens")
        window = settings.context_window or stated or providers.DEFAULT_CONTEXT_WINDOW
        self._reply_budget = providers.reply_budget(settings, window)
        self.prompt_budget: int = window - self._reply_budget
        self._slots = threading.BoundedSemaphore(settings.concurrency)
        rate = settings.requests_per_second
        self._limiter = rate and InMemoryRateLimiter(requests_per_second=rate, check_every_n_seconds=0.02)
        self._is_ollama = self.name.startswith("ollama:")
        # Ollama's client is the one that does not retry by itself.
        self._retries = settings.retries if self._is_ollama else 0
        self._rounds = _FURTHER_ROUNDS if settings.retries and isinstance(llm, str) else 0
        self._replied, self._refused, self._refusal = -math.inf, -math.inf, ""
        # An object's parameters cannot be known from outside, so its replies are never cached.
        self._cache = Store(settings.cache_dir, REPLIES) if settings.cache_replies and isinstance(llm, str) else None
        self._identity = [
            self.name,
            providers.address(self._model),
            settings.temperature,
            settings.max_tokens,
            window,
        ]

    def call(self, messages: Sequence[BaseMessage], config: RunnableConfig, questions: int = 1) -> Reply:
        """Through the Meter that `config` holds under "meter", if any. `questions` is how many the prompt asks."""
        if self._cache and isinstance(text := self._cache.get(self._key(messages)), str):
            return Reply(text, False, Usage(cached_calls=1))
        send = partial(self._send, messages, config)
        meter: Meter | None = config.get("configurable", {}).get("meter")
        return meter(Call(send, prompt_size(messages), self._reply_budget, questions)) if meter else send()

    def _send(self, messages: Sequence[BaseMessage], config: RunnableConfig) -> Reply:
        message = self._invoke(messages, config)
        stops = {str(message.response_metadata.get(field)).lower() for field in _STOP_FIELDS}
        if refusal := message.additional_kwargs.get("refusal"):
            raise CallFailedError(f"{self.name}: the model gave a refusal: {str(refusal)[:200]!r}")
        if stops & {"content_filter", "refusal"}:
            raise CallFailedError(f"{self.name}: a refusal: the provider's content filter stopped the reply.")
        used = message.usage_metadata or {"input_tokens": 0, "output_tokens": 0}
        usage = Usage(calls=1, input_tokens=used["input_tokens"], output_tokens=used["output_tokens"])
        return Reply(str(message.text), bool(stops & _CUT_OFF), usage)

    def keep(self, messages: Sequence[BaseMessage], reply: Reply) -> None:
        """Cache a reply that proved readable. A bad one is not kept, so that asking again can succeed."""
        if self._cache and reply.usage.calls and not reply.cut_off:
            self._cache.put(self._key(messages), reply.text)

    def shrink(self, budget: int) -> None:
        """Spare later questions the refusal by which this budget was found."""
        self.prompt_budget = min(self.prompt_budget, budget)

    def _key(self, messages: Sequence[BaseMessage]) -> str:
        return digest(self._identity, [(message.type, message.content) for message in messages])

    def _invoke(self, messages: Sequence[BaseMessage], config: RunnableConfig, attempt: int = 0) -> AIMessage:
        # LangGraph would otherwise stream the reply to a chat's user, before its quotes are checked.
        unstreamed: RunnableConfig = {**config, "tags": [*config.get("tags", ()), "nostream"]}
        with self._slots:
            if (began := time.monotonic()) < self._refused + KEY_PAUSE:
                raise CallFailedError(self._refusal)
            if self._limiter:
                self._limiter.acquire()
            try:
                message = self._model.invoke(list(messages), unstreamed)
                # Ollama streams, and its client takes a stream that just stops for a whole reply.
                if self._is_ollama and not message.response_metadata.get("done"):
                    raise ConnectionError("the connection closed before the reply's end")
                self._replied = time.monotonic()
                return message
            except Exception as error:  # any provider's error is this one question's failure
                fault, where = Fault(error), re.sub(r"//[^/]*@", "//", providers.address(self._model))
                described = f"{self.name}{f' at {where}' if where else ''}: {fault}"
                if fault.is_of_the_key:
                    self._refusal, self._refused = described, time.monotonic()
                # A provider that answers others meanwhile is not down, and this call was only unlucky.
                allowed = self._retries + self._rounds * (self._replied > began - _ALIVE)
                if attempt >= allowed or not fault.may_pass:
                    raise (TooLongError if fault.is_too_long else CallFailedError)(described) from error
        time.sleep(fault.wait or min(0.5 * 2**attempt, 8))
        return self._invoke(messages, config, attempt + 1)
