"""Stop the work of a caller who has left. A thread cannot be interrupted, so it looks before each costly call."""

import threading
from contextvars import ContextVar

cancelled: ContextVar[threading.Event | None] = ContextVar("quoth_cancelled", default=None)


class CancelledError(Exception):
    """Nobody waits for the result."""


def raise_if_cancelled() -> None:
    if (event := cancelled.get()) and event.is_set():
        raise CancelledError
