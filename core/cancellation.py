"""Stop the work of a caller who has left. A thread cannot be interrupted, so it looks before each costly call."""

import threading
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
# In characters: a few seconds of T5's work, and enough to keep its workers busy.
_STEP = 16_000

cancelled: ContextVar[threading.Event | None] = ContextVar("quoth_cancelled", default=None)


class CancelledError(Exception):
    """Nobody waits for the result."""


def raise_if_cancelled() -> None:
    if (event := cancelled.get()) and event.is_set():
        raise CancelledError


def in_steps(run: Callable[[Sequence[str]], list[T]], prompts: Sequence[str]) -> list[T]:
    """`run` on all the prompts: at once, which batches best, unless the caller may leave."""
    if not cancelled.get():
        return run(prompts)
    count = max(1, _STEP * len(prompts) // max(1, sum(map(len, prompts))))
    results: list[T] = []
    for start in range(0, len(prompts), count):
        raise_if_cancelled()
        results += run(prompts[start : start + count])
    return results
