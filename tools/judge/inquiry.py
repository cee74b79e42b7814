"""One question on one record, with all that the judge reads it by."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import tee

from quoth.checklists.brief import Brief, Part
from quoth.retrievers.record import Hit
from quoth.retrievers.selection import Budget, Selection
from quoth.tools.calibration import Calibrator
from quoth.tools.judge.premises import Premises
from quoth.tools.judge.verifier import Verifier
from quoth.tools.reader.query import Query

# In tokens. FLAN-T5 was tuned on inputs of up to 2,048.
_WHOLE, _WINDOW = 1200, 500


class Inquiry:
    def __init__(
        self, query: Query, brief: Brief, selection: Selection, verifier: Verifier, calibrator: Calibrator
    ) -> None:
        self.query, self.brief, self.selection, self.index = query, brief, selection, selection.index
        self.verifier, self.calibrator, self.premises = verifier, calibrator, Premises(selection, brief)
        self._searches: dict[Part, Iterator[Hit]] = {}

    @cached_property
    def fits(self) -> bool:
        return self.selection.fits(self._budget(_WHOLE))

    def search(self, part: Part) -> Iterator[Hit]:
        """Each look at a statement starts again from the best sentence, but the record is ranked once."""
        if part not in self._searches:
            self._searches[part] = self.selection.search(part.text, self.brief.widened(part.terms))
        self._searches[part], hits = tee(self._searches[part])
        return hits

    def gathered(self, best: Sequence[int], tokens: int) -> list[int]:
        """The `best` sentences, and then their neighbours, as far as `tokens` reach. The first is never left out."""
        wanted = [*best, *(near for unit in best for near in self.index.around(unit))]
        chosen = self.selection.filled(([unit] for unit in wanted), self._budget(tokens), self.premises.sentence)
        return chosen if {*best[:1]} <= {*chosen} else [*best[:1]]

    def runs(self) -> list[list[int]]:
        return list(self.selection.runs(self._budget(_WINDOW)))

    def _budget(self, tokens: int) -> Budget:
        return Budget(self.verifier.model.size, tokens)
