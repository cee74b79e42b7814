"""The address and the key that a provider's client gets. A key goes only to the server for which it was set."""

import os
from typing import Any, Literal, NamedTuple
from urllib.parse import urlsplit

from quoth.config import Settings
from quoth.errors import ConfigError


class Home(NamedTuple):
    """A provider's own host, and the variables from which its client takes a key and another address."""

    host: str
    key: str
    addresses: tuple[str, ...]


HOMES = {
    "openai": Home("api.openai.com", "OPENAI_API_KEY", ("OPENAI_BASE_URL", "OPENAI_API_BASE")),
    "anthropic": Home("api.anthropic.com", "ANTHROPIC_API_KEY", ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_URL")),
    "ollama": Home("ollama.com", "OLLAMA_API_KEY", ("OLLAMA_HOST",)),
}
_SETTINGS = {"llm": ("base_url", "api_key"), "embeddings": ("embeddings_url", "embeddings_api_key")}


def connection(setting: Literal["llm", "embeddings"], name: str, settings: Settings) -> dict[str, Any]:
    """The arguments that say where the client of `provider:model` calls, with which key, and how long it waits."""
    provider, (url_setting, key_setting) = name.partition(":")[0], _SETTINGS[setting]
    url, secret, home = getattr(settings, url_setting), getattr(settings, key_setting), HOMES.get(provider)
    key = secret.get_secret_value() if secret else None
    # Without one, the client would send the provider's.
    if not key and url and not (home and os.environ.get(home.key) and _is_home(url, home)):
        key = "none"
    arguments: dict[str, Any] = {"base_url": url} if url else {}
    if provider == "ollama":
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        return arguments | {"client_kwargs": {"timeout": settings.timeout, "headers": headers}}
    if home and not key and not os.environ.get(home.key):
        raise ConfigError(f"{setting}: {name} needs a key; set {home.key}, or {url_setting} for a server of your own.")
    if home or setting == "llm":
        # LangChain keeps one pool of connections for each timeout, and a forked worker must not use its parent's.
        arguments["timeout"] = settings.timeout + os.getpid() * 1e-9 if home else settings.timeout
    return arguments | ({"api_key": key} if key else {})


def _is_home(url: str, home: Home) -> bool:
    """An address in the provider's own variable was set together with the key."""
    known = [f"https://{home.host}", *(os.environ.get(name, "") for name in home.addresses)]
    return urlsplit(url)[:2] in [urlsplit(one)[:2] for one in known]
