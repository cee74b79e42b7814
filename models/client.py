"""One request to a chat model, and what its reply shows: that it is whole, cut off, or read from a cut prompt."""

import logging
from collections.abc import Sequence
from typing import Any, NamedTuple

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.runnables import Runnable, RunnableConfig
from langchain_core.runnables.config import merge_configs

from quoth.answers import Usage
from quoth.config import Settings
from quoth.errors import ConfigError, without_passwords
from quoth.forks import PerProcess
from quoth.models import providers
from quoth.models.faults import CallFailedError, Fault, TooLongError
from quoth.models.tokens import fewest_tokens, prompt_size

Model = Runnable[Any, Any]
_CUT_OFF = ("length", "max_tokens", "max_output_tokens", "model_context_window_exceeded", "incomplete")
_STOP_FIELDS = ("normalized_finish_reason", "finish_reason", "stop_reason", "done_reason", "status", "done")
# A count below this is no window: it is a placeholder, or leaves out the server's cached prefix.
_SMALLEST_WINDOW = 100
_USUAL_WINDOWS = {2**power for power in range(11, 21)}


class Reply(NamedTuple):
    """`is_starved` says that it was cut off because the model spent its tokens on reasoning."""

    text: str
    cut_off: bool
    usage: Usage
    is_starved: bool = False


class Client:
    def __init__(self, llm: object, settings: Settings) -> None:
        if not isinstance(llm, str | Runnable):
            raise ConfigError(f"llm: expected provider:model or a LangChain chat model, not {type(llm).__name__}.")
        self._llm, self._settings = llm, settings
        self._built = PerProcess[dict[tuple[int | None, bool], Model]](dict)
        self._takes_temperature, self._longest = True, 0
        self.models = list(providers.unwrapped(self._model(None)))
        self.name = llm if isinstance(llm, str) else " or ".join(type(model).__name__ for model in self.models)
        self.address, self.is_local = providers.address(self.models[0]), all(map(providers.is_local, self.models))

    def send(
        self, messages: Sequence[BaseMessage], config: RunnableConfig, reply_tokens: int | None, grammar: str | None
    ) -> Reply:
        """`reply_tokens` replaces the setting. Raises the provider's errors, or CallFailedError for a bad reply."""
        had_temperature = self._takes_temperature
        try:
            model = self._model(reply_tokens)
            message = self._whole(model.bind(grammar=grammar) if grammar else model, messages, config)
        except Exception as error:
            # No list of the models that refuse it stays complete. One above 0 was its user's choice.
            is_default = isinstance(self._llm, str) and not self._settings.temperature
            if not (had_temperature and is_default and Fault(error).is_of_the_temperature):
                raise
            self._takes_temperature = False
            logging.getLogger("quoth").info("%s takes no temperature, so its own is used.", self.name)
            return self.send(messages, config, reply_tokens, grammar)
        return self._reply(message, messages)

    def described(self, cause: object) -> str:
        return f"{self.name}{f' at {without_passwords(self.address)}' if self.address else ''}: {cause}"

    def _model(self, reply_tokens: int | None) -> Model:
        if not isinstance(self._llm, str):
            return self._llm
        built, key = self._built(), (reply_tokens, self._takes_temperature)
        if key not in built:
            changed: dict[str, Any] = {"max_tokens": reply_tokens} if reply_tokens else {}
            built[key] = providers.build(
                self._llm, self._settings, **changed | ({} if key[1] else {"temperature": None})
            )
        return built[key]

    def _whole(self, model: Model, messages: Sequence[BaseMessage], config: RunnableConfig) -> AIMessage:
        stream = _StreamWatcher()
        # LangGraph would otherwise stream the reply to a chat's user, before its quotes are checked.
        message = model.invoke(list(messages), merge_configs(config, {"tags": ["nostream"], "callbacks": [stream]}))
        if not isinstance(message, AIMessage):
            raise TypeError(f"the model gave a {type(message).__name__}, not a message")
        # These clients take a stream that just stops for a whole reply. Ollama's always streams.
        kinds = set(map(providers.provider_of, self.models))
        if None not in kinds and (stream.began or kinds == {"ollama"}) and _stops(message) in ("", "in_progress"):
            raise ConnectionError("the connection closed before the reply's end")
        return message

    def _reply(self, message: AIMessage, messages: Sequence[BaseMessage]) -> Reply:
        stops, text = _stops(message), str(message.text)
        if refusal := message.additional_kwargs.get("refusal"):
            raise CallFailedError(f"{self.name}: the model gave a refusal: {str(refusal)[:200]!r}")
        if "content_filter" in stops or "refusal" in stops:
            raise CallFailedError(f"{self.name}: a refusal: the provider's content filter stopped the reply.")
        used: Any = message.usage_metadata or {"input_tokens": 0, "output_tokens": 0}
        usage = Usage(calls=1, input_tokens=used["input_tokens"], output_tokens=used["output_tokens"])
        if self._was_truncated(messages, usage):
            cause = (
                f"the server read only {usage.input_tokens:,} tokens of the prompt; set context_window to its window."
            )
            raise TooLongError(self.described(cause), usage.input_tokens / prompt_size(messages), usage)
        self._longest = max(self._longest, usage.input_tokens)
        cut_off = any(reason in stops for reason in _CUT_OFF)
        has_reasoned = used.get("output_token_details", {}).get("reasoning") or "<think" in text or not text.strip()
        return Reply(text, cut_off, usage, cut_off and bool(has_reasoned))

    def _was_truncated(self, messages: Sequence[BaseMessage], usage: Usage) -> bool:
        """Ollama cuts a prompt to its window without a word. Then it counts too few tokens, or just a window's."""
        read = usage.input_tokens
        if read < _SMALLEST_WINDOW or self.is_local or all(map(providers.is_hosted, self.models)):
            return False
        windows = _USUAL_WINDOWS | {self._settings.context_window}
        is_full = (
            bool({read, read + 1, read + usage.output_tokens} & windows) and read + usage.output_tokens > self._longest
        )
        return read < fewest_tokens(messages) or (is_full and read < prompt_size(messages))


class _StreamWatcher(BaseCallbackHandler):
    began = False

    def on_llm_new_token(self, token: Any, **kwargs: Any) -> None:
        self.began = True


def _stops(message: AIMessage) -> str:
    """The reasons for the reply's end, under any of their names. Chunks that repeat one have it joined to itself."""
    return " ".join(str(reason).lower() for field in _STOP_FIELDS if (reason := message.response_metadata.get(field)))
