"""One question on one record, and what the record says of one of its statements."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from quoth.checklists.brief import Brief, Part
from quoth.retrievers.record import Hit
from quoth.retrievers.selection import Budget, Selection
from quoth.tools.calibration import Calibrator
from quoth.tools.judge.premises import Premises
from quoth.tools.judge.verifier import Verifier
from quoth.tools.reader.query import Query

# In tokens. FLAN-T5 was tuned on inputs of up to 2,048.
_WHOLE, _WINDOW = 1200, 500
# Up to so many sentences, the cross-encoder weighs each one against the statement.
_SCREENED = 400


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
    reasoning: str | None = None
    # Why a person should check it.
    doubt: str | None = None


class Inquiry:
    def __init__(
        self, query: Query, brief: Brief, selection: Selection, verifier: Verifier, calibrator: Calibrator
    ) -> None:
        self.query, self.brief, self.selection, self.index = query, brief, selection, selection.index
        self.verifier, self.calibrator, self.premises = verifier, calibrator, Premises(selection, brief)

    @cached_property
    def fits(self) -> bool:
        return self.selection.fits(self._budget(_WHOLE))

    @property
    def is_screened(self) -> bool:
        return not self.fits and len(self.selection.units) <= _SCREENED

    def search(self, part: Part) -> Iterator[Hit]:
        """The sentences that assert something, best first."""
        hits = self.selection.search(part.text, self.brief.widened(part.terms))
        return (hit for hit in hits if self.premises.asserts(hit.unit))

    def best(self, part: Part, count: int) -> list[Hit]:
        """In a long record, by the search's and the cross-encoder's ranks together."""
        if self.fits:
            return list(islice(self.search(part), count))
        hits = list(islice(self.search(part), _SCREENED if self.is_screened else 4 * count))
        return self.selection.reranked(part.text, hits)[:count]

    def passage(self, best: Sequence[int], tokens: int) -> str:
        """The `best` sentences, and then their neighbours, as far as `tokens` reach."""
        wanted = [*best, *(near for unit in best for near in self.index.around(unit))]
        return self.premises.passage(
            self.selection.filled(([unit] for unit in wanted), self._budget(tokens)) or best[:1]
        )

    def runs(self) -> list[list[int]]:
        return [] if self.fits else list(self.selection.runs(self._budget(_WINDOW)))

    def _budget(self, tokens: int) -> Budget:
        return Budget(self.verifier.model.size, tokens)
