"""Build a LangChain chat model from the settings, or say what is missing."""

import os
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import Runnable, RunnableWithFallbacks
from langchain_core.runnables.base import RunnableBindingBase
from langchain_core.runnables.configurable import DynamicRunnable

from quoth.config import Settings
from quoth.errors import ConfigError, nearest
from quoth.extras import MODULES, require
from quoth.models.faults import raise_if_busy
from quoth.models.keys import HOMES, connection
from quoth.models.local import LLM_TYPE, local_name

DEFAULT_CONTEXT_WINDOW = 8192
# For a maker's model that LangChain does not list. If it is less, the provider says so and the prompt is shortened.
_HOSTED_CONTEXT_WINDOW = 128_000
_SNAPSHOT = re.compile(r"^ft:|:.*|-(?:\d{4}-\d\d-\d\d|\d{8}|latest)(?=$|:)")


def build(name: str, settings: Settings, **changed: Any) -> BaseChatModel:
    """The model `provider:model`, with `temperature` or `max_tokens` changed. Nothing is sent until it is invoked."""
    usual = {"temperature": settings.temperature, "max_tokens": reply_budget(settings, settings.context_window)}
    if weights := local_name(name):
        return _local(weights, settings, usual | changed)
    provider, _, model = name.partition(":")
    if not provider or not model:
        raise ConfigError(f"llm: expected provider:model, such as openai:gpt-5.4-mini, or local, not {name!r}.")
    if provider not in HOMES and (guess := nearest(provider, [*HOMES, "local"])):
        raise ConfigError(f"llm: unknown provider {provider!r}; did you mean {guess!r}?")
    if provider in HOMES and provider in MODULES:
        require(provider, f"llm: {name}")
    arguments = _arguments(provider, settings, usual | changed)
    arguments |= connection("llm", name, settings)

    from langchain.chat_models import init_chat_model

    try:
        chat: BaseChatModel = init_chat_model(model, model_provider=provider, **arguments)
    except Exception as error:  # every provider's package has its own errors
        cause = " ".join(str(error).split())
        if "Unsupported provider" in cause:
            cause = f"{provider!r} is not a provider. Put one in front, as in ollama:{name}."
        raise ConfigError(f"llm: cannot set up {name}: {cause}") from error
    return chat


def _local(weights: str, settings: Settings, parameters: dict[str, Any]) -> BaseChatModel:
    require("local", "llm: a local model")
    from quoth.models.local.chat import ChatLocal

    window = settings.context_window or DEFAULT_CONTEXT_WINDOW
    return ChatLocal(
        model=weights, num_ctx=window, threads=settings.threads, cache_dir=settings.cache_dir, **parameters
    )


def is_local(chat: Runnable[Any, Any]) -> bool:
    return getattr(chat, "_llm_type", None) == LLM_TYPE


def _arguments(provider: str, settings: Settings, parameters: dict[str, Any]) -> dict[str, Any]:
    arguments = {name: value for name, value in parameters.items() if value is not None}
    if provider == "ollama":
        # Without num_ctx the server picks a window.
        window = settings.context_window or DEFAULT_CONTEXT_WINDOW
        limits = {"num_ctx": window, "num_predict": min(arguments.pop("max_tokens"), window)}
        hooks = {"event_hooks": {"response": [raise_if_busy]}}
        return arguments | limits | {"sync_client_kwargs": hooks}
    # Quoth does the retrying, since a client would also repeat what can never pass.
    return arguments | {"max_retries": 0}


def reply_budget(settings: Settings, window: int | None) -> int:
    """The most tokens that a reply may have. In a small window it leaves two thirds for the prompt."""
    return min(settings.max_tokens, window // 3) if window else settings.max_tokens


def unwrapped(model: Runnable[Any, Any]) -> Iterator[Runnable[Any, Any]]:
    """The models behind `bind`, `with_retry`, `with_fallbacks` and `configurable_fields`."""
    if isinstance(model, RunnableWithFallbacks):
        yield from (inner for one in model.runnables for inner in unwrapped(one))
    elif isinstance(model, RunnableBindingBase | DynamicRunnable):
        yield from unwrapped(model.default if isinstance(model, DynamicRunnable) else model.bound)
    else:
        yield model


def stated_window(chat: Runnable[Any, Any]) -> int | None:
    profile = getattr(chat, "profile", None) or {}
    window: int | None = getattr(chat, "num_ctx", None) or profile.get("max_input_tokens")
    return window


def likely_window(chat: Runnable[Any, Any]) -> int | None:
    """Failing a stated one, that of the model of which this is a dated or tuned snapshot."""
    if window := stated_window(chat):
        return window
    name = getattr(chat, "model_name", None) or getattr(chat, "model", None)
    provider = provider_of(chat)
    if provider in ("openai", "anthropic") and isinstance(name, str) and (plain := _SNAPSHOT.sub("", name)) != name:
        # It is built for its profile, and never called.
        window = stated_window(build(f"{provider}:{plain}", Settings(base_url="http://localhost")))
    return window or (_HOSTED_CONTEXT_WINDOW if is_hosted(chat) else None)


def provider_of(chat: Runnable[Any, Any]) -> str | None:
    """Which of the three clients that Quoth knows `chat` is, or derives from."""
    packages = {kind.__module__.partition(".")[0] for kind in type(chat).__mro__}
    return next((provider for provider in HOMES if f"langchain_{provider}" in packages), None)


def is_hosted(chat: Runnable[Any, Any]) -> bool:
    return urlsplit(address(chat)).hostname in (HOMES["openai"].host, HOMES["anthropic"].host)


def address(chat: Runnable[Any, Any]) -> str:
    """Where `chat` sends its prompts, wherever that was set."""
    if is_local(chat):
        return ""
    if client := getattr(chat, "root_client", None):
        return str(client.base_url)
    named = getattr(chat, "base_url", None) or getattr(chat, "anthropic_api_url", None)
    return str(named or os.environ.get("OLLAMA_HOST", ""))
