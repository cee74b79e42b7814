"""A LangSmith client that never holds a program up for long."""

import atexit
import logging
import re
import threading
from functools import cache

from langsmith import Client, run_trees
from langsmith.schemas import LangSmithInfo

# At exit, traces are waited for only while some get through in each stretch of this many seconds.
_PATIENCE = 3.0


class TraceClient(Client):
    """LangSmith's own client joins its threads at exit, which takes 11 seconds or more if the server is dead."""

    # These threads may be abandoned. The library has no argument for it, only a variable for the whole process.
    _use_daemon_threads = property(lambda self: True, lambda self, value: None)

    def __init__(self) -> None:
        self._has_failed, self._fetching = threading.Event(), threading.Lock()
        super().__init__(tracing_error_callback=lambda error: self._has_failed.set())
        logging.getLogger("langsmith.client").addFilter(_tidied)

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


@cache
def own_client() -> TraceClient:
    client = TraceClient()
    atexit.register(_finish, client)
    return client


def current_client() -> Client:
    """The host program's, if it has one: it may have been given an address or key in code."""
    with _choosing:
        return run_trees._CLIENT or own_client()


_choosing = threading.Lock()


def _finish(client: TraceClient) -> None:
    if not client.deliver():
        logging.getLogger("quoth").warning("Some traces did not reach LangSmith; check LANGSMITH_ENDPOINT and the key.")


def _tidied(record: logging.LogRecord) -> bool:
    """The library logs a part of the key with a failure, and takes the lack of compression for an old server."""
    record.msg, record.args = re.sub(r"API Key: \S+", "", record.getMessage()), ()
    return not record.msg.startswith("Run compression is not enabled")
