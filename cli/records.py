"""Go through the records that a command's paths stand for."""

import json as jsonlib
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import typer

from quoth.cli import outputs, table
from quoth.documents import Record
from quoth.errors import InputError
from quoth.progress import counted
from quoth.reviews import Review
from quoth.web.report import Refused, review_html
from quoth.wording import printable

T = TypeVar("T")


@dataclass(frozen=True)
class Records:
    """With `each`, one that cannot be read gets its line of output, and the others go on."""

    paths: Sequence[Path]
    each: bool
    json: bool
    html: Path | None

    def answered(
        self, doing: str, answer: Callable[[Record], tuple[T, Review, Any]], show: Callable[[Review], None], title: str
    ) -> list[T | Refused]:
        """`answer` gives a record's result, its review and its JSON. Each is printed as soon as it is there."""
        results: list[T | Refused] = []
        shown: list[tuple[Review, Record] | Refused] = []
        for record in self._loaded(doing):
            if isinstance(record, Refused):
                results.append(record)
                shown.append(record)
                continue
            result, review, as_json = answer(record)
            results.append(result)
            shown += [(review, record)] if self.html else []
            if self.json:
                print(jsonlib.dumps(as_json), flush=True)
            else:
                show(review)
            table.print_warnings(review, f"{record.name}: " if self.each else "")
        if self.html:
            outputs.write(self.html, review_html(shown, title))
        return results

    def _loaded(self, doing: str) -> Iterator[Record | Refused]:
        if not self.each:
            yield Record.of(self.paths)
        for path in counted(self.paths, len(self.paths), doing) if self.each else ():
            try:
                record: Record | Refused = Record.of([path])
            except InputError as error:
                record = Refused(str(path), str(error))
                print(f"quoth: {printable(record.error)}", file=sys.stderr)
                line = f"{printable(record.record)}\terror\t{printable(record.error)}"
                print(jsonlib.dumps(record._asdict()) if self.json else line, flush=True)
            yield record


def exit_for(reviews: Sequence[Review | Refused]) -> typer.Exit:
    read = [review for review in reviews if isinstance(review, Review)]
    has_failed = any(answer.status == "failed" for review in read for answer in review.answers)
    return typer.Exit(2 if len(read) < len(reviews) else int(has_failed))
