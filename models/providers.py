"""Build a LangChain chat model from the settings, or say what is missing."""

import os
from importlib.util import find_spec
from typing import Any

from langchain_core.language_models import BaseChatModel

from quoth.config import Settings
from quoth.errors import ConfigError, nearest
from quoth.models.faults import raise_if_busy

DEFAULT_CONTEXT_WINDOW = 8192
_KEYS = {"openai": "OPENAI_API_KEY", "anthropic": "ANTHROPIC_API_KEY"}
_KNOWN = ("openai", "anthropic", "ollama")


def build(name: str, settings: Settings) -> BaseChatModel:
    """The model `provider:model`. Nothing is sent until it is invoked."""
    provider, _, model = name.partition(":")
    if not provider or not model:
        raise ConfigError(f"llm: expected provider:model, such as openai:gpt-4o-mini, not {name!r}.")
    if provider not in _KNOWN and (guess := nearest(provider, _KNOWN)):
        raise ConfigError(f"llm: unknown provider {provider!r}; did you mean {guess!r}?")
    if provider in _KNOWN and not find_spec(f"langchain_{provider}"):
        raise ConfigError(f"llm: {name} needs a package; run `pip install langchain-{provider}`.")
    arguments = _arguments(provider, settings)

    from langchain.chat_models import init_chat_model

    try:
        chat: BaseChatModel = init_chat_model(model, model_provider=provider, **arguments)
    except Exception as error:  # every provider's package has its own errors
        cause = " ".join(str(error).split())
        if "Unsupported provider" in cause:
            cause = f"{provider!r} is not a provider. Put one in front, as in ollama:{name}."
        raise ConfigError(f"llm: cannot set up {name}: {cause}") from error
    return chat


def _arguments(provider: str, settings: Settings) -> dict[str, Any]:
    arguments: dict[str, Any] = {"temperature": settings.temperature}
    if settings.base_url:
        arguments["base_url"] = settings.base_url
    if provider == "ollama":
        # Without num_ctx the server picks a window, and may cut a longer prompt without a word.
        window = settings.context_window or DEFAULT_CONTEXT_WINDOW
        limits = {"num_ctx": window, "num_predict": reply_budget(settings, window)}
        hooks = {"event_hooks": {"response": [raise_if_busy]}}
        return arguments | limits | {"client_kwargs": {"timeout": settings.timeout}, "sync_client_kwargs": hooks}
    if provider in _KEYS and not os.environ.get(_KEYS[provider]):
        if not settings.base_url:
            raise ConfigError(
                f"llm: {settings.llm} needs a key; set {_KEYS[provider]}, or set base_url for a server of your own."
            )
        arguments["api_key"] = "none"  # local servers need no key, but the client insists on one
    reply = reply_budget(settings, settings.context_window)
    return arguments | {"timeout": settings.timeout, "max_retries": settings.retries, "max_tokens": reply}


def reply_budget(settings: Settings, window: int | None) -> int:
    """The most tokens that a reply may have. In a small window it leaves two thirds for the prompt."""
    return min(settings.max_tokens, window // 3) if window else settings.max_tokens


def address(chat: BaseChatModel) -> str:
    """Where `chat` sends its prompts, wherever that was set."""
    if client := getattr(chat, "root_client", None):
        return str(client.base_url)
    named = getattr(chat, "base_url", None) or getattr(chat, "anthropic_api_url", None)
    return str(named or os.environ.get("OLLAMA_HOST", ""))
