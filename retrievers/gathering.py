"""Fill a budget with the best sentences of several searches, each with its neighbours and its note's date."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain, zip_longest

from quoth.documents.windows import Passage, merged
from quoth.retrievers.passages import Size, all_windows
from quoth.retrievers.record import Hit, RecordIndex

_MOST_MISFITS = 20


def gather(
    index: RecordIndex,
    searches: Sequence[Iterable[Hit]],
    shown: Callable[[int], bool],
    size: Size,
    budget: int,
    each: int,
) -> list[Passage]:
    """In reading order. The searches take turns, and a passage costs `each` beyond its size."""
    chosen: set[int] = set()
    misfits, best = 0, None
    for hit in filter(None, chain.from_iterable(zip_longest(*searches))):
        best = best or index.units[hit.unit]
        lead = index.lead_in(hit.unit)
        setting = [*index.timeline.dating(hit.unit), *([] if lead is None else [lead])]
        for wanted in (set(filter(shown, [*index.around(hit.unit), *setting])), {hit.unit}):
            new = wanted - chosen
            runs = sum(unit - 1 not in wanted and unit - 1 not in chosen for unit in new)
            cost = sum(size(index.units[unit].of(index.texts)) + 1 for unit in new) + each * runs
            if cost <= budget:
                chosen |= new
                budget -= cost
                break
        else:
            if (misfits := misfits + 1) > _MOST_MISFITS:
                break
    if best and not chosen:
        start = all_windows([best.of(index.texts)], size, max(budget - each, 1))[0].span
        return [Passage(best.document, start.shifted(best.span.start))]
    return merged([index.units[unit] for unit in chosen], index.texts)
