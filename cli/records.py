"""Go through the records that a command's paths stand for."""

import json as jsonlib
import sys
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import typer
from langchain_core.runnables.config import ContextThreadPoolExecutor

from quoth import Quoth
from quoth.chains.extraction import Extraction
from quoth.cli import outputs, table
from quoth.cli.results import Keep, Results, Task
from quoth.cli.terminal import Savings
from quoth.documents import Record
from quoth.errors import InputError, UnwritableError
from quoth.models.t5 import usable_cores
from quoth.progress import counted
from quoth.reviews import Review
from quoth.web.report import Refused, review_html
from quoth.wording import printable

# The selector keeps the indexes of so many.
_MOST_AT_ONCE = 4


class Done(NamedTuple):
    """`data` is an extraction's."""

    review: Review
    data: dict[str, Any] | None = None

    @property
    def has_failed(self) -> bool:
        return any(answer.status == "failed" for answer in self.review.answers)

    def as_json(self) -> dict[str, Any]:
        if self.data is None:
            return self.review.model_dump(mode="json")
        return Extraction(self.data, {}, self.review.needs_review, self.review.warnings, self.review).as_json()


Read = tuple[Done, Record | None]


@dataclass
class Records:
    """With `each`, one that cannot be read gets its line of output, and the others go on."""

    qa: Quoth
    answer: Callable[[Quoth, Record], Done]
    paths: Sequence[Path]
    each: bool
    json: bool
    html: Path | None
    stored: Results | None
    savings: Savings = field(default_factory=Savings)
    _counts: Counter[str] = field(default_factory=Counter)
    _earlier: int | None = None

    def __post_init__(self) -> None:
        if self.stored:
            self.stored.expect(list(map(str, self.paths)))

    def spread(self, address: str, flags: Mapping[str, Any]) -> None:
        from quoth.cli import cluster

        assert self.stored
        due = [place for place, path in enumerate(self.paths) if not self.stored.get(_task(path))]
        self._earlier = len(self.paths) - len(due)
        cluster.spread(address, self.qa, flags, self.stored, due, partial(_keeper, self.answer, self.paths))

    def answered(self, doing: str, show: Callable[[Review], None], title: str) -> Iterator[Done | Refused]:
        """Each is printed as soon as it is there. Only a report makes it keep them."""
        shown: list[tuple[Review, Record] | Refused] = []
        groups = [[path] for path in self.paths] if self.each else [self.paths]
        begun = self._ahead(groups)
        for paths, result in counted(begun, len(groups), doing) if self.each else begun:
            try:
                done, record = result()
            except InputError as error:
                if not self.each or isinstance(error, UnwritableError):
                    raise
                yield (refused := self._refused(paths[0], error))
                shown += [refused] if self.html else []
                continue
            self._count(done)
            self._counts["stored"] += record is None
            shown += [(done.review, record or Record.of(paths))] if self.html else []
            if self.json:
                print(jsonlib.dumps(done.as_json()), flush=True)
            else:
                show(done.review)
            table.print_warnings(done.review, f"{done.review.record}: " if self.each else "")
            yield done
        if self.html:
            outputs.write(self.html, review_html(shown, title))

    def exit(self) -> typer.Exit:
        counts = self._counts
        if self.each:
            kinds = ["met", "not met"] if counts["decided"] else ["complete"]
            parts = [f"{counts[kind]:,} {kind}" for kind in (*kinds, "to review", "failed")]
            before = counts["stored"] if self._earlier is None else self._earlier
            earlier = f" {before:,} had been done before." * bool(before)
            print(f"Records: {', '.join(parts)}.{earlier}", file=sys.stderr)
        return typer.Exit(2 if counts["refused"] else int(bool(counts["failed"])))

    def _ahead(self, groups: Sequence[Sequence[Path]]) -> Iterator[tuple[Sequence[Path], Callable[[], Read]]]:
        """One record seldom keeps the cores busy, so a few are answered at once. A chat model takes one at a time."""
        count = 1 if self.qa.has_llm else min(self.qa.settings.threads or usable_cores(), _MOST_AT_ONCE)
        begun = deque[tuple[Sequence[Path], Callable[[], Read]]]()
        pool = ContextThreadPoolExecutor(count)
        try:
            for paths in groups:
                begun.append((paths, pool.submit(_done, partial(self.answer, self.qa), paths, self.stored).result))
                yield from [begun.popleft()] if len(begun) >= 2 * count - 1 else []
            yield from begun
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _refused(self, path: Path, error: InputError) -> Refused:
        refused = Refused(str(path), str(error))
        self._counts.update(["refused", "failed"])
        print(f"quoth: {printable(refused.error)}", file=sys.stderr)
        line = f"{printable(refused.record)}\terror\t{printable(refused.error)}"
        print(jsonlib.dumps(refused._asdict()) if self.json else line, flush=True)
        return refused

    def _count(self, done: Done) -> None:
        decision = done.review.decision if done.data is None else None
        is_open = decision == "needs_review" if decision else bool(done.review.needs_review)
        outcome = "to review" if is_open else decision.replace("_", " ") if decision else "complete"
        self._counts.update(["failed" if done.has_failed else outcome, *["decided"] * bool(decision)])
        self.savings.add(done.review.answers)


def _task(path: Path) -> Task:
    return Task.of(str(path), [path])


def _done(answer: Callable[[Record], Done], paths: Sequence[Path], stored: Results | None) -> Read:
    """With the record, if it had to be read. One with a failed answer is not kept, so that it is asked again."""
    task = _task(paths[0]) if stored else None
    if stored and task and (found := stored.get(task)):
        return Done(Review.model_validate(found["review"]), found["data"]), None
    done = answer(record := Record.of(paths))
    if stored and task and not done.has_failed:
        stored.put(task, {"review": done.review.model_dump(mode="json"), "data": done.data})
    return done, record


def _keeper(answer: Callable[[Quoth, Record], Done], paths: Sequence[Path], qa: Quoth) -> Keep:
    def keep(stored: Results, places: Sequence[int]) -> None:
        for place in places:
            try:
                _done(partial(answer, qa), [paths[place]], stored)
            except InputError as error:
                # The command reports a bad record when it comes to it.
                if isinstance(error, UnwritableError):
                    raise

    return keep
