"""Which waiting prompt the local model takes next: one that goes on from what is in its cache."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

# Then the longest waiter goes, so that a stream of questions on one record starves no other.
_MOST_PASSED = 100


class Turns:
    def __init__(self) -> None:
        self._changed, self._numbers = threading.Condition(), count()
        self.waiting: dict[int, str] = {}
        self._last, self._current = "", -1

    @contextmanager
    def taken(self, prompt: str) -> Iterator[None]:
        number = next(self._numbers)
        try:
            with self._changed:
                self.waiting[number] = prompt
                self._pass_on()
                self._changed.wait_for(lambda: self._current == number)
                self._last = prompt
            yield
        finally:
            with self._changed:
                del self.waiting[number]
                self._pass_on()

    def _pass_on(self) -> None:
        if self._current in self.waiting or not self.waiting:
            return
        near = [number for number in self.waiting if number <= min(self.waiting) + _MOST_PASSED]
        self._current = max(near, key=lambda one: _shared(self._last, self.waiting[one]))
        self._changed.notify_all()


def _shared(one: str, other: str) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((place for place, (a, b) in pairs if a != b), min(len(one), len(other)))
