"""An outcome in terms of offsets, which the reader and the chat strategies both produce."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from quoth.answers import Flag, Reason
from quoth.documents.timeline import Window
from quoth.documents.windows import Passage

# Below this, an answer is withheld.
LEAST_CONFIDENCE = 0.05
DISAGREE = "Parts of the text disagree."
LEFT_BLANK = "The field is left blank."


@dataclass(frozen=True)
class Finding:
    """Values, or else the reason why there are none."""

    values: tuple[str, ...] = ()
    reason: Reason | None = None
    quoted: tuple[Passage, ...] = ()
    retrieved: tuple[Passage, ...] = ()
    confidence: float | None = None
    warnings: tuple[str, ...] = ()
    flags: tuple[Flag, ...] = ()
    reasoning: str | None = None
    data: tuple[Any, ...] = ()
    # Every sentence was ranked for the question, although only the likeliest were read closely.
    is_screened: bool = False
    # Passages that were ranked and then left, since better ones settled the question.
    unread: tuple[Passage, ...] = ()
    # Its value was worked out from its evidence, and is not the text's wording.
    is_computed: bool = False
    # Each value is a point of its own, such as a clause, and has the quote in the same place.
    is_itemised: bool = False

    def undated(self, window: Window) -> "Finding":
        warning = f"The evidence has no date that places it in the period {window}."
        return self._flagged("undated", warning)

    def unsupported(self, cause: str) -> "Finding":
        return self._flagged("unsupported", cause)

    def contested(self, by: Passage) -> "Finding":
        return replace(self, retrieved=(by, *self.retrieved))._flagged("conflict", DISAGREE)

    def doubted(self, *causes: str) -> "Finding":
        """A person should check it, whatever its confidence."""
        return self._flagged("doubtful", *causes)

    def _flagged(self, flag: Flag, *causes: str) -> "Finding":
        return replace(self, flags=tuple(dict.fromkeys([*self.flags, flag])), warnings=(*self.warnings, *causes))


def best_grounded(findings: Sequence[Finding]) -> Finding:
    """Of several that agree, the first whose quotes are sound."""
    return min(findings, key=lambda finding: (not finding.quoted, "unsupported" in finding.flags))
