"""Put labelled verdicts to the judge and its T5, as far as the time reaches, and keep what they say."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from quoth.learning.labels import key_of
from quoth.learning.verdicts.samples import Sample
from quoth.progress import counted
from quoth.storage import Store, digest
from quoth.tools.findings import Finding
from quoth.tools.judge.judge import Judge
from quoth.tools.judge.learned import views
from quoth.tools.judge.learned.sentences import Array

T = TypeVar("T")
_FEWEST, _AT_ONCE = 20, 4


@dataclass(frozen=True)
class CachedJudge:
    """A run that is resumed finds the replies in `store`."""

    judge: Judge
    templates: dict[str, str]
    store: Store

    def verdict(self, sample: Sample) -> Finding:
        def ask() -> Any:
            found = self.judge.unlearned(sample.query, sample.brief).finding
            return found.values, found.reason, found.confidence, found.flags

        values, reason, confidence, flags = self._cached(ask, key_of(sample.example), repr(sample.brief))
        return Finding(tuple(values), reason, confidence=confidence, flags=tuple(flags))

    def logits(self, sample: Sample, chances: Array) -> views.Logits:
        """On the sentences that are likeliest by `chances`."""
        model, recurs = self.judge.model, sample.column is not None
        text = views.shown(sample.record.index, chances, model.size, is_recurring=recurs).text

        def ask() -> Any:
            prompts = views.prompts_for(sample.query, text, self.templates, self.judge.statement, is_recurring=recurs)
            return views.read(model, prompts)[0]

        found = self._cached(ask, key_of(sample.example), text, recurs)
        return {view: np.array(logits, dtype=np.float32) for view, logits in found.items()}

    def _cached(self, ask: Callable[[], Any], *asked: object) -> Any:
        if (found := self.store.get(key := digest(self.judge.name, asked))) is None:
            self.store.put(key, found := ask())
        return found


def until(end: float, ask: Callable[[Sample], T], samples: Sequence[Sample], description: str) -> dict[Sample, T]:
    """In order. However late it is, there are enough to hold some out."""
    second = next((n for n, sample in enumerate(samples) if sample.fold != samples[0].fold), 0)

    def in_time(number: int) -> T | None:
        return None if time.monotonic() > end and number >= max(_FEWEST, second + 1) else ask(samples[number])

    pool = ThreadPoolExecutor(_AT_ONCE)
    try:
        replies = counted(pool.map(in_time, range(len(samples))), len(samples), description)
        return {sample: reply for sample, reply in zip(samples, replies, strict=True) if reply is not None}
    finally:
        pool.shutdown(cancel_futures=True)
