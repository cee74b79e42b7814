"""What LangSmith is told of Quoth's steps: an outline with no user text, unless `trace_content` is set."""

import re
from collections.abc import Mapping
from typing import Any, Protocol, runtime_checkable

from langchain_core.callbacks import BaseCallbackHandler, BaseCallbackManager, CallbackManager
from langchain_core.runnables import RunnableConfig, ensure_config
from langchain_core.tracers.context import tracing_v2_callback_var
from langchain_core.tracers.langchain import LangChainTracer
from langchain_core.tracers.schemas import Run
from langsmith import get_tracing_context
from langsmith.utils import tracing_is_enabled

from quoth.errors import without_passwords
from quoth.trace_client import current_client, silent_client

_LIFTED = ("strategy", "prompt", "status")
# Beside these and some flags, a run's `extra` describes a model, in the model's words.
_EXTRA = ("metadata", "runtime")


@runtime_checkable
class Traced(Protocol):
    def for_trace(self, with_text: bool) -> dict[str, Any]:
        """Without text, only numbers and Quoth's own names."""


def shown(fields: Mapping[str, Any] | None, with_text: bool) -> dict[str, Any]:
    """A run's inputs or outputs. Without text, whatever does not describe itself is left out."""
    fields = fields or {}
    # LangChain puts anything but a dictionary under one of these names.
    value = fields.get("output", fields.get("input")) if len(fields) == 1 else None
    if isinstance(value := value[0] if isinstance(value, tuple) and value else value, Traced):
        return value.for_trace(with_text)
    if with_text:
        return {key: one.for_trace(True) if isinstance(one, Traced) else one for key, one in fields.items()}
    found = fields.get("documents", value)
    return {"documents": len(found)} if isinstance(found, list) else {}


class ContentTracer(LangChainTracer):
    """Sends text, but of a long record only the passages that were read."""

    with_text = True

    def _on_run_create(self, run: Run) -> None:
        self._veil(run)

    def _on_run_update(self, run: Run) -> None:
        self._veil(run)
        if run.name == "Quoth":
            lifted = {name: value for name, value in (run.outputs or {}).items() if name in _LIFTED}
            run.extra["metadata"] = run.extra.get("metadata", {}) | lifted

    def _veil(self, run: Run) -> None:
        run.inputs, run.outputs = shown(run.inputs, self.with_text), shown(run.outputs, self.with_text)
        # A model describes itself with its address and its headers, and either may hold a password.
        run.serialized, run.error = None, run.error and without_passwords(run.error)
        if run.run_type == "llm":
            run.extra, self.tracing_metadata = _without_secrets(run.extra), _without_secrets(self.tracing_metadata)


class OutlineTracer(ContentTracer):
    with_text = False

    def _veil(self, run: Run) -> None:
        replies = [
            one for group in (run.outputs or {}).get("generations", ()) for one in group if run.run_type == "llm"
        ]
        used = replies[0].get("message", {}).get("kwargs", {}).get("usage_metadata") if replies else None
        super()._veil(run)
        # LangChain makes a copy of the tracer for each call of a model, to add the model's parameters as metadata.
        if parameters := run.extra.get("invocation_params"):
            self.tracing_metadata = {k: v for k, v in (self.tracing_metadata or {}).items() if k not in parameters}
        run.extra = {name: value for name, value in run.extra.items() if name in _EXTRA or isinstance(value, bool)}
        run.events = [{"name": event.get("name"), "time": event.get("time")} for event in run.events or ()]
        if used:
            run.extra["metadata"] = run.extra.get("metadata", {}) | {"usage_metadata": used}
        if run.error:
            kind = re.match(r"[A-Z]\w*(?=\()", run.error)
            run.error = f"{kind[0] if kind else 'Error'} (set trace_content to send the message)"


def _without_secrets(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_secrets(one) for key, one in value.items() if not str(key).endswith("headers")}
    return without_passwords(value) if isinstance(value, str) else value


def guarded(config: RunnableConfig | None, with_text: bool) -> RunnableConfig:
    """`config`, with Quoth's tracer in the place of any that would send its steps to LangSmith."""
    config, kind = ensure_config(config), ContentTracer if with_text else OutlineTracer
    given = config.get("callbacks") or []
    manager = given.copy() if isinstance(given, BaseCallbackManager) else CallbackManager([*given], [*given])
    tracers = [one for one in (*manager.handlers, *manager.inheritable_handlers) if isinstance(one, LangChainTracer)]
    if not tracers and (ambient := _ambient()):
        manager.add_handler(ambient)
        tracers = [ambient]
    if not tracers:
        return config
    swapped: dict[int, BaseCallbackHandler] = {id(tracer): _like(tracer, kind) for tracer in tracers}
    manager.handlers = [swapped.get(id(handler), handler) for handler in manager.handlers]
    manager.inheritable_handlers = [swapped.get(id(handler), handler) for handler in manager.inheritable_handlers]
    return {**config, "callbacks": manager}


def _ambient() -> LangChainTracer | None:
    """The tracer that LangChain would add by itself."""
    if (tracer := tracing_v2_callback_var.get()) or not tracing_is_enabled():
        return tracer
    context = get_tracing_context()
    if parent := context["parent"]:
        context |= {"project_name": parent.session_name, "address": parent.address, "client": parent.ls_client}
    options = {name: context[name] for name in ("project_name", "address", "tags", "metadata")}
    return LangChainTracer(client=context["client"] or current_client(), **options)


def _like(tracer: LangChainTracer, kind: type[ContentTracer]) -> LangChainTracer:
    """It shares the host's open runs, so Quoth's steps hang in the host's tree. Text once hidden stays hidden."""
    is_local = tracing_is_enabled() == "local"
    if isinstance(tracer, kind) and not is_local:
        return tracer
    twin = tracer.copy_with_metadata_defaults()
    twin.__class__ = OutlineTracer if isinstance(tracer, OutlineTracer) else kind
    twin.client = silent_client() if is_local else tracer.client
    return twin
