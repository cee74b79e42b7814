"""Which passages of a question's own documents a model gets to read: within the period, and within a budget."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property, lru_cache
from itertools import chain, zip_longest
from typing import NamedTuple

from quoth.config import Settings
from quoth.documents.dates import Period
from quoth.documents.timeline import Window
from quoth.documents.windows import Passage, entire, merged
from quoth.forks import Lazy
from quoth.models.encoder import Encoder
from quoth.retrievers.passages import Size, all_windows, best_first, in_context
from quoth.retrievers.record import Hit, RecordIndex

_MOST_MISFITS = 40
# In sentences: about the longest records on which the chance of silence is calibrated.
_SCREENED = 400
_PASSAGE_TOKENS = 200
# No token has more characters, so a long record need not be measured.
_LONGEST_TOKEN = 16


class Budget(NamedTuple):
    """So many `tokens`, as `size` counts them. A passage costs `each` beyond its size."""

    size: Size
    tokens: int
    each: int = 0


class Selector:
    """Loads its models when a record first needs them, and keeps the indexes of the last few records."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.encoder = Lazy(lambda: Encoder(settings) if settings.encoder_candidates else None)
        self._indexing = threading.Lock()
        self._index = lru_cache(maxsize=4)(lambda texts: RecordIndex(texts, self.encoder, settings))

    def select(self, texts: Sequence[str], look_back: Period | None = None) -> "Selection":
        return Selection(self, texts, Window.of(self.settings.as_of, look_back))

    def index(self, texts: Sequence[str]) -> RecordIndex:
        with self._indexing:
            return self._index(tuple(texts))


@dataclass(frozen=True)
class Selection:
    """One record, as far as it may lie in `period`. Sentences are known by their position in `index.units`."""

    selector: Selector
    texts: Sequence[str]
    period: Window | None

    @cached_property
    def index(self) -> RecordIndex:
        return self.selector.index(self.texts)

    @cached_property
    def units(self) -> list[int]:
        return list(filter(self.counts, range(len(self.index.units))))

    @cached_property
    def inside(self) -> list[Passage]:
        return self.passages(self.units) if self.period else entire(self.texts)

    @property
    def outside(self) -> tuple[Passage, ...]:
        return tuple(self.passages({*range(len(self.index.units))} - {*self.units})) if self.period else ()

    @property
    def present(self) -> tuple[date | None, list[int]]:
        """The as-of day, or else the record's own date with the sentence that gives it. Never today."""
        if as_of := self.selector.settings.as_of:
            return as_of, []
        note = self.index.timeline.last_note(self.units)
        return (note[0], [note[1]]) if note else (None, [])

    @property
    def is_thorough(self) -> bool:
        return self.selector.settings.thorough

    @property
    def is_screened(self) -> bool:
        """The encoder ranks every sentence, and they are few enough for silence in the best to tell of the rest."""
        return len(self.index.units) <= min(_SCREENED, self.selector.settings.encoder_candidates)

    @property
    def until(self) -> "Selection":
        """The same with no start to the period."""
        return replace(self, period=self.period and self.period._replace(first=None))

    def counts(self, unit: int) -> bool:
        """A sentence with no date may lie in the period."""
        return not self.period or self.index.timeline.is_within(unit, self.period) is not False

    def text(self, unit: int) -> str:
        return self.index.units[unit].of(self.texts)

    def passages(self, units: Iterable[int]) -> list[Passage]:
        return merged([self.index.units[unit] for unit in units], self.texts)

    def fits(self, budget: Budget) -> bool:
        if sum(end - start for _, (start, end) in self.inside) > _LONGEST_TOKEN * budget.tokens:
            return False
        return sum(budget.size(passage.of(self.texts)) + budget.each for passage in self.inside) <= budget.tokens

    def search(self, query: str, terms: Sequence[str] = ()) -> Iterator[Hit]:
        return self.index.search(query, terms, self.counts)

    def top(self, query: str, windows: Sequence[Passage], count: int) -> tuple[Passage, ...]:
        """All the `windows`, or unless `thorough` the `count` that match best."""
        if len(windows) <= count or self.is_thorough:
            return tuple(windows)
        return tuple(sorted(best_first(query, windows, self.texts)[:count]))

    def best_windows(self, query: str, budget: Budget) -> list[Passage]:
        """The passages that match best and fit together, in reading order."""
        size, left, each = budget
        chosen, limit = list[Passage](), max(min(_PASSAGE_TOKENS, left - each), 1)
        for passage in best_first(query, all_windows(self.texts, size, limit, 0, self.inside), self.texts):
            *lines, _ = in_context(passage, self.texts)
            new = [*(line for line in lines if line not in chosen and line.is_within(self.inside)), passage]
            if (cost := sum(size(one.of(self.texts)) + each for one in new)) <= left:
                chosen += new
                left -= cost
        return merged(chosen, self.texts)

    def best_sentences(self, searches: Sequence[Iterable[Hit]], budget: Budget) -> list[Passage]:
        """The searches take turns. Each sentence brings its neighbours, headers and note's date, if there is room."""
        hits = (hit.unit for hit in chain.from_iterable(zip_longest(*searches)) if hit)
        if (best := next(hits, None)) is None:
            return []
        wanted = (group for unit in chain([best], hits) for group in (self._setting(unit), [unit]))
        spaced = budget._replace(size=lambda text: budget.size(text) + 1)
        if chosen := self.filled(wanted, spaced, self.text):
            return self.passages(chosen)
        document, span = self.index.units[best]
        start = all_windows([self.text(best)], budget.size, max(budget.tokens - budget.each, 1))[0].span
        return [Passage(document, start.shifted(span.start))]

    def filled(self, groups: Iterable[Iterable[int]], budget: Budget, shown: Callable[[int], str]) -> list[int]:
        """Of `groups` of sentences, best first, those that the budget reaches when they are `shown`."""
        chosen: set[int] = set()
        left, misfits = budget.tokens, 0
        for group in groups:
            new = set(filter(self.counts, group)) - chosen
            starts = sum(unit - 1 not in new and unit - 1 not in chosen for unit in new)
            cost = sum(budget.size(shown(unit)) for unit in new) + budget.each * starts
            if cost <= left:
                chosen, left = chosen | new, left - cost
            elif (misfits := misfits + 1) > _MOST_MISFITS:
                break
        return sorted(chosen)

    def runs(self, budget: Budget) -> Iterator[list[int]]:
        """Everything, in runs of sentences that overlap by one."""
        run: list[int] = []
        total = 0
        for unit in self.units:
            cost = budget.size(self.text(unit))
            if len(run) > 1 and total + cost > budget.tokens:
                yield run
                run, total = run[-1:], 0
            run.append(unit)
            total += cost
        yield from [run] if run else []

    def _setting(self, unit: int) -> list[int]:
        lead = self.index.lead_in(unit)
        context = [
            own for line in in_context(self.index.units[unit], self.texts) for own in self.index.overlapping(line)
        ]
        return [
            *self.index.around(unit),
            *context,
            *self.index.timeline.dating(unit),
            *([] if lead is None else [lead]),
        ]
