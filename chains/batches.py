"""Which questions go through the chain together, and how a stream of them is kept moving."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from itertools import islice
from typing import TypeVar

from langchain_core.runnables.config import ContextThreadPoolExecutor

from quoth.chains.job import Job

T = TypeVar("T")

# Large enough to batch by length, small enough for progress to move.
_CHUNK = 25


def grouped(jobs: Sequence[Job], reader_batch: int) -> list[list[int]]:
    """The jobs' positions. The reader's go in batches, and those of `all_questions` by record.

    Any other goes alone, since a batch waits at each step for its slowest member.
    """
    groups: dict[object, list[int]] = {}
    for number, job in enumerate(jobs):
        keys = {"reader": ("reader", number // reader_batch), "all_questions": ("record", *job.request.texts)}
        groups.setdefault(keys.get(job.route.strategy, number), []).append(number)
    return list(groups.values())


def in_order(batch: Callable[[list[Job]], list[T]], jobs: Iterable[Job], workers: int) -> Iterator[T]:
    """Two chunks run at once, and the first is short so that they end in turn. So no core or connection is idle."""
    remaining, size = iter(jobs), max(_CHUNK, 2 * workers)
    pool, started = ContextThreadPoolExecutor(workers), deque[Iterator[T]]()

    def start(chunk: list[Job]) -> Iterator[T]:
        places: dict[int, tuple[Future[list[T]], int]] = {}
        for group in grouped(chunk, len(chunk)):
            future = pool.submit(batch, [chunk[number] for number in group])
            places |= {number: (future, place) for place, number in enumerate(group)}
        return (future.result()[place] for _, (future, place) in sorted(places.items()))

    try:
        while chunk := list(islice(remaining, size if started else size // 2)):
            started.append(start(chunk))
            if len(started) == 2:
                yield from started.popleft()
        for last in started:
            yield from last
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
