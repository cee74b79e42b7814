"""A chat model behind the limits on concurrency and rate, retries, and the reply cache."""

import math
import threading
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from langchain_core.messages import BaseMessage
from langchain_core.rate_limiters import InMemoryRateLimiter
from langchain_core.runnables import RunnableConfig

from quoth.answers import Usage
from quoth.cancellation import CancelledError, raise_if_cancelled
from quoth.config import Settings
from quoth.errors import ConfigError
from quoth.forks import PerProcess
from quoth.models import providers
from quoth.models.client import Client, Reply
from quoth.models.conversion import identity
from quoth.models.faults import KEY_PAUSE, CallFailedError, Fault, TooLongError
from quoth.models.local import local_name
from quoth.models.tokens import prompt_size
from quoth.storage import REPLIES, Store, digest

_FURTHER_ROUNDS = 5
# In seconds: how long a reply shows that the provider is up.
_ALIVE = 2
# The caps that a model gets in turn if its reasoning uses up the default.
_REASONING_TOKENS = (8192, 32_768)


class Call(NamedTuple):
    """A call that is about to be made, with an estimate of its prompt's tokens and the most that its reply may have."""

    send: Callable[[], Reply]
    prompt_tokens: int
    reply_tokens: int
    questions: int


# Counts calls, and may refuse one or answer in the model's place.
Meter = Callable[[Call], Reply]


class ChatModel:
    def __init__(self, llm: object, settings: Settings) -> None:
        self._client, is_named = Client(llm, settings), isinstance(llm, str)
        self.name, models = self._client.name, self._client.models
        # It runs in this process, slowly, and its replies can be held to a grammar.
        self.is_local = self._client.is_local
        # Any of several fallbacks may get the prompt.
        likely = [settings.context_window or providers.likely_window(model) for model in models]
        window = min(one or providers.DEFAULT_CONTEXT_WINDOW for one in likely)
        self._reply_budget = providers.reply_budget(settings, window)
        self.prompt_budget: int = window - self._reply_budget
        self._window = window if all(likely) else math.inf
        self._raised: int | None = None
        self._may_raise = is_named and "max_tokens" not in settings.model_fields_set
        self._slots = PerProcess(partial(threading.BoundedSemaphore, settings.concurrency))
        rate = settings.requests_per_second
        self._limiter = rate and InMemoryRateLimiter(requests_per_second=rate, check_every_n_seconds=0.02)
        # An object has its own retries.
        self._retries = settings.retries * is_named
        self._replied, self._refused, self._refusal = -math.inf, -math.inf, ""
        # An object's parameters cannot be known from outside, so its replies are never cached.
        self._cache = Store(settings.cache_dir, REPLIES) if settings.cache_replies and is_named else None
        stated = settings.context_window or providers.stated_window(models[0]) or providers.DEFAULT_CONTEXT_WINDOW
        self._identity = [self.name, self._client.address, settings.temperature, settings.max_tokens, stated]
        self._identity += [identity(weights)] if (weights := local_name(llm)) else []

    def call(
        self, messages: Sequence[BaseMessage], config: RunnableConfig, questions: int = 1, grammar: str | None = None
    ) -> Reply:
        """Through the Meter that `config` holds under "meter", if any. `questions` is how many the prompt asks."""
        if self._cache and isinstance(text := self._cache.get(self._key(messages)), str):
            return Reply(text, False, Usage(cached_calls=1))
        meter: Meter = config.get("configurable", {}).get("meter") or (lambda call: call.send())
        size = prompt_size(messages)

        def capped(cap: int | None) -> Reply:
            # In steps, so that few clients are built.
            cap = cap and int(max(min(cap, (self._window - size) // 512 * 512), self._reply_budget))
            send = partial(self._send, partial(self._client.send, messages, config, cap, grammar))
            return meter(Call(send, size, cap or self._reply_budget, questions))

        reply = capped(used := self._raised)
        for cap in _REASONING_TOKENS if self._may_raise else ():
            if reply.is_starved and (used or self._reply_budget) < min(cap, self._window - size - 512):
                try:
                    longer = capped(used := cap)
                except CallFailedError:
                    # The provider may not allow such a cap.
                    break
                reply, self._raised = longer._replace(usage=reply.usage + longer.usage), cap
        return reply

    def keep(self, messages: Sequence[BaseMessage], reply: Reply) -> None:
        """Cache a reply that proved readable. A bad one is not kept, so that asking again can succeed."""
        if self._cache and reply.usage.calls and not reply.cut_off:
            self._cache.put(self._key(messages), reply.text)

    def shrink(self, budget: int) -> None:
        """Spare later questions the refusal by which this budget was found."""
        self.prompt_budget = min(self.prompt_budget, budget)

    def _key(self, messages: Sequence[BaseMessage]) -> str:
        return digest(self._identity, [(message.type, message.content) for message in messages])

    def _send(self, send: Callable[[], Reply], attempt: int = 0) -> Reply:
        with self._slots():
            if (began := time.monotonic()) < self._refused + KEY_PAUSE:
                raise CallFailedError(self._refusal)
            if self._limiter:
                self._limiter.acquire()
            raise_if_cancelled()
            try:
                reply = send()
                self._replied = time.monotonic()
                return reply
            except (CallFailedError, CancelledError, ConfigError):
                raise
            except Exception as error:  # any provider's error is this one question's failure
                fault = Fault(error)
                described = self._client.described(fault)
                if fault.is_of_the_key:
                    self._refusal, self._refused = described, time.monotonic()
                if fault.is_too_long:
                    raise TooLongError(described, fault.allowed_share) from error
                # A provider that answers others meanwhile is not down, and this call was only unlucky.
                rounds = 1 + _FURTHER_ROUNDS * (bool(self._retries) and self._replied > began - _ALIVE)
                if attempt + 1 >= rounds * (self._retries + 1) or not fault.may_pass:
                    raise CallFailedError(described, may_pass=fault.may_pass) from error
        time.sleep(fault.wait or min(0.5 * 2**attempt, 8))
        return self._send(send, attempt + 1)
