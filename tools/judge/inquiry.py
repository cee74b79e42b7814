"""One question on one record, and what the record says of one of its statements."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import tee

from quoth.checklists.brief import Brief, Part
from quoth.documents.dates import dates
from quoth.retrievers.record import Hit
from quoth.retrievers.selection import Budget, Selection
from quoth.tools.arithmetic.calculator import Count
from quoth.tools.calibration import Calibrator
from quoth.tools.judge.premises import Premises
from quoth.tools.judge.verifier import Chances, Verifier
from quoth.tools.quantities.values import Conventions, value_at
from quoth.tools.reader import Query, Reader
from quoth.tools.reader.extractors import Task

# In tokens. FLAN-T5 was tuned on inputs of up to 2,048, and NLI models on a paragraph.
_WHOLE, _WINDOW, _PARAGRAPH = 1200, 500, 256
_PRESENT = re.compile(r"this\b|today|(?:the )?(?:request|visit|review|order)\b")


@dataclass(frozen=True)
class Assessment:
    """The chance that a statement is borne out, and that it is denied if it is not. Sentences are listed best first."""

    yes: float
    denial: float
    support: Sequence[int] = ()
    denials: Sequence[int] = ()
    related: Sequence[int] = ()
    # A sentence on the statement's subject plainly denies it.
    is_denied: bool = False
    # The first sentences of `support` and `denials` cannot both be true.
    is_contested: bool = False
    # For each outcome, the lower of the two models' chances.
    agreed: Chances | None = None
    reasoning: str | None = None
    # Why a person should check it.
    doubt: str | None = None


class Inquiry:
    def __init__(
        self,
        query: Query,
        brief: Brief,
        selection: Selection,
        verifier: Verifier,
        calibrator: Calibrator,
        reword: Callable[[str], str],
        reader: Reader,
    ) -> None:
        """`reword` turns a question into a statement."""
        self.reword, self._reader = reword, reader
        self.query, self.brief, self.selection, self.index = query, brief, selection, selection.index
        self.verifier, self.calibrator, self.premises = verifier, calibrator, Premises(selection, query.topic, brief)
        self._searches: dict[Part, Iterator[Hit]] = {}

    def about(self, query: Query) -> "Inquiry":
        """Another question on the same record, whose calls count towards this one's usage."""
        return Inquiry(query, self.brief, self.selection, self.verifier, self.calibrator, self.reword, self._reader)

    def day_of(self, event: str) -> tuple[date | None, list[int]]:
        """Of what a question counts to or from, with the sentence that gives it. None where there is any doubt."""
        if own := [one for one in dates(event, False) if one.year and one.day and one in dates(event, True)]:
            return own[0].in_year(0).first, []
        if _PRESENT.match(event) and (present := self.selection.present)[0]:
            return present
        query = Query(f"What is the date of {event.removesuffix(' date')}?", self.query.texts, value_type="date")
        [(found, usage)] = self._reader.read([self._task(query)])
        self.verifier.usage += usage
        for document, span in found.quoted[:1] if "conflict" not in found.flags else ():
            value = value_at("date", query.texts[document], span, Conventions(tuple(self.index.timeline.orders)))
            if value and not value.doubt:
                return date.fromisoformat(value.data), self.index.overlapping(found.quoted[0])[:1]
        return None, []

    def count(self, question: str) -> list[Count]:
        counts, usage = self._reader.calculator.counts(self._task(Query(question, self.query.texts, "free")))
        self.verifier.usage += usage
        return counts

    def _task(self, query: Query) -> Task:
        passages = self._reader.passages(query, self.selection)
        self.premises.read.update(unit for passage in passages for unit in self.index.overlapping(passage))
        return query, passages

    @cached_property
    def fits(self) -> bool:
        """T5 can read the record whole."""
        return self.selection.fits(self._budget(_WHOLE))

    @cached_property
    def is_short(self) -> bool:
        return self.selection.fits(self._budget(_PARAGRAPH))

    def search(self, part: Part) -> Iterator[Hit]:
        """The sentences that assert something, best first. The record is ranked once for each statement."""
        if part not in self._searches:
            hits = self.selection.search(part.text, self.brief.widened(part.terms))
            self._searches[part] = (hit for hit in hits if self.premises.asserts(hit.unit))
        self._searches[part], again = tee(self._searches[part])
        return again

    def whole(self) -> str:
        return self.premises.passage(self.selection.units)

    def passage(self, best: Sequence[int], tokens: int = _PARAGRAPH) -> str:
        """The `best` sentences, and then their neighbours, as far as `tokens` reach. The first is never left out."""
        wanted = [*best, *(near for unit in best for near in self.index.around(unit))]
        chosen = self.selection.filled(([unit] for unit in wanted), self._budget(tokens), self.premises.prose)
        return self.premises.passage(chosen if {*best[:1]} <= {*chosen} else best[:1])

    def runs(self) -> list[list[int]]:
        """With `thorough`, all of a record that does not fit, in windows."""
        is_needed = self.selection.is_thorough and not self.fits
        return list(self.selection.runs(self._budget(_WINDOW))) if is_needed else []

    def _budget(self, tokens: int) -> Budget:
        return Budget(self.verifier.model.size, tokens)
