"""Tell someone who waits which step has begun."""

from collections.abc import Callable
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.runnables import RunnableConfig, ensure_config
from langchain_core.runnables.config import merge_configs

# The steps that take time, each with its words.
STEPS = {
    "resolve_follow_up": "Working out the question",
    "retrieve": "Finding passages",
    "read": "Reading",
    "ask_model": "Asking the chat model",
    "locate_quotes": "Checking the quotes",
    "check_evidence": "Checking the evidence",
}


class _Watcher(BaseCallbackHandler):
    run_inline = True

    def __init__(self, tell: Callable[[str], object]) -> None:
        self._tell = tell

    def on_chain_start(self, serialized: Any, inputs: Any, **kwargs: Any) -> None:
        if kwargs.get("name") in STEPS:
            self._tell(kwargs["name"])


def watched(config: RunnableConfig | None, tell: Callable[[str], object]) -> RunnableConfig:
    """`tell` gets a key of STEPS, on any thread."""
    return merge_configs(ensure_config(config), {"callbacks": [_Watcher(tell)]})
