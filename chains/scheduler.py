"""Which questions go through the chain together: of a stream, of a run, and of callers that wait at the same time."""

import asyncio
import threading
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import Context, copy_context
from itertools import islice
from typing import Any, NamedTuple, TypeVar, cast

from langchain_core.runnables import Runnable, RunnableConfig
from langchain_core.runnables.config import ContextThreadPoolExecutor, var_child_runnable_config

from quoth.cancellation import cancelled
from quoth.chains.job import Job

T = TypeVar("T")

# More batches at once than the runtime has workers, so that none is idle while a batch's beams are weighed.
_LANES, _BATCH = 4, 8
# In characters. A longer text goes alone, so that no short one waits for it.
_SHORT = 10_000
_CALLS = 64
# Large enough to batch by length, small enough for progress to move.
_CHUNK = 25


def by_record(jobs: Sequence[Job]) -> list[int]:
    """The jobs' positions, with those on one record together, so that a chat model still has it in its cache."""
    firsts: dict[tuple[str, ...], int] = {}
    places = [firsts.setdefault(tuple(job.request.texts), number) for number, job in enumerate(jobs)]
    return sorted(range(len(jobs)), key=places.__getitem__)


def grouped(jobs: Sequence[Job], reader_batch: int) -> list[list[int]]:
    """The jobs' positions. The reader's go in batches, and those of `all_questions` by record.

    Any other goes alone, since a batch waits at each step for its slowest member.
    """
    groups: dict[object, list[int]] = {}
    for number in by_record(jobs):
        job = jobs[number]
        keys = {"reader": ("reader", number // reader_batch), "all_questions": ("record", *job.request.texts)}
        groups.setdefault(keys.get(job.route.strategy, number), []).append(number)
    return [sorted(group) for group in groups.values()]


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


class _Waiting(NamedTuple):
    job: Job
    config: RunnableConfig
    future: Future[Any]
    chain: Runnable[Any, Any]
    context: Context


class Scheduler:
    """Work for async callers. Nothing waits for a batch to fill: a lane that comes free takes what is there.

    The loop's own executor has a few threads, which the host needs too, so it is not used.
    """

    def __init__(self, workers: int) -> None:
        self._lanes = ThreadPoolExecutor(_LANES, "quoth-reader")
        self._others = ThreadPoolExecutor(max(workers, _LANES), "quoth")
        self._calls = ThreadPoolExecutor(_CALLS, "quoth-call")
        self._waiting: list[tuple[Hashable, _Waiting]] = []
        self._lock = threading.Lock()

    async def call(self, function: Callable[..., T], *arguments: Any) -> T:
        context = _cancellable(copy_context())
        return await _awaited(self._calls.submit(context.run, function, *arguments), context)

    async def answer(self, chain: Runnable[Any, T], job: Job, config: RunnableConfig) -> T:
        """A question that is cancelled before its turn costs nothing. One that runs alone stops at its next step."""
        one = _Waiting(job, config, Future(), chain, copy_context())
        # `config` has all of the caller's, which must not reach another question of the batch.
        one.context.run(var_child_runnable_config.set, None)
        if job.route.strategy != "reader" or job.query.options or sum(map(len, job.request.texts)) > _SHORT:
            own = _cancellable(one.context)
            self._others.submit(_run, [one])
            return await _awaited(cast(Future[T], one.future), own)
        # A batch runs in one context, which says where and whether it is traced.
        key = id(chain), frozenset((variable, id(value)) for variable, value in one.context.items())
        with self._lock:
            self._waiting.append((key, one))
        self._lanes.submit(self._take)
        result: T = await asyncio.wrap_future(one.future)
        return result

    def _take(self) -> None:
        with self._lock:
            places = [n for n, (key, _) in enumerate(self._waiting) if key == self._waiting[0][0]][:_BATCH]
            batch = [self._waiting.pop(place)[1] for place in reversed(places)]
        _run(batch[::-1])


def _cancellable(context: Context) -> Context:
    context.run(cancelled.set, threading.Event())
    return context


async def _awaited(future: Future[T], context: Context) -> T:
    try:
        return await asyncio.wrap_future(future)
    except asyncio.CancelledError:
        if event := context[cancelled]:
            event.set()
        raise


def _run(waiting: list[_Waiting]) -> None:
    if not (batch := [one for one in waiting if one.future.set_running_or_notify_cancel()]):
        return
    jobs, configs = [one.job for one in batch], [one.config for one in batch]
    try:
        results = batch[0].context.run(batch[0].chain.batch, jobs, configs, return_exceptions=True)
    except BaseException as error:
        results = [error] * len(batch)
    for one, result in zip(batch, results, strict=True):
        (one.future.set_exception if isinstance(result, BaseException) else one.future.set_result)(result)
