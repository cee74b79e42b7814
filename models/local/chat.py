"""The local model as a LangChain chat model."""

import re
from functools import cached_property
from pathlib import Path
from typing import Any

from langchain_core.callbacks import CallbackManagerForLLMRun
from langchain_core.exceptions import ContextOverflowError
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, convert_to_openai_messages
from langchain_core.outputs import ChatGeneration, ChatResult
from platformdirs import user_cache_path
from pydantic import Field

from quoth.errors import ConfigError
from quoth.models.conversion import converted
from quoth.models.local import DEFAULT_MODEL, LLM_TYPE
from quoth.models.local.runtime import Runtime, shared
from quoth.models.t5 import usable_cores
from quoth.rows import from_home

# Where a control token of the usual chat templates begins. The engine would obey one that stands in a document.
_CONTROL = re.compile(
    r"(?<=<)(?=[|｜]|/?(?:s|[be]os|think|(?:start|end)_of_turn)>)|"
    r"(?<=\[)(?=/?(?:INST|SYSTEM_PROMPT)\])"
)


class ChatLocal(BaseChatModel):
    """`model` is a GGUF file, or a checkpoint's name or folder. `invoke` takes a `grammar`, in GBNF, for the reply."""

    model: str = DEFAULT_MODEL
    num_ctx: int = 8192
    max_tokens: int = 1024
    temperature: float = 0
    threads: int | None = None
    cache_dir: Path = Field(default_factory=lambda: user_cache_path("quoth"))

    def model_post_init(self, context: Any) -> None:
        if self._is_file and not from_home(self.model).is_file():
            raise ConfigError(f"llm: there is no file {self.model}.")

    @property
    def _llm_type(self) -> str:
        return LLM_TYPE

    @property
    def _identifying_params(self) -> dict[str, Any]:
        return self.model_dump(include={"model", "num_ctx", "max_tokens", "temperature"})

    @property
    def _is_file(self) -> bool:
        return self.model.lower().endswith(".gguf")

    @cached_property
    def _runtime(self) -> Runtime:
        file = from_home(self.model) if self._is_file else converted(self.model, self.cache_dir, "llm") / "model.gguf"
        return shared(file, self.num_ctx, self.threads or usable_cores())

    def _get_invocation_params(self, stop: list[str] | None = None, **kwargs: Any) -> dict[str, Any]:
        """These are traced, and a grammar holds the user's choices."""
        return super()._get_invocation_params(stop, **{name: one for name, one in kwargs.items() if name != "grammar"})

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: CallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> ChatResult:
        turns = [
            {"role": turn["role"], "content": _CONTROL.sub("\u200b", message.text)}
            for turn, message in zip(convert_to_openai_messages(messages), messages, strict=True)
        ]
        request = {
            "messages": turns,
            "max_tokens": self.max_tokens,
            "temperature": self.temperature,
            "stop": stop or [],
        }
        chunks = self._runtime.complete(request | {"chat_template_kwargs": {"enable_thinking": False}} | kwargs)
        if error := next((chunk["error"] for chunk in chunks if "error" in chunk), None):
            is_too_long = error.get("type") == "exceed_context_size_error"
            raise (ContextOverflowError if is_too_long else RuntimeError)(error["message"])
        return ChatResult(generations=[ChatGeneration(message=_message(chunks))])


def _message(chunks: list[dict[str, Any]]) -> AIMessage:
    choices, used = [choice for chunk in chunks for choice in chunk["choices"]], chunks[-1]["usage"]
    return AIMessage(
        "".join(choice["delta"].get("content") or "" for choice in choices),
        response_metadata={"finish_reason": choices[-1]["finish_reason"]},
        usage_metadata={
            "input_tokens": used["prompt_tokens"],
            "output_tokens": used["completion_tokens"],
            "total_tokens": used["total_tokens"],
            "input_token_details": {"cache_read": used["prompt_tokens_details"]["cached_tokens"]},
        },
    )
