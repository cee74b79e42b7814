"""What a forked worker cannot inherit: threads, connections, and the native runtimes that hold either."""

import ctypes
import os
import threading
from collections.abc import Callable
from typing import Any, Generic, TypeVar
from weakref import WeakSet

T = TypeVar("T")


class Lazy(Generic[T]):
    """Gives one value, made on first use, whichever threads ask."""

    def __init__(self, make: Callable[[], T]) -> None:
        self._make, self._making = make, threading.Lock()
        self._made: list[T] = []

    def __call__(self) -> T:
        with self._making:
            if not self._made:
                self._made.append(self._make())
            return self._made[0]


class PerProcess(Lazy[T]):
    """A forked process makes its own."""

    def __init__(self, make: Callable[[], T]) -> None:
        super().__init__(make)
        _ALIVE.add(self)

    def abandon(self) -> None:
        # It is never freed, at exit either: its destructor would wait for threads that the fork left behind.
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._made))
        self._made, self._making = [], threading.Lock()


_ALIVE = WeakSet[PerProcess[Any]]()


def _abandon_all() -> None:
    for one in _ALIVE:
        one.abandon()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_abandon_all)
