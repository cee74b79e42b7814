"""A LangSmith client that never holds a program up for long."""

import atexit
import logging
import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from langsmith import Client
from langsmith.run_trees import get_cached_client
from langsmith.schemas import LangSmithInfo
from langsmith.utils import get_env_var

# At exit, traces are waited for only while some get through in each stretch of this many seconds.
_PATIENCE = 3.0


class TraceClient(Client):
    """LangSmith's own client joins its threads at exit, which takes 11 seconds or more if the server is dead."""

    def __init__(self) -> None:
        self._has_failed, self._fetching = threading.Event(), threading.Lock()
        # First, since the client's thread logs as soon as it starts.
        logging.getLogger("langsmith.client").addFilter(_tidied)
        with _daemon_threads():
            super().__init__(tracing_error_callback=lambda error: self._has_failed.set())

    @property
    def info(self) -> LangSmithInfo:
        """Compressed traces are sent by a thread pool, and Python always joins those."""
        with self._fetching:
            found = super().info
        flags = (found.instance_flags or {}) | {"zstd_compression_enabled": False}
        return found.model_copy(update={"instance_flags": flags})

    def deliver(self) -> bool:
        """Wait for the queued traces while they are getting through. Returns whether all of them did."""
        queue, before = self.tracing_queue, None
        while queue and queue.unfinished_tasks not in (0, before) and not self._has_failed.is_set():
            before = queue.unfinished_tasks
            self.flush(timeout=_PATIENCE)
        return not self._has_failed.is_set() and not (queue and queue.unfinished_tasks)


class SilentClient(Client):
    """For tracing that is "local", as under `evaluate(upload_results=False)`, which LangChain would upload."""

    def create_run(self, *arguments: Any, **fields: Any) -> None:
        """Nothing is sent."""

    update_run = create_run


@cache
def silent_client() -> SilentClient:
    return SilentClient("http://localhost", api_key="none", auto_batch_tracing=False, info={})


@cache
def own_client() -> TraceClient:
    client = TraceClient()
    atexit.register(_finish, client)
    return client


def current_client() -> Client:
    """The host program's, if it has one: it may have been given an address or key in code."""
    with _choosing:
        try:
            # This gives the host's. Where there is none it would make one, which the argument prevents.
            return get_cached_client(only_if_it_exists=True)
        except TypeError:
            return own_client()


_choosing = threading.Lock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=own_client.cache_clear)


@contextmanager
def _daemon_threads() -> Iterator[None]:
    """The library has no argument for them, only a variable, which the host's own clients must not see."""
    name, forget = "LANGSMITH_USE_DAEMON", get_env_var.cache_clear  # type: ignore[attr-defined]
    before, os.environ[name] = os.environ.get(name), "true"
    forget()
    try:
        yield
    finally:
        del os.environ[name]
        os.environ.update({} if before is None else {name: before})
        forget()


def _finish(client: TraceClient) -> None:
    if not client.deliver():
        logging.getLogger("quoth").warning("Some traces did not reach LangSmith; check LANGSMITH_ENDPOINT and the key.")


def _tidied(record: logging.LogRecord) -> bool:
    """The library logs a part of the key with a failure, and takes the lack of compression for an old server."""
    record.msg, record.args = re.sub(r"API Key: \S+", "", record.getMessage()), ()
    return not record.msg.startswith("Run compression is not enabled")
